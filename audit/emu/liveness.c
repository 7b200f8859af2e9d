// The interpreter always runs the earliest block that has lanes, while other lanes wait at later
// ones. So a value must also keep its slot, and its waiting lanes, through blocks that never use
// it.
#include "emu/routine.h"

typedef struct {
    const Graph *graph;
    Liveness result;
    int *wait_starts; // the first block that can run while lanes wait at this one
    int *visited;     // by block: 1 + the last value found to be live on entry
    GPtrArray *pending;
} Analysis;

static int find_wait_start(const Graph *graph, const BasicBlock *block) {
    int start = block->index;
    PTR_ARRAY_FOR_EACH (BasicBlock, predecessor, block->predecessors)
        start = MIN(start, predecessor->index + 1);
    // A loop that closes in the meantime takes the running lanes further back.
    for (int b = block->index - 1; b >= start; b--) {
        const BasicBlock *next = ((const BasicBlock *)graph->blocks->pdata[b])->successors[0];
        if (next && next->index <= b)
            start = MIN(start, next->index);
    }
    return start;
}

static void cover(Analysis *analysis, const Node *value, int position) {
    Lifetime *lifetime = &analysis->result.lifetimes[value->id];
    lifetime->start = lifetime->start ? MIN(lifetime->start, position) : position;
    lifetime->end = MAX(lifetime->end, position);
}

static void note_waiting(Analysis *analysis, const Node *value, const BasicBlock *block) {
    int start = analysis->wait_starts[block->index];
    cover(analysis, value, analysis->result.block_starts[start]);
    cover(analysis, value, analysis->result.block_starts[block->index]);
    const Node *write = value->op == OP_PHI ? value->next_assign : value;
    for (; write; write = write->next_assign)
        if (start <= write->block->index && write->block->index < block->index)
            analysis->result.merges[write->id] = true;
}

// Walks back from a use in `block` to the value's definition.
static void mark_live(Analysis *analysis, const Node *value, const BasicBlock *block) {
    g_ptr_array_add(analysis->pending, (gpointer)block);
    while (analysis->pending->len) {
        block = g_ptr_array_steal_index(analysis->pending, analysis->pending->len - 1);
        bool defines = block == value->block;
        if ((defines && value->op != OP_PHI) || analysis->visited[block->index] == value->id + 1)
            continue;
        analysis->visited[block->index] = value->id + 1;
        note_waiting(analysis, value, block);
        PTR_ARRAY_FOR_EACH (BasicBlock, predecessor, block->predecessors) {
            cover(analysis, value, analysis->result.block_starts[predecessor->index + 1]);
            if (!defines)
                g_ptr_array_add(analysis->pending, predecessor);
        }
    }
}

typedef struct {
    const Node *value;
    const BasicBlock *block;
} Use;

static void note_use(Analysis *analysis, GArray *uses, Use use, int position) {
    if (!use.value || use.value->op == OP_CONSTANT)
        return;
    cover(analysis, use.value, position);
    g_array_append_val(uses, use);
}

static void number_positions(Analysis *analysis, GArray *uses) {
    int position = 1;
    PTR_ARRAY_FOR_EACH (BasicBlock, block, analysis->graph->blocks) {
        analysis->result.block_starts[block->index] = position++;
        PTR_ARRAY_FOR_EACH (Node, node, block->nodes) {
            for (int i = 0; i < NODE_INPUTS; i++)
                note_use(analysis, uses, (Use){node->in[i], block}, position);
            if (node->op != OP_PHI)
                cover(analysis, node->phi ? node->phi : node, position);
            position++;
        }
        note_use(analysis, uses, (Use){block->condition, block}, position++);
    }
    analysis->result.block_starts[analysis->graph->blocks->len] = position;
}

static gint compare_uses(gconstpointer a, gconstpointer b) {
    return ((const Use *)a)->value->id - ((const Use *)b)->value->id;
}

Liveness liveness_find(const Graph *graph) {
    g_autofree int *wait_starts = g_new(int, graph->blocks->len);
    g_autofree int *visited = g_new0(int, graph->blocks->len);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    Analysis analysis = {graph,
                         {g_new0(Lifetime, graph->all_nodes->len),
                          g_new0(bool, graph->all_nodes->len), g_new(int, graph->blocks->len + 1)},
                         wait_starts,
                         visited,
                         pending};
    PTR_ARRAY_FOR_EACH (BasicBlock, block, graph->blocks)
        wait_starts[block->index] = find_wait_start(graph, block);
    g_autoptr(GArray) uses = g_array_new(false, false, sizeof(Use));
    number_positions(&analysis, uses);
    g_array_sort(uses, compare_uses);
    for (guint u = 0; u < uses->len; u++)
        mark_live(&analysis, g_array_index(uses, Use, u).value, g_array_index(uses, Use, u).block);
    return analysis.result;
}

void liveness_clear(Liveness *liveness) {
    g_free(liveness->lifetimes);
    g_free(liveness->merges);
    g_free(liveness->block_starts);
}
