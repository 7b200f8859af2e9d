#include "ptx/ptx.h"
#include "compile/nvrtc.h"
#include "core/floats.h"
#include "ptx/text.h"
#include "support/test.h"

#define HEADER ".version 8.7\n.target sm_90a, debug\n.address_size 64\n"

// The constructs of several generators, in one module.
static const char sample[] =
    HEADER ".extern .shared .align 16 .b8 smem[];\n"
           ".global .attribute(.managed) .align 4 .f32 grid[2][2] = {{1.5, -2e-1}, {0f3F800000}};\n"
           ".const .u64 pointers[] = {generic(grid)+4, 0xFF00(grid), (1 << 4) + 2 * 3};\n"
           ".func (.param .b32 r) later(.param .b32 a);\n"
           ".visible .entry kernel(.param .u64 .ptr .global .align 1 p) .reqntid 128, 1, 1\n"
           ".pragma \"nounroll\";\n"
           "{ .reg .pred %p<3>; .reg .b32 %r<4>, t; /* } */ // }\n"
           "  .loc 1 10 3\n"
           "  mov.u32 %r1, %tid.x;\n"
           "  .loc 2 20 5, function_name $L__name, inlined_at 1 10 3\n"
           "  .loc 2 30 7, function_name $L__name+2, inlined_at 2 20 5\n"
           "  {.reg.b32 %r1; again: add.s32 %r1, t, -0x10U; @!%p1 bra again; }\n"
           "  { bra again; again: ld.global.L1::evict_last.v2.b32 { %r1, _ }, [ %r2 + -4 ]; }\n"
           "  setp.lt.and.f32 %p1|%p2, t, 0fBF800000, !%p0;\n"
           "  tex.2d.v4.f32.f32 {t,t,t,t}|%p1, [p, {%r1, %r2}];\n"
           "  proto: .callprototype (.param .b32 _) _ (.param .b32 _);\n"
           "  call.uni (t), later, (%r1);\n"
           "  table: .branchtargets end, end;\n"
           "  brx.idx %r1, table;\n"
           "  mov.u32 t, pointers+8;\n"
           "end: }\n"
           ".func (.param .b32 r) later(.param .b32 a) { ret; }\n"
           ".file 1 \"/a {dir}/b\\\\c.cu\", 1700000000, 42\n"
           ".file 2 \"/include\" \"d.h\"\n"
           ".section .debug_str {\n$L__name:\n.b8 95,90\n.b8 102,0\n}\n"
           ".section .debug_info { .b32 .debug_abbrev\n.b64 end }\n";

static PtxModule *read_module(const char *text) {
    GError *error = NULL;
    PtxModule *module = ptx_module_read(text, &error);
    assert_no_error(error);
    g_autoptr(GPtrArray) functions = ptx_read_functions(module, NULL, &error);
    assert_no_error(error);
    assert_non_null(functions);
    return module;
}

static const PtxInstruction *kernel_code(const PtxModule *module) {
    return ptx_find_function(module, "kernel")->body->instructions;
}

static void a_definition_replaces_its_declaration(void **state G_GNUC_UNUSED) {
    g_autoptr(PtxModule) module = read_module(sample);
    assert_string_equal(ptx_target(module), "sm_90a");
    assert_int_equal(ptx_find_function(module, "later")->body->count, 1);
    assert_true(ptx_find_function(module, "kernel")->is_kernel);
    assert_string_equal(ptx_find_function(module, "kernel")->parameters[0].type, "u64");
}

static void a_function_brings_those_that_it_calls(void **state G_GNUC_UNUSED) {
    g_autoptr(PtxModule) module = read_module(sample);
    const struct {
        const char *root;
        guint count;
    } cases[] = {{NULL, 2}, {"kernel", 2}, {"later", 1}, {"absent", 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GPtrArray) functions = ptx_read_functions(module, cases[i].root, NULL);
        assert_int_equal(functions->len, cases[i].count);
    }
}

static void names_resolve_in_their_scope(void **state G_GNUC_UNUSED) {
    g_autoptr(PtxModule) module = read_module(sample);
    const PtxInstruction *code = kernel_code(module);
    assert_int_not_equal(code[0].operands[0].index, code[1].operands[0].index);
    assert_int_equal(code[0].operands[0].index, code[4].operands[0].items[0].index);
    assert_int_equal(code[2].operands[0].index, 1);
    assert_int_equal(code[3].operands[0].index, 4);
    assert_int_equal(code[9].operands[1].index, 8);
    assert_int_equal(code[8].operands[1].index, 11);
}

static void operands_keep_their_shape(void **state G_GNUC_UNUSED) {
    g_autoptr(PtxModule) module = read_module(sample);
    const PtxInstruction *code = kernel_code(module);
    assert_string_equal(code[0].operands[1].suffix, "x");
    assert_int_equal(code[1].operands[2].bits, -16);
    assert_true(code[2].guard->negated);
    assert_string_equal(code[4].opcode, "ld");
    assert_true(ptx_has_modifier(&code[4], "L1::evict_last"));
    assert_int_equal(code[4].operands[1].items[0].bits, -4);
    assert_int_equal(code[5].operands[0].kind, PTX_PAIR);
    assert_int_equal(code[5].operands[2].bits, float_bits(-1));
    assert_string_equal(code[6].mnemonic, "tex.2d.v4.f32.f32");
    assert_int_equal(code[7].operands[2].kind, PTX_LIST);
}

static void locations_follow_inlining(void **state G_GNUC_UNUSED) {
    g_autoptr(PtxModule) module = read_module(sample);
    const PtxLocation *location = kernel_code(module)[1].location;
    assert_int_equal(location->line, 30);
    assert_string_equal(ptx_file_name(module, location->file), "/include/d.h");
    assert_string_equal(ptx_inlined_name(module, location), "f");
    assert_string_equal(ptx_inlined_name(module, location->inlined_at), "_Zf");
    assert_int_equal(ptx_outermost(location)->line, 10);
    assert_string_equal(ptx_file_name(module, 1), "/a {dir}/b\\c.cu");
}

static void initializers_are_flattened(void **state G_GNUC_UNUSED) {
    g_autoptr(PtxModule) module = read_module(sample);
    PtxOperand pointers;
    assert_true(
        ptx_initializer(module, kernel_code(module)[10].operands[1].variable, &pointers, NULL));
    assert_int_equal(pointers.items[0].bits, 4);
    assert_int_equal(pointers.items[1].byte_mask, 0xff00);
    assert_int_equal(pointers.items[2].bits, 22);
    PtxOperand grid;
    assert_true(ptx_initializer(module, pointers.items[0].variable, &grid, NULL));
    assert_int_equal(grid.count, 3);
    assert_int_equal(grid.items[1].bits, double_bits(-0.2));
}

static void windows_text_reads_the_same(void **state G_GNUC_UNUSED) {
    g_autoptr(GString) text = g_string_new(sample);
    g_string_replace(text, "\n", "\r\n", 0);
    g_autoptr(PtxModule) module = read_module(g_string_prepend(text, "\xef\xbb\xbf")->str);
    assert_int_equal(ptx_find_function(module, "kernel")->body->count, 11);
}

static void errors_name_the_line(void **state G_GNUC_UNUSED) {
    GError *error = NULL;
    assert_null(ptx_module_read("int main() {}", &error));
    assert_error(&error, STATUS_BAD_INPUT, "line 1: expected the '.version'");
    assert_null(ptx_module_read(HEADER ".func f() {\nret;", &error));
    assert_error(&error, STATUS_BAD_INPUT, "line 5: expected '}'");
    g_autofree char *parentheses = g_strnfill(100000, '(');
    g_autofree char *deep = g_strconcat(HEADER ".func f() { mov.b32 a, ", parentheses, "}", NULL);
    g_autoptr(PtxModule) module = ptx_module_read(deep, NULL);
    assert_null(ptx_read_functions(module, "f", &error));
    assert_error(&error, STATUS_BAD_INPUT, "levels of nesting");
}

static void damaged_text_is_read_or_refused(void **state G_GNUC_UNUSED) {
    static const char alphabet[] = "{}[]()<>,;:.|\"/*@!-0f%\\\n ";
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 3000; round++) {
        g_autofree char *text = g_strdup(sample);
        for (int edit = 0; edit <= round % 3; edit++)
            text[g_rand_int(random) % (sizeof sample - 1)] =
                alphabet[g_rand_int(random) % sizeof alphabet];
        g_autoptr(GError) error = NULL;
        g_autoptr(PtxModule) module = ptx_module_read(text, &error);
        g_autoptr(GPtrArray) functions = module ? ptx_read_functions(module, NULL, &error) : NULL;
        assert_true(!functions != !error);
    }
}

static void a_debug_build_reads_whole(void **state G_GNUC_UNUSED) {
    Compiled compiled = {0};
    GError *error = NULL;
    nvrtc_compile("extern \"C\" __global__ void kernel(float *p, cudaTextureObject_t t) {\n"
                  "  *p = sin((double)*p) + __shfl_down_sync(~0u, tex2D<float>(t, 1, 2), 1); }",
                  (const char *[]){"-arch=compute_90", "-G", NULL}, &compiled, &error);
    assert_no_error(error);
    g_autoptr(PtxModule) module = read_module(compiled.ptx);
    const PtxBody *body = ptx_find_function(module, "kernel")->body;
    assert_string_equal(body->instructions[body->count - 1].opcode, "ret");
    assert_int_equal(body->instructions[body->count - 1].location->line, 2);
    compiled_clear(&compiled);
}

static char *fingerprint_with(const char *hash, int entry, const char *other) {
    g_autofree char *text = g_strdup_printf(
        ".global .b32 _ZN9_INTERNAL_%s1tE[1] = {%d};\n"
        ".func other() { %s; }\n"
        ".func f() { .reg .b32 %%r; ld.global.b32 %%r, [_ZN9_INTERNAL_%s1tE]; ret; }\n",
        hash, entry, other, hash);
    g_autofree char *ptx = g_strconcat(".version 8.0\n.target sm_90\n", text, NULL);
    char *fingerprint = ptx_fingerprint(ptx, "f", NULL);
    assert_non_null(fingerprint);
    return fingerprint;
}

static void a_fingerprint_covers_what_the_function_reaches(void **state G_GNUC_UNUSED) {
    g_autofree char *first = fingerprint_with("0123abcd", 1, "ret");
    g_autofree char *elsewhere = fingerprint_with("4567ef01", 1, "trap");
    g_autofree char *other_table = fingerprint_with("0123abcd", 2, "ret");
    assert_string_equal(first, elsewhere);
    assert_string_not_equal(first, other_table);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fingerprint_covers_what_the_function_reaches),
        cmocka_unit_test(a_definition_replaces_its_declaration),
        cmocka_unit_test(a_function_brings_those_that_it_calls),
        cmocka_unit_test(names_resolve_in_their_scope),
        cmocka_unit_test(operands_keep_their_shape),
        cmocka_unit_test(locations_follow_inlining),
        cmocka_unit_test(initializers_are_flattened),
        cmocka_unit_test(windows_text_reads_the_same),
        cmocka_unit_test(errors_name_the_line),
        cmocka_unit_test(damaged_text_is_read_or_refused),
        cmocka_unit_test(a_debug_build_reads_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
