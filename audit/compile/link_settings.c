// Finds the variables that --set names among the units of a build, and gives them their values.
#include "compile/linkage.h"

#include "compile/setting.h"
#include "ptx/outline.h"
#include "ptx/text.h"

typedef struct {
    UnitPtx *piece;
    char *symbol;
    char *name;
} DeviceVariable;

static void device_variable_clear(gpointer variable) {
    g_free(((DeviceVariable *)variable)->symbol);
    g_free(((DeviceVariable *)variable)->name);
}

static GArray *list_variables(const LinkJob *job) {
    GArray *variables = g_array_new(false, false, sizeof(DeviceVariable));
    g_array_set_clear_func(variables, device_variable_clear);
    GPtrArray *met = job->linkage->variables;
    for (guint p = 0; p < job->pieces->len; p++) {
        UnitPtx *piece = &g_array_index(job->pieces, UnitPtx, p);
        g_autoptr(PtxOutline) outline = piece->file ? ptx_outline_read(piece->ptx, NULL) : NULL;
        for (guint s = 0; outline && s < outline->symbols->len; s++) {
            const PtxSymbol *symbol = outline->symbols->pdata[s];
            char *name =
                symbol->is_defined && symbol->is_in_memory ? host_name_of(symbol->name) : NULL;
            if (!name)
                continue;
            g_array_append_vals(variables, &(DeviceVariable){piece, g_strdup(symbol->name), name},
                                1);
            if (!g_ptr_array_find_with_equal_func(met, name, g_str_equal, NULL))
                g_ptr_array_add(met, g_strdup(name));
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
static bool apply_setting(const LinkJob *job, Setting *setting, const GArray *variables,
                          GError **error) {
    const DeviceVariable *first = (const DeviceVariable *)variables->data;
    g_autofree char *ending = g_strconcat("::", setting->name, NULL);
    const char *name = NULL;
    const char *rival = NULL;
    for (guint v = 0; v < variables->len; v++) {
        if (g_str_equal(first[v].name, setting->name)) {
            name = setting->name;
            rival = NULL;
            break;
        }
        if (g_str_has_suffix(first[v].name, ending) && g_strcmp0(name, first[v].name) != 0)
            *(name ? &rival : &name) = first[v].name;
    }
    if (rival)
        return fail_input(error, "that may be %s or %s: give its namespace", name, rival);
    if (name && !setting->variable)
        setting->variable = g_strdup(name);
    for (guint v = 0; name && v < variables->len; v++)
        if (g_str_equal(first[v].name, name) && !set_variable(job, setting, &first[v], error))
            return false;
    return true;
}

bool apply_settings(const LinkJob *job, GError **error) {
    const GPtrArray *settings = job->linkage->settings;
    g_autoptr(GArray) variables = settings->len ? list_variables(job) : NULL;
    for (guint s = 0; s < settings->len; s++) {
        Setting *setting = settings->pdata[s];
        if (!apply_setting(job, setting, variables, error)) {
            g_prefix_error(error, "--set %s: ", setting->name);
            return false;
        }
    }
    return true;
}
