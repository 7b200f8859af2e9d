// Cuts a body into blocks, and orders them so that lanes which part meet again soon.
#include "emu/graph.h"

typedef struct {
    Graph *graph;
    const PtxBody *body;
    BasicBlock **starts; // by instruction; the one past the end returns
} BlockLayout;

static bool leaves(const PtxInstruction *instruction) {
    return ptx_opcode_in(instruction, "bra brx ret exit");
}

bool branches_on_guard(const PtxInstruction *instruction) {
    return instruction->guard &&
           ptx_opcode_in(instruction,
                         "bra brx ret exit ld ldu st call trap atom red bar barrier "
                         "shfl vote match redux activemask cp tex mbarrier elect brkpt");
}

const PtxOperand *pointer_called(const PtxInstruction *instruction) {
    if (!ptx_has_form(instruction, "call", 1))
        return NULL;
    const PtxOperand *callee = &instruction->operands[instruction->operands[0].kind == PTX_LIST];
    return callee->kind == PTX_REGISTER ? callee : NULL;
}

static void start_block_at(BlockLayout *layout, int index) {
    if (!layout->starts[index])
        layout->starts[index] = graph_new_block(layout->graph);
}

static void find_starts(BlockLayout *layout) {
    start_block_at(layout, 0);
    for (int i = 0; i < layout->body->count; i++) {
        const PtxInstruction *instruction = &layout->body->instructions[i];
        if (leaves(instruction) || branches_on_guard(instruction) || pointer_called(instruction))
            start_block_at(layout, i + 1);
        for (int o = 0; o < instruction->count; o++)
            if (instruction->operands[o].kind == PTX_LABEL)
                start_block_at(layout, instruction->operands[o].index);
    }
}

// Translation refuses a jump to anything but a label, so here any block will do for one.
static BasicBlock *target_of(const BlockLayout *layout, const PtxInstruction *instruction,
                             int operand) {
    bool valid = operand < instruction->count && instruction->operands[operand].kind == PTX_LABEL;
    return layout->starts[valid ? instruction->operands[operand].index : layout->body->count];
}

static BasicBlock *block_at(BlockLayout *layout, int position) {
    BasicBlock *block = graph_new_block(layout->graph);
    block->first = block->end = position;
    return block;
}

// A jump through a table becomes a chain of tests.
static void link_table(BlockLayout *layout, BasicBlock *block, const PtxInstruction *jump) {
    int at = target_of(layout, jump, 1)->first;
    const PtxInstruction *table = at < layout->body->count ? &layout->body->instructions[at] : jump;
    for (int entry = 0; entry + 1 < table->count; entry++) {
        block->branch = jump;
        block->table_entry = entry;
        block->successors[0] = target_of(layout, table, entry);
        block = block->successors[1] = block_at(layout, block->end);
    }
    block->successors[0] = target_of(layout, table, MAX(table->count - 1, 0));
}

static void link_calls_in_turn(BlockLayout *layout, BasicBlock *block, const PtxInstruction *call,
                               BasicBlock *next) {
    int at = --block->end;
    BasicBlock *test = block->successors[0] = block_at(layout, at);
    BasicBlock *calling = test->successors[0] = block_at(layout, at);
    BasicBlock *latch = test->successors[1] = calling->successors[0] = block_at(layout, at);
    calling->end++;
    test->branch = latch->branch = call;
    test->table_entry = TEST_SAME_CALLEE;
    latch->table_entry = TEST_HAS_CALLED;
    latch->successors[0] = next;
    latch->successors[1] = test;
}

static void link_block(BlockLayout *layout, BasicBlock *block) {
    const PtxInstruction *last = &layout->body->instructions[block->end - 1];
    BasicBlock *next = layout->starts[block->end];
    if (branches_on_guard(last)) {
        BasicBlock *guarded = block_at(layout, --block->end);
        guarded->end++;
        block->branch = last;
        block->successors[0] = guarded;
        block->successors[1] = next;
        block = guarded;
    }
    if (pointer_called(last))
        link_calls_in_turn(layout, block, last, next);
    else if (g_str_equal(last->opcode, "brx"))
        link_table(layout, block, last);
    else
        block->successors[0] = leaves(last) ? target_of(layout, last, 0) : next;
}

// A block that only branches has no place for the assignments of one of its edges.
static void split_edges(BlockLayout *layout) {
    guint count = layout->graph->all_blocks->len;
    for (guint b = 0; b < count; b++) {
        BasicBlock *block = layout->graph->all_blocks->pdata[b];
        for (int s = 0; s < 2 && block->branch; s++) {
            BasicBlock *edge = block_at(layout, block->end);
            edge->successors[0] = block->successors[s];
            block->successors[s] = edge;
        }
    }
}

enum { UNSEEN = -1, OPEN = -2, CLOSED = -3 };

// Leaves out the edges that close loops, so that the rest can be sorted.
static void find_forward_edges(BasicBlock *block, GPtrArray *closing) {
    block->index = OPEN;
    for (int s = 0; s < 2 && block->successors[s]; s++) {
        BasicBlock *successor = block->successors[s];
        g_ptr_array_add(successor->index == OPEN ? closing : successor->predecessors, block);
        if (successor->index == UNSEEN)
            find_forward_edges(successor, closing);
    }
    block->index = CLOSED;
}

static bool is_ready(const BasicBlock *block) {
    PTR_ARRAY_FOR_EACH (BasicBlock, predecessor, block->predecessors)
        if (predecessor->index < 0)
            return false;
    return block->index < 0;
}

static gint compare_positions(gconstpointer left, gconstpointer right) {
    const BasicBlock *a = left;
    const BasicBlock *b = right;
    return a->first != b->first ? a->first - b->first : a->end - b->end;
}

// Of the blocks whose predecessors are placed, the compiler's own order picks the next.
static void sort_blocks(Graph *graph, BasicBlock *entry, BasicBlock *exit) {
    g_autoptr(GPtrArray) closing = g_ptr_array_new();
    find_forward_edges(entry, closing);
    for (GSList *ready = g_slist_prepend(NULL, entry); ready;) {
        BasicBlock *block = ready->data;
        ready = g_slist_delete_link(ready, ready);
        block->index = (int)graph->blocks->len;
        g_ptr_array_add(graph->blocks, block);
        for (int s = 0; s < 2 && block->successors[s]; s++)
            if (block->successors[s] != exit && is_ready(block->successors[s]))
                ready = g_slist_insert_sorted(ready, block->successors[s], compare_positions);
    }
    exit->index = (int)graph->blocks->len;
    g_ptr_array_add(graph->blocks, exit);
    PTR_ARRAY_FOR_EACH (BasicBlock, latch, closing)
        g_ptr_array_add(latch->successors[0]->predecessors, latch);
}

bool graph_lay_out(Graph *graph, const PtxBody *body) {
    BasicBlock **starts = g_new0(BasicBlock *, (size_t)body->count + 1);
    BlockLayout layout = {graph, body, starts};
    BasicBlock *exit = starts[body->count] = graph_new_block(graph);
    find_starts(&layout);
    for (int i = body->count, end = i; i >= 0; i--) {
        if (starts[i]) {
            starts[i]->first = i;
            starts[i]->end = end;
            end = i;
        }
    }
    for (int i = 0; i < body->count; i++)
        if (starts[i])
            link_block(&layout, starts[i]);
    split_edges(&layout);
    bool fits = graph->all_blocks->len <= MAX_BLOCKS;
    // The first instruction may head a loop, and the arguments arrive only once.
    BasicBlock *entry = block_at(&layout, 0);
    entry->successors[0] = starts[0];
    if (fits)
        sort_blocks(graph, entry, exit);
    g_free(starts);
    return fits;
}
