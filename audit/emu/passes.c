// Compiles PTX functions to routines: translates each to the IR, then runs the passes in order.
#include "emu/routine.h"
#include "emu/translate.h"
#include "ptx/origin.h"

static void note_caveat(Graph *graph, Linker *linker) {
    g_autoptr(GArray) caveats = graph_find_caveats(graph);
    int *count = linker->options.caveat_count;
    for (guint c = 0; c < caveats->len; c++) {
        const Caveat *caveat = &g_array_index(caveats, Caveat, c);
        if (!linker->caveat) {
            g_autofree char *place = describe_place(linker->module, caveat->node->source);
            linker->caveat = g_strdup_printf("at %s, %s", place, caveat->reason);
        }
        // The masks 1, 3 and 5 are independent, and each is odd.
        if (count && __builtin_parity((unsigned)(linker->options.reading & (2 * (*count)++ + 1))))
            caveat->other_way(graph, caveat->node, caveat->operand);
    }
    if (linker->options.reading)
        graph_prune(graph);
}

// The GPU computes every component, which bears on what is fused. After that, one is enough.
static void drop_other_results(Graph *graph) {
    GPtrArray *nodes = ((BasicBlock *)graph->blocks->pdata[graph->blocks->len - 1])->nodes;
    for (guint n = nodes->len - 1; graph->has_one_result && n-- > 0;)
        if (((Node *)nodes->pdata[n])->op == OP_SEND)
            g_ptr_array_remove_index(nodes, n);
    graph_prune(graph);
}

static const struct {
    const char *name;
    void (*rewrite)(Graph *graph);
    void (*with_linker)(Graph *graph, Linker *linker);
} passes[] = {
    {"prune", graph_drop_unreachable, NULL}, {"contract", graph_contract, NULL},
    {"masks", graph_convert_masks, NULL},    {"caveats", NULL, note_caveat},
    {"results", drop_other_results, NULL},   {"types", graph_type_stores, NULL},
    {"expand", graph_expand, NULL},          {"addresses", graph_split_addresses, NULL},
};

static bool run_passes(Linker *linker, const PtxFunction *function, Graph *graph, GError **error) {
    GString *trace = linker->options.trace;
    for (size_t p = 0; p < G_N_ELEMENTS(passes); p++) {
        if (passes[p].rewrite)
            passes[p].rewrite(graph);
        else
            passes[p].with_linker(graph, linker);
        if (!trace)
            continue;
        g_string_append_printf(trace, "%s after %s:\n", function->name, passes[p].name);
        graph_print(graph, trace);
        g_autofree char *flaw = graph_verify(graph);
        if (flaw)
            return fail_measure(error, "in %s after the pass %s, %s", function->name,
                                passes[p].name, flaw);
    }
    // With NVRTC, inline assembly reaches us without ptxas having checked it.
    PTR_ARRAY_FOR_EACH (BasicBlock, block, graph->blocks)
        PTR_ARRAY_FOR_EACH (Node, node, block->nodes)
            if (node->op < OP_LOOP_COUNT && !op_find(node->op, node->type, (SfuOp)node->bits).run)
                return linker_refuse(linker, function, node->source,
                                     "it is not defined for that type", error);
    return true;
}

bool program_compile(EmuProgram *program, Linker *linker, PtxFunction *entry,
                     const Signature *signature, GError **error) {
    *program = (EmuProgram){linker->module, linker->device,
                            g_ptr_array_new_with_free_func(routine_free), 0};
    g_autoptr(GPtrArray) functions = linker->functions = g_ptr_array_new();
    g_ptr_array_add(functions, entry);
    for (guint f = 0; f < functions->len; f++) {
        PtxFunction *function = functions->pdata[f];
        g_autoptr(Graph) graph = translate_function(linker, function, f ? NULL : signature, error);
        if (!graph || !run_passes(linker, function, graph, error))
            return false;
        Routine *routine = routine_new(graph, function);
        routine->number = f;
        routine->first_visit = program->blocks;
        program->blocks += routine->blocks->len;
        g_ptr_array_add(program->routines, routine);
    }
    return true;
}
