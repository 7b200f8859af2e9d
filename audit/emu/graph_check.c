// Prints the IR, and verifies its rules. Tests do both after each pass.
#include "core/number.h"
#include "emu/graph.h"

#include <inttypes.h>

// In the order of Op.
static const char op_names[] =
    "add sub mul mul_scaled fma fms fnma div sqrt min max neg abs pass round equal less less_equal "
    "less_greater ordered saturate sfu to_f16 to_bf16 to_f32 to_f64 to_i32 to_u32 to_i64 to_u64 "
    "copy select flush canonical_nan pick_odd mul_high mul_wide remainder and or xor not "
    "shift_left shift_right leading_zeros population reverse permute high_word join_words "
    "join_halves to_fp8 from_fp8 - constant phi argument result frame special first load assign "
    "send store call trap assert unmodelled atomic volatile service exit active barrier warp_sync "
    "shuffle ballot match redux";

static void print_value(const Node *node, GString *text) {
    if (node->op == OP_CONSTANT)
        g_string_append_printf(text, " 0x%" PRIx64, node->bits);
    else
        g_string_append_printf(text, " v%d", node->id);
}

static void print_node(const Node *node, char *const *names, GString *text) {
    static const char *const modes[] = {"", ".rm", ".rp", ".rz"};
    g_string_append(text, " ");
    print_value(node->phi ? node->phi : node, text);
    g_string_append_printf(text, " = %s.%s%s%s", names[node->op], type_name(node->type),
                           modes[node->mode & MODE_ROUNDING],
                           node->mode & MODE_FLUSH ? ".ftz" : "");
    for (int i = 0; i < NODE_INPUTS && node->in[i]; i++)
        print_value(node->in[i], text);
    if (node->bits && node->op != OP_PHI)
        g_string_append_printf(text, " #%" PRId64, (int64_t)node->bits);
    g_string_append_c(text, '\n');
}

void graph_print(const Graph *graph, GString *text) {
    g_auto(GStrv) names = g_strsplit(op_names, " ", -1);
    g_assert(g_strv_length(names) == OP_COUNT);
    PTR_ARRAY_FOR_EACH (BasicBlock, block, graph->blocks) {
        g_string_append_printf(text, "b%d:\n", block->index);
        PTR_ARRAY_FOR_EACH (Node, node, block->nodes)
            print_node(node, names, text);
        g_string_append(text, block->condition ? "  if" : block->successors[0] ? "  to" : "  end");
        if (block->condition)
            print_value(block->condition, text);
        for (int s = 0; s < 2 && block->successors[s]; s++)
            g_string_append_printf(text, " b%d", block->successors[s]->index);
        g_string_append_c(text, '\n');
    }
}

typedef struct {
    int *dominators; // by block: the nearest, or -1 where the entry does not lead
    int *positions;  // by node: 1 + its place in its block, or 0 if it is in none
} Verifier;

static void find_dominators(const Graph *graph, int *dominators) {
    for (guint b = 1; b < graph->blocks->len; b++)
        dominators[b] = -1;
    for (bool changed = true; changed;) {
        changed = false;
        PTR_ARRAY_FOR_EACH (BasicBlock, block, graph->blocks) {
            int common = dominators[block->index];
            PTR_ARRAY_FOR_EACH (BasicBlock, predecessor, block->predecessors) {
                int other = predecessor->index;
                common = common < 0 && dominators[other] >= 0 ? other : common;
                while (dominators[other] >= 0 && other != common)
                    *(other > common ? &other : &common) = dominators[MAX(other, common)];
            }
            changed |= common != dominators[block->index];
            dominators[block->index] = common;
        }
    }
}

static bool is_defined(const Verifier *v, const Node *value, const BasicBlock *block,
                       int position) {
    if (!value || value->op == OP_CONSTANT || v->dominators[block->index] < 0)
        return true;
    if (value->replacement || !v->positions[value->id] || !node_has_value(value))
        return false;
    if (value->block == block)
        return value->op == OP_PHI || v->positions[value->id] < position;
    int b = block->index;
    while (b > value->block->index)
        b = v->dominators[b];
    return b == value->block->index;
}

static const char *flaw_of_node(const Verifier *v, const Node *node, const BasicBlock *block) {
    if (node->block != block)
        return "lies in another block than it says";
    for (int i = 0; i < NODE_INPUTS; i++) {
        if (i && node->in[i] && !node->in[i - 1])
            return "has a gap among its operands";
        if (!is_defined(v, node->in[i], block, v->positions[node->id]))
            return "uses a value that is not defined on every way to it";
    }
    if (node->op < OP_COPY && (!node->in[0] || node->in[0]->wide != (type_bits(node->type) == 64)))
        return "has an operand of the wrong width";
    if (node->op == OP_ASSIGN && (node->in[0]->wide != node->phi->wide || block->condition))
        return "assigns another width, or before a branch";
    guint assignments = 0;
    for (const Node *assign = node->next_assign; assign; assign = assign->next_assign)
        assignments++;
    return node->op == OP_PHI && assignments < block->predecessors->len
               ? "is not assigned on every edge"
               : NULL;
}

static const char *flaw_of_block(const Verifier *v, const BasicBlock *block) {
    if (!block->condition != !block->successors[1] ||
        !is_defined(v, block->condition, block, G_MAXINT))
        return "branches without a condition that is defined";
    for (int s = 0; s < 2 && block->successors[s]; s++) {
        if (!g_ptr_array_find(block->successors[s]->predecessors, block, NULL))
            return "is not among its successor's predecessors";
        if (block->condition && block->successors[s]->index <= block->index)
            return "closes a loop by a conditional jump";
    }
    return NULL;
}

char *graph_verify(const Graph *graph) {
    g_autofree int *dominators = g_new0(int, graph->blocks->len);
    g_autofree int *positions = g_new0(int, graph->all_nodes->len);
    Verifier verifier = {dominators, positions};
    find_dominators(graph, dominators);
    PTR_ARRAY_FOR_EACH (BasicBlock, block, graph->blocks)
        for (guint n = 0; n < block->nodes->len; n++)
            positions[((Node *)block->nodes->pdata[n])->id] = (int)n + 1;
    PTR_ARRAY_FOR_EACH (BasicBlock, block, graph->blocks) {
        const char *flaw = flaw_of_block(&verifier, block);
        if (flaw)
            return g_strdup_printf("b%d %s", block->index, flaw);
        PTR_ARRAY_FOR_EACH (Node, node, block->nodes)
            if ((flaw = flaw_of_node(&verifier, node, block)))
                return g_strdup_printf("v%d %s", node->id, flaw);
    }
    return NULL;
}
