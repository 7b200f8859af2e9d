// Gives a graph's values their slots, and writes its steps.
#include "emu/routine.h"

#include <stdlib.h>

typedef struct {
    Routine *routine;
    Liveness liveness;
    uint32_t *slots;               // by node
    const Node *accesses[SPREADS]; // the last in this block to use each spread
    uint8_t next_spread;
} Writer;

// A block's phis all change at once, so one that feeds another is copied before any is set.
static void protect_phis(Graph *graph, BasicBlock *block) {
    g_autoptr(GPtrArray) old = block->nodes;
    g_autoptr(GPtrArray) assignments = g_ptr_array_new();
    block->nodes = g_ptr_array_new();
    graph->block = block;
    PTR_ARRAY_FOR_EACH (Node, node, old)
        g_ptr_array_add(node->op == OP_ASSIGN ? assignments : block->nodes, node);
    PTR_ARRAY_FOR_EACH (Node, node, assignments)
        if (node->in[0]->op == OP_PHI && node->in[0]->block == node->phi->block)
            node->in[0] = OPERATION(graph, OP_COPY, node->type, node->in[0]);
    g_ptr_array_extend(block->nodes, assignments, NULL, NULL);
}

static uint32_t add_slot(Routine *routine, SlotPlan plan) {
    g_array_append_val(routine->slots, plan);
    return routine->slots->len - 1;
}

static uint32_t add_constant(Routine *routine, uint64_t bits, bool wide) {
    char *chunk = aligned_alloc(CACHE_LINE, chunk_bytes(wide));
    chunk_fill(chunk, bits, wide);
    g_ptr_array_add(routine->allocations, chunk);
    return add_slot(routine, (SlotPlan){wide, chunk});
}

static gint compare_starts(gconstpointer a, gconstpointer b, gpointer lifetimes) {
    return ((Lifetime *)lifetimes)[(*(Node *const *)a)->id].start -
           ((Lifetime *)lifetimes)[(*(Node *const *)b)->id].start;
}

// Takes the slot that fell free last, which is the likeliest to be in the cache.
static uint32_t find_slot(Routine *routine, GArray *busy_until, Lifetime lifetime, bool wide) {
    int *until = &g_array_index(busy_until, int, 0);
    uint32_t best = 0;
    for (uint32_t s = 1; s < busy_until->len; s++)
        if (until[s] <= lifetime.start && g_array_index(routine->slots, SlotPlan, s).wide == wide &&
            (!best || until[s] > until[best]))
            best = s;
    if (best) {
        until[best] = lifetime.end;
        return best;
    }
    g_array_append_val(busy_until, lifetime.end);
    return add_slot(routine, (SlotPlan){wide, NULL});
}

static void assign_slots(Writer *writer, const Graph *graph) {
    Lifetime *lifetimes = writer->liveness.lifetimes;
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    PTR_ARRAY_FOR_EACH (Node, node, graph->all_nodes)
        if (lifetimes[node->id].start && node_has_value(node))
            g_ptr_array_add(values, node);
    g_ptr_array_sort_with_data(values, compare_starts, lifetimes);
    // Slot 0 is the operand that a step does not have.
    add_constant(writer->routine, 0, false);
    g_autoptr(GArray) busy_until = g_array_new(false, true, sizeof(int));
    g_array_set_size(busy_until, 1);
    PTR_ARRAY_FOR_EACH (Node, value, values)
        writer->slots[value->id] =
            find_slot(writer->routine, busy_until, lifetimes[value->id], value->wide);
    PTR_ARRAY_FOR_EACH (Node, node, graph->all_nodes)
        if (node->op == OP_CONSTANT && node->uses)
            writer->slots[node->id] = add_constant(writer->routine, node->bits, node->wide);
}

static bool spread_alike(const Node *a, const Node *b) {
    return a && a->in[1] == b->in[1] && a->access.scale == b->access.scale &&
           a->access.is_signed == b->access.is_signed && (a->access.scale || a->in[0] == b->in[0]);
}

// Accesses such as a[i], b[i] and a[i + 1] need their addresses looked at only once.
static AccessPlan plan_access(Writer *writer, const Node *node) {
    AccessPlan plan = node->access;
    while (plan.spread < SPREADS && !spread_alike(writer->accesses[plan.spread], node))
        plan.spread++;
    plan.repeats = plan.spread < SPREADS;
    if (!plan.repeats)
        writer->accesses[plan.spread = writer->next_spread++ % SPREADS] = node;
    return plan;
}

static void write_step(Writer *writer, const Node *node, int position) {
    const Node *value = node->phi ? node->phi : node;
    RoutineStep step = {.loop = op_find(node->op, node->type, (SfuOp)node->bits).run,
                        .op = node->op,
                        .mode = node_mode(node),
                        .wide = value->wide,
                        .merges = writer->liveness.merges[node->id],
                        .out = writer->slots[value->id],
                        .type = node->type,
                        .is_wanted = node->uses > 1,
                        .access = node->op == OP_LOAD || node->op == OP_STORE
                                      ? plan_access(writer, node)
                                      : node->access,
                        .bits = node->bits,
                        .source = node->source};
    for (int i = 0; i < NODE_INPUTS && node->in[i]; i++)
        step.in[i] = writer->slots[node->in[i]->id];
    if (node->op > OP_LOOP_COUNT)
        step.loop = op_find(OP_COPY, node_word(value), 0).run;
    if (node->op == OP_ASSIGN && node->in[0])
        step.takes = writer->liveness.lifetimes[node->in[0]->id].end == position;
    if (node->op != OP_PHI && !(node->op == OP_ASSIGN && step.out == step.in[0]))
        g_array_append_val(writer->routine->steps, step);
}

static CodeBlock write_block(Writer *writer, const BasicBlock *block) {
    CodeBlock code = {.first = writer->routine->steps->len,
                      .condition = block->condition ? (int)writer->slots[block->condition->id] : -1,
                      .first_instruction = block->first,
                      .end_instruction = block->end};
    memset(writer->accesses, 0, sizeof writer->accesses);
    int position = writer->liveness.block_starts[block->index];
    PTR_ARRAY_FOR_EACH (Node, node, block->nodes)
        write_step(writer, node, ++position);
    code.end = writer->routine->steps->len;
    for (int s = 0; s < 2; s++)
        code.successors[s] = code.neighbours[s] =
            block->successors[s] ? block->successors[s]->index : -1;
    if (block->successors[0] && block->successors[0]->index <= block->index)
        code.loop = block->last_instruction;
    return code;
}

// Lanes go straight past empty blocks, but only forward, as the liveness analysis assumes.
static void skip_empty_blocks(GArray *blocks) {
    for (int s = (int)blocks->len - 1; s >= 0; s--) {
        int *successors = g_array_index(blocks, CodeBlock, s).successors;
        for (int side = 0; side < 2 && successors[side] > s; side++) {
            const CodeBlock *next = &g_array_index(blocks, CodeBlock, successors[side]);
            if (next->first == next->end && next->condition < 0 &&
                next->successors[0] > successors[side])
                successors[side] = next->successors[0];
        }
    }
}

Routine *routine_new(Graph *graph, const PtxFunction *function) {
    PTR_ARRAY_FOR_EACH (BasicBlock, block, graph->blocks)
        protect_phis(graph, block);
    Routine *routine = g_new(Routine, 1);
    *routine = (Routine){.function = function,
                         .address = function_address(function),
                         .exit = function->is_kernel ? (int)graph->blocks->len - 1 : -1,
                         .steps = g_array_new(false, false, sizeof(RoutineStep)),
                         .blocks = g_array_new(false, false, sizeof(CodeBlock)),
                         .slots = g_array_new(false, false, sizeof(SlotPlan)),
                         .allocations = g_ptr_array_new_with_free_func(free),
                         .local_bytes = graph->local_bytes};
    g_autofree uint32_t *slots = g_new0(uint32_t, graph->all_nodes->len);
    Writer writer = {routine, liveness_find(graph), .slots = slots};
    assign_slots(&writer, graph);
    PTR_ARRAY_FOR_EACH (BasicBlock, block, graph->blocks) {
        CodeBlock code = write_block(&writer, block);
        g_array_append_val(routine->blocks, code);
    }
    skip_empty_blocks(routine->blocks);
    liveness_clear(&writer.liveness);
    return routine;
}

void routine_free(gpointer routine) {
    g_array_unref(((Routine *)routine)->steps);
    g_array_unref(((Routine *)routine)->blocks);
    g_array_unref(((Routine *)routine)->slots);
    g_ptr_array_unref(((Routine *)routine)->allocations);
    g_free(routine);
}

VECTORIZED void routine_visit(const Routine *routine, Visits *visits, int at, const Lanes *lanes) {
    Visits sum = visits[routine->first_visit + (size_t)at];
    for (size_t chunk = lanes->first; chunk < lanes->end; chunk++) {
        sum.threads += (uint64_t)__builtin_popcount(lanes->chunks[chunk]);
        sum.warps += lanes->chunks[chunk] != 0;
    }
    visits[routine->first_visit + (size_t)at] = sum;
}

void routine_visit_skipped(const Routine *routine, Visits *visits, int at, int side,
                           const Lanes *lanes) {
    const CodeBlock *blocks = &g_array_index(routine->blocks, CodeBlock, 0);
    for (int b = blocks[at].neighbours[side]; b != blocks[at].successors[side];
         b = blocks[b].neighbours[0])
        routine_visit(routine, visits, b, lanes);
}

static void list_counts(const Routine *routine, const Visits *visits, GArray *counts) {
    const PtxBody *body = routine->function->body;
    guint first = counts->len;
    for (int i = 0; i < body->count; i++)
        g_array_append_vals(counts, &((EmuCount){routine->function, &body->instructions[i], 0, 0}),
                            1);
    for (guint b = 0; b < routine->blocks->len; b++) {
        const CodeBlock *block = &g_array_index(routine->blocks, CodeBlock, b);
        for (int i = block->first_instruction; i < block->end_instruction; i++) {
            g_array_index(counts, EmuCount, first + (guint)i).threads = visits[b].threads;
            g_array_index(counts, EmuCount, first + (guint)i).warps = visits[b].warps;
        }
    }
}

GArray *program_counts(const EmuProgram *program, const Visits *visits) {
    GArray *counts = g_array_new(false, false, sizeof(EmuCount));
    PTR_ARRAY_FOR_EACH (Routine, routine, program->routines)
        list_counts(routine, visits + routine->first_visit, counts);
    return counts;
}
