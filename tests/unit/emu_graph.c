// The printer and the verifier of the emulator's IR. The other tests run them after each pass.
#include "emu/graph.h"
#include "support/test.h"

static BasicBlock *add_block(Graph *graph, BasicBlock *before, int side) {
    BasicBlock *block = graph->block = graph_new_block(graph);
    block->index = (int)graph->blocks->len;
    g_ptr_array_add(graph->blocks, block);
    if (before) {
        before->successors[side] = block;
        g_ptr_array_add(block->predecessors, before);
    }
    return block;
}

static void a_value_from_the_other_branch_is_caught(void **state G_GNUC_UNUSED) {
    g_autoptr(Graph) graph = graph_new();
    BasicBlock *entry = add_block(graph, NULL, 0);
    Node *x = entry->condition = graph_append(graph, (Node){.op = OP_ARGUMENT, .type = TYPE_U32});
    add_block(graph, entry, 0);
    Node *sum = ROUNDED(graph, OP_ADD, TYPE_F32, MODE_UP, x, graph_float(graph, 1));
    add_block(graph, entry, 1);
    Node *square = OPERATION(graph, OP_MUL, TYPE_F32, x, x);
    g_autoptr(GString) text = g_string_new(NULL);
    graph_print(graph, text);
    assert_string_equal(text->str, "b0:\n  v0 = argument.u32\n  if v0 b1 b2\n"
                                   "b1:\n  v2 = add.f32.rp v0 0x3f800000\n  end\n"
                                   "b2:\n  v3 = mul.f32 v0 v0\n  end\n");
    assert_null(graph_verify(graph));
    square->in[1] = sum;
    g_autofree char *flaw = graph_verify(graph);
    assert_string_equal(flaw, "v3 uses a value that is not defined on every way to it");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_value_from_the_other_branch_is_caught)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
