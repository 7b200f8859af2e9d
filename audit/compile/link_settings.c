// Finds the variables that --set names among the units of a build, and gives them their values.
#include "compile/linkage.h"

#include "ptx/outline.h"
#include "ptx/text.h"

typedef struct {
    UnitPtx *piece;
    const char *symbol;
    const char *name;
} DeviceVariable;

static DeviceVariable **list_variables(const LinkJob *job) {
    DeviceVariable **variables = NULL;
    FOR_EACH_ELEMENT (UnitPtx, piece, job->pieces) {
        g_autoptr(PtxOutline) outline = piece->file ? ptx_outline_read(piece->ptx, NULL) : NULL;
        for (guint s = 0; outline && s < outline->symbols->len; s++) {
            const PtxSymbol *symbol = outline->symbols->pdata[s];
            const char *name = symbol->is_defined && symbol->is_in_memory
                                   ? text_take(host_name_of(symbol->name))
                                   : NULL;
            if (name)
                APPEND(variables, RECORD(DeviceVariable, piece, text_keep(symbol->name), name));
            list_add_once(&job->linkage->variables, name);
        }
    }
    return variables;
}

static bool set_variable(const LinkJob *job, const Setting *setting, const DeviceVariable *variable,
                         GError **error) {
    UnitPtx *piece = variable->piece;
    g_autofree char *probe = setting_probe(variable->name);
    const Compiled *layout = compile_once(job, piece, probe, NULL, error);
    g_autoptr(GByteArray) bytes =
        layout ? ptx_initial_bytes(piece->ptx, variable->symbol, error) : NULL;
    char *ptx = bytes && setting_fill(setting, layout->ptx, bytes, error)
                    ? ptx_with_initial_bytes(piece->ptx, variable->symbol, bytes, error)
                    : NULL;
    if (!ptx)
        return false;
    g_free(piece->ptx);
    piece->ptx = ptx;
    return true;
}

// A name may leave out its namespaces, where that leaves no doubt. Units that each have a static
// variable of that name, as from one header, all get the value.
static bool apply_setting(const LinkJob *job, Setting *setting, DeviceVariable **variables,
                          GError **error) {
    g_autofree char *ending = g_strconcat("::", setting->name, NULL);
    const char *name = NULL;
    const char *rival = NULL;
    FOR_EACH (variable, variables) {
        if (g_str_equal(variable->name, setting->name)) {
            name = setting->name;
            rival = NULL;
            break;
        }
        if (g_str_has_suffix(variable->name, ending) && g_strcmp0(name, variable->name) != 0)
            *(name ? &rival : &name) = variable->name;
    }
    if (rival)
        return fail_input(error, "that may be %s or %s: give its namespace", name, rival);
    if (name && !setting->variable)
        setting->variable = name;
    FOR_EACH (variable, variables)
        if (text_equal(variable->name, name) && !set_variable(job, setting, variable, error))
            return false;
    return true;
}

bool apply_settings(const LinkJob *job, GError **error) {
    DeviceVariable **variables = *job->linkage->settings ? list_variables(job) : NULL;
    FOR_EACH (setting, job->linkage->settings)
        if (!apply_setting(job, setting, variables, error))
            return fail_within(error, "--set %s: ", setting->name);
    return true;
}
