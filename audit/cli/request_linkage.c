// --set, and the units of the project that the user's file may call into.
#include "cli/request.h"

#include "compile/setting.h"

static char **relocatable(char **options) {
    guint count = g_strv_length(options);
    options = g_renew(char *, options, count + 2);
    options[count] = g_strdup("-rdc=true");
    options[count + 1] = NULL;
    return options;
}

// CMake's generators with several configurations define this in every command.
static const char *configuration_of(const Unit *unit) {
    for (char **definition = unit->definitions; *definition; definition++)
        if (g_str_has_prefix(*definition, "-DCMAKE_INTDIR="))
            return *definition;
    return NULL;
}

static bool may_be_linked(const Unit *caller, const Unit *unit) {
    const char *wanted = configuration_of(caller);
    const char *own = configuration_of(unit);
    return !g_str_equal(unit->file, caller->file) &&
           (!wanted || !own || g_str_equal(wanted, own)) &&
           (unit->problem || options_are_relocatable(unit->language));
}

// A caller is linked with code for its own target.
static LinkUnit link_unit_of(const Unit *unit, const UnitBuild *caller) {
    g_autoptr(GError) failure = NULL;
    g_autoptr(GPtrArray) builds = builds_of_unit(unit, &caller->target, &failure);
    return (LinkUnit){
        .file = g_strdup(unit->file),
        .options = {[COMPILER_NVCC] = builds && builds->len
                                          ? g_strdupv(((UnitBuild *)builds->pdata[0])->options)
                                          : unit_options_for_nvcc(unit),
                    [COMPILER_NVRTC] = relocatable(unit_options_for_nvrtc(unit))},
        .float_flags = g_strdupv(unit->float_flags),
        .problem = failure ? g_strdup(failure->message) : NULL};
}

Linkage *read_linkage(const Options *options, const UnitBuild *build, GError **error) {
    GPtrArray *settings = settings_parse(options_texts(options, "set"), error);
    Linkage *linkage = settings ? linkage_new(settings, options_has(options, "p")) : NULL;
    const GPtrArray *units = linkage && build ? build->project->units : NULL;
    for (guint u = 0; units && u < units->len; u++)
        if (may_be_linked(build->unit, units->pdata[u]))
            linkage_add_unit(linkage, link_unit_of(units->pdata[u], build));
    return linkage;
}
