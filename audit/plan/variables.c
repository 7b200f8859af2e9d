// No host code runs in an audit, so a variable that the host would set has to come from --set.
#include "plan/plan.h"

#include "compile/linkage.h"
#include "core/strings.h"
#include "ptx/ptx.h"
#include "subject/declarations.h"

// The names of the variables that the builds read, and that no --set gives.
typedef struct {
    const char **unset, **initialised;
    const char **overwritten; // initialised, but the program gives them other values
} VariablesRead;

static void list_variables(const PtxOperand *operands, int count, GPtrArray *variables) {
    for (const PtxOperand *operand = operands; count-- > 0; operand++) {
        const PtxVariable *variable = operand->kind == PTX_VARIABLE ? operand->variable : NULL;
        if (variable &&
            (g_str_equal(variable->space, "const") || g_str_equal(variable->space, "global")) &&
            !g_ptr_array_find(variables, variable, NULL))
            g_ptr_array_add(variables, (gpointer)variable);
        list_variables(operand->items, operand->count, variables);
    }
}

// Whatever the functions name, except as the place of a store, and what those point to. Functions
// that are reached through a pointer could be any.
static GPtrArray *variables_read(PtxModule *module, const Build *build) {
    const char *root = build_symbol(build, "subject");
    g_autoptr(GPtrArray) functions =
        ptx_read_functions(module, strstr(build->ptx, ".callprototype") ? NULL : root, NULL);
    GPtrArray *variables = g_ptr_array_new();
    for (guint f = 0; functions && f < functions->len; f++) {
        const PtxFunction *function = functions->pdata[f];
        for (int i = 0; !function->is_kernel && i < function->body->count; i++) {
            const PtxInstruction *instruction = &function->body->instructions[i];
            int skipped = ptx_has_form(instruction, "st red", 1);
            list_variables(instruction->operands + skipped, instruction->count - skipped,
                           variables);
        }
    }
    for (guint v = 0; v < variables->len; v++) {
        PtxOperand values;
        if (ptx_initializer(module, variables->pdata[v], &values, NULL))
            list_variables(values.items, values.count, variables);
    }
    return variables;
}

// The PTX does not tell `= 0` from no initialiser, so the source has to.
static void add_variables_read(const Build *build, VariablesRead *read) {
    g_autoptr(PtxModule) module = ptx_module_read(build->ptx, NULL);
    g_autoptr(GPtrArray) variables = module ? variables_read(module, build) : NULL;
    g_autofree char *text = NULL;
    const char *source = build->compiled.preprocessed;
    if (!source && g_file_get_contents(build->subject->path, &text, NULL, NULL))
        source = text;
    for (guint v = 0; variables && v < variables->len; v++) {
        const PtxVariable *variable = variables->pdata[v];
        g_autofree char *name = host_name_of(variable->name);
        if (!name ||
            FIND(setting, build->subject->linkage->settings, text_equal(setting->variable, name)))
            continue;
        Initialisation declared = initialisation_of(source ? source : "", name);
        if (declared == INITIALISED || (declared == UNINITIALISED && variable->initializer))
            list_add_once(source && is_written_at_run_time(source, name) ? &read->overwritten
                                                                         : &read->initialised,
                          text_keep(name));
        else if (declared == UNINITIALISED)
            list_add_once(&read->unset, text_keep(name));
    }
}

static bool check_setting(const Plan *plan, size_t build_count, size_t index, GError **error) {
    const char **names = NULL;
    const Setting *setting = NULL;
    for (const Build *build = plan->builds; build < plan->builds + build_count; build++) {
        const Linkage *linkage = build->subject ? build->subject->linkage : NULL;
        setting = linkage ? linkage->settings[index] : setting;
        if (!setting || setting->variable)
            return true;
        for (size_t v = 0; linkage && v < list_length(linkage->variables); v++)
            list_add_once(&names, linkage->variables[v]);
    }
    const char *list = text_join(", ", names);
    return fail_input(error,
                      "--set %s: the code has no __constant__, __device__ or __managed__ variable "
                      "of that name%s%s",
                      setting ? setting->name : "", *list ? ". It has " : "", list);
}

static char *advice_for(const char **names) {
    GString *advice = g_string_new(NULL);
    FOR_EACH (name, names)
        shell_append_option(advice, "--set", text_format("%s=VALUE", name));
    return g_string_free(advice, FALSE);
}

bool check_variables(const Plan *plan, size_t build_count, GError **error) {
    const Linkage *linkage = plan->builds[0].subject->linkage;
    if (!linkage)
        return true;
    for (size_t s = 0; linkage->settings[s]; s++)
        if (!check_setting(plan, build_count, s, error))
            return false;
    VariablesRead read = {0};
    for (size_t b = 0; b < build_count; b++)
        if (plan->builds[b].compiled.ptx)
            add_variables_read(&plan->builds[b], &read);
    bool is_gate = gate_is_set(&plan->request->gate, &plan->request->limits);
    FOR_EACH (name, read.overwritten)
        list_add_once(is_gate ? &read.unset : &read.initialised, name);
    const char *zeros = text_join(", ", read.unset);
    g_autofree char *advice = advice_for(read.unset);
    if (read.unset && is_gate)
        return fail_measure(error,
                            "%s reads %s, which the host would set, and no host code runs here. "
                            "Give%s, or in a gate file set = NAME=VALUE",
                            plan->builds[0].subject->name, zeros, advice);
    if (read.unset)
        PLAN_NOTE(plan, "the code reads %s as zero, since no host code runs. Give%s", zeros,
                  advice);
    if (read.initialised)
        PLAN_NOTE(plan,
                  "the code reads %s as initialised. If the host writes "
                  "another value, give that with --set",
                  text_join(", ", read.initialised));
    return true;
}
