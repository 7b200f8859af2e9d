// What the user must hear of a compilation: why it failed, or that nvcc left device code out.
#include "compile/compiler.h"

#include "compile/nvcc.h"
#include "compile/toolkit.h"
#include "core/strings.h"
#include "ptx/flow.h"
#include "ptx/origin.h"

#include <string.h>

#define HOST_CALL_WARNING "^.*warning.*calling a .*__host__ function.* is not allowed.*$"

// A message starts in the first column, and its source line and details are indented.
void diagnostics_trim(GError *failure) {
    char *trimmed =
        text_replaced(failure->message,
                      "(?m)^(?:\\S.*: (?:warning|note|remark)\\b|Remark: |\\d+ errors? detected)"
                      ".*\\n?(?:(?:[ \\t].*)?\\n|[ \\t].*)*+",
                      "");
    if (!trimmed)
        return;
    g_free(failure->message);
    failure->message = g_strchomp(trimmed);
}

static bool passage_has(const Passage *passage, const char *text) {
    return g_strstr_len(passage->text, (gssize)passage->length, text) != NULL;
}

static bool source_silences_warnings(const char *preprocessed) {
    const char *toolkit = toolkit_include_dir();
    g_autoptr(GArray) passages = passages_of(preprocessed, "/");
    FOR_EACH_ELEMENT (const Passage, passage, passages) {
        if (toolkit && path_is_within(passage->file, toolkit))
            continue;
        if (passage_has(passage, "diag_suppress") || passage_has(passage, "exec_check_disable") ||
            passage_has(passage, "hd_warning_disable") ||
            (passage->is_quiet && passage_has(passage, "__attribute__((host))")))
            return true;
    }
    return false;
}

bool diagnostics_suspect_dropped_code(const Compiled *compiled, const char *const *options) {
    if (!compiled->preprocessed)
        return false;
    for (; options && *options; options++)
        if (g_regex_match_simple("^(-w$|--?disable-warnings)|diag.suppress", *options, 0, 0))
            return true;
    return g_regex_match_simple(HOST_CALL_WARNING, compiled->log, G_REGEX_MULTILINE, 0) ||
           source_silences_warnings(compiled->preprocessed);
}

static bool calls_null(const Flow *flow, const PtxInstruction *call) {
    for (int o = 0; ptx_opcode_in(call, "call") && o < call->count; o++) {
        // Flow takes a first operand for a result, so the call itself may be among the writers.
        for (const Link *w = flow_writers(flow, &call->operands[o]); w; w = w->next) {
            const PtxOperand *from = w->instruction->operands + 1;
            if (ptx_has_form(w->instruction, "mov", 1) && from->kind == PTX_INTEGER && !from->bits)
                return true;
        }
    }
    return false;
}

static bool fail_dropped(const char *place, const char *log, GError **error) {
    enum { MOST_WARNINGS = 4 };
    g_autoptr(GRegex) pattern = g_regex_new(HOST_CALL_WARNING, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GString) warnings = g_string_new(NULL);
    g_regex_match(pattern, log, 0, &match);
    for (int n = 0; n < MOST_WARNINGS && g_match_info_matches(match); n++) {
        g_autofree char *warning = g_match_info_fetch(match, 0);
        g_string_append_printf(warnings, "\n%s", warning);
        g_match_info_next(match, NULL);
    }
    return fail_input(error,
                      "nvcc drops device code at %s, which calls a host function. Mark that "
                      "function __host__ __device__ or, if it is constexpr, build with "
                      "--expt-relaxed-constexpr.%s",
                      place, warnings->len ? warnings->str : " nvcc's warning is silenced there.");
}

bool diagnostics_check_dropped_code(const Compiled *unoptimised, const char *root, GError **error) {
    g_autoptr(PtxModule) module = ptx_module_read(unoptimised->ptx, error);
    g_autoptr(GPtrArray) functions = module ? ptx_read_functions(module, root, error) : NULL;
    for (guint f = 0; functions && f < functions->len; f++) {
        const PtxBody *body = ((const PtxFunction *)functions->pdata[f])->body;
        g_autoptr(Flow) flow = flow_new(body);
        for (int i = 0; i < body->count; i++) {
            if (!calls_null(flow, &body->instructions[i]))
                continue;
            g_autofree char *place = describe_place(module, &body->instructions[i]);
            return fail_dropped(place, unoptimised->log, error);
        }
    }
    return functions != NULL;
}
