// --set, and the units of the project that the user's file may call into.
#include "cli/request.h"

// CMake's generators with several configurations define this in every command.
static const char *configuration_of(const Unit *unit) {
    return FIND(definition, unit->definitions, g_str_has_prefix(definition, "-DCMAKE_INTDIR="));
}

static bool may_be_linked(const Unit *caller, const Unit *unit) {
    const char *wanted = configuration_of(caller);
    const char *own = configuration_of(unit);
    return !g_str_equal(unit->file, caller->file) &&
           (!wanted || !own || g_str_equal(wanted, own)) &&
           (unit->problem || options_are_relocatable(unit->language));
}

// A caller is linked with code for its own target.
static LinkUnit *link_unit_of(const Unit *unit, const UnitBuild *caller) {
    g_autoptr(GError) failure = NULL;
    UnitBuild **builds = builds_of_unit(unit, &caller->target, &failure);
    return RECORD(
        LinkUnit, unit->file,
        .options = {[COMPILER_NVCC] = builds ? builds[0]->options : unit_options_for_nvcc(unit),
                    [COMPILER_NVRTC] =
                        LIST_JOINED(unit_options_for_nvrtc(unit), TEXTS("-rdc=true"))},
        .float_flags = unit->float_flags, .problem = failure ? text_keep(failure->message) : NULL);
}

Linkage *read_linkage(const Options *options, const UnitBuild *build, GError **error) {
    Setting **settings = settings_parse(options_texts(options, "set"), error);
    LinkUnit **linked = NULL;
    Unit **units = settings && build ? build->project->units : NULL;
    FOR_EACH (unit, units)
        if (may_be_linked(build->unit, unit))
            APPEND(linked, link_unit_of(unit, build));
    return settings ? RECORD(Linkage, settings, linked, .has_project = options_has(options, "p"))
                    : NULL;
}
