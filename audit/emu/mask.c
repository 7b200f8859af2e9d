// ptxas makes a choice between 0 and 1 or -1 the comparison's own result, converted to float. On
// the way it forgets the sign of the zero, and that the comparison flushes.
#include "emu/graph.h"

// Which operand is the zero, or -1 if the other is not `unit`.
static int zero_beside(const Node *choice, float unit) {
    for (int i = 0; i < 2; i++)
        if (node_is_zero(choice->in[i], TYPE_F32) &&
            node_is_constant(choice->in[1 - i], float_bits(unit)))
            return i;
    return -1;
}

static int zero_of(const Node *choice) {
    return MAX(zero_beside(choice, 1), zero_beside(choice, -1));
}

bool node_is_lossy_mask(const Node *node) {
    if (node->op != OP_SELECT || !node->of_floats || zero_of(node) < 0)
        return false;
    const Node *test = node->in[2];
    if (test->op < OP_EQUAL || test->op > OP_LAST_COMPARISON)
        return false;
    bool has_minus_zero = node->in[zero_of(node)]->bits != 0;
    bool has_minus_one = zero_beside(node, -1) >= 0;
    if (test->type == TYPE_F32)
        return has_minus_zero || (has_minus_one && test->mode & MODE_FLUSH);
    return !type_is_float(test->type) && type_bits(test->type) <= 32 && has_minus_zero &&
           has_minus_one;
}

void graph_convert_masks(Graph *graph) {
    PTR_ARRAY_FOR_EACH (BasicBlock, block, graph->blocks) {
        PTR_ARRAY_FOR_EACH (Node, node, block->nodes) {
            if (!node_is_lossy_mask(node) || node->in[2]->uses > 1)
                continue;
            node->in[zero_of(node)] = graph_float(graph, 0);
            node->in[2]->mode &= ~(Mode)MODE_FLUSH;
        }
    }
}
