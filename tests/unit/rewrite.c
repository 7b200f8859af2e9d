// Rewritten lines are held to what a person would write, and patches to what `patch` makes of them.
#include "compile/nvcc.h"
#include "rewrite/patch.h"
#include "support/test.h"

#include <glib/gstdio.h>

static char *folder;

static const char *file_with(const char *name, const char *text) {
    const char *path = text_format("%s/%s", folder, name);
    assert_true(g_file_set_contents(path, text, -1, NULL));
    return path;
}

static const char *contents(const char *path) {
    char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text_take(text);
}

// Every use of the operation in the file that can have the form.
static FileChange **changes_in(const char *path, const char *operation, UseForm form) {
    SourceSet set = {0};
    assert_true(source_set_add(&set, path, NULL));
    for (size_t line = 1; line < list_length(set.files[0]->lines); line++)
        uses_at(&set, path, (int)line, operation);
    UseEdit **edits = NULL;
    FOR_EACH (use, set.uses)
        if (use_has_form(&set, use, form))
            APPEND(edits, RECORD(UseEdit, use, form));
    return changes_of_edits(edits, false);
}

static const char *rewritten(const char *text, const char *operation, UseForm form) {
    FileChange **changes = changes_in(file_with("a.cu", text), operation, form);
    return changes ? text_take(g_string_free(changed_text(changes[0]), false)) : text;
}

static void assert_body(const char *body, const char *operation, UseForm form, const char *wanted) {
    static const char frame[] =
        "#define LOOSE 2 * k\n#define TIGHT (2 * k)\n#define TWICE(v) v + v\n"
        "#define gap a - b\n#define DRAW (next(&seed))\n"
        "#define SINE sinf\n#define SINE sin\n#define WAVE sinf\n#define WAVE cosf\n"
        "__device__ void f() {\n%s\n}\n";
    assert_string_equal(rewritten(text_format(frame, body), operation, form),
                        text_format(frame, wanted ?: body));
}

static void a_division_keeps_its_operands(void **state G_GNUC_UNUSED) {
    static const char *const rows[][2] = {
        {"y = a + b * c / d * e;", "y = a + __fdiv_rn(b * c, d) * e;"},
        {"y = a/b/c;", "y = __fdiv_rn(__fdiv_rn(a, b), c);"},
        {"y = a - b / (c + d);", "y = a - __fdiv_rn(b, c + d);"},
        {"return x * -a / -b;", "return __fdiv_rn(x * -a, -b);"},
        {"n = (int)((float)i / (float)w);", "n = (int)(__fdiv_rn((float)i, (float)w));"},
        {"y = (T)i / (T)n + 1;", "y = __fdiv_rn((T)i, (T)n) + 1;"},
        {"y = static_cast<float>(i) / g<2>(p, q).x;",
         "y = __fdiv_rn(static_cast<float>(i), g<2>(p, q).x);"},
        {"if (i < n) p->v[i] /= c ? s : 1e-3f;",
         "if (i < n) p->v[i] = __fdiv_rn(p->v[i], c ? s : 1e-3f);"},
        {"b = i > *p / 1e+3f;", "b = i > __fdiv_rn(*p, 1e+3f);"},
        {"y = a / // why\n    b;", "y = __fdiv_rn(a, // why\n    b);"},
        {"y = a / TIGHT; g(\"a / b\"); /* c / d */",
         "y = __fdiv_rn(a, TIGHT); g(\"a / b\"); /* c / d */"},
        {"y = a / LOOSE;"},
        {"y = TWICE(a / b);"},
        {"v[i++] /= s;"},
        {"y = 1.0f / 3.0f;"},
        {"y = a *\n#ifdef B\n b\n#else\n c\n#endif\n / d;"},
    };
    for (size_t r = 0; r < G_N_ELEMENTS(rows); r++)
        assert_body(rows[r][0], "div", AS_ROUNDED, rows[r][1]);
}

static void a_call_keeps_its_meaning(void **state G_GNUC_UNUSED) {
    assert_body("y = powf(v[i].x, 2.0f) + 1;", "powf", AS_PRODUCT, "y = v[i].x * v[i].x + 1;");
    assert_body("y = 1 / std::pow(a - b, 3);", "powf", AS_PRODUCT,
                "y = 1 / ((a - b) * (a - b) * (a - b));");
    assert_body("y = 1 / (T)-powf(x, 2) + f(a) - powf(x, 2);", "powf", AS_PRODUCT,
                "y = 1 / (T)-(x * x) + f(a) - x * x;");
    assert_body("y = powf(x, -2.0f) + powf(x, -3);", "powf", AS_MAGNITUDE,
                "y = powf(fabsf(x), -2.0f) + powf(x, -3);");
    assert_body("y = powf(x, -2.0f);", "powf", AS_PRODUCT, NULL);
    assert_body("y = powf(LOOSE, 2);", "powf", AS_PRODUCT, "y = (LOOSE) * (LOOSE);");
    assert_body("y = powf(*p++, 2) + powf(next(), 2) + powf(x, 2.5f);", "powf", AS_PRODUCT, NULL);
    assert_body("y = powf(gap, 2);", "powf", AS_PRODUCT, "y = (gap) * (gap);");
    assert_body("y = sinf(gap);", "sinf", AS_DOUBLE, "y = (float)sin((double)(gap));");
    assert_body("y = powf(DRAW, 2) + powf((*draw)(), 2);", "powf", AS_PRODUCT, NULL);
    assert_body("y = powf((float)(i), 2);", "powf", AS_PRODUCT, "y = ((float)(i)) * ((float)(i));");
    assert_body(
        "y = powf(i++, 2) + std::pow(f(x), 12.f) + powf(x, 3) + powf(x, 2.5f);", "powf",
        AS_MAGNITUDE,
        "y = powf(fabsf(i++), 2) + std::pow(fabsf(f(x)), 12.f) + powf(x, 3) + powf(x, 2.5f);");
    assert_body("y = powf( a + b,c );", "powf", AS_DOUBLE,
                "y = (float)pow( (double)(a + b),(double)c );");
    assert_body("y = SINE(x) + WAVE(x);", "sinf", AS_INTRINSIC, "y = __sinf(x) + WAVE(x);");
    assert_body("y = ::sinf(sinf(x)) + asinf(x) + o.sinf(x) + my::sinf(x);", "sinf", AS_INTRINSIC,
                "y = __sinf(__sinf(x)) + asinf(x) + o.sinf(x) + my::sinf(x);");
}

static void the_host_keeps_its_code(void **state G_GNUC_UNUSED) {
    assert_string_equal(
        rewritten("#define HD __host__ __device__\nHD float f(float x) {\r\n\treturn expf(x); }",
                  "expf", AS_INTRINSIC),
        "#define HD __host__ __device__\nHD float f(float x) {\r\n#ifdef __CUDA_ARCH__\r\n\treturn "
        "__expf(x); }\r\n"
        "#else\r\n\treturn expf(x); }\r\n#endif");
    static const char portable[] = "#ifdef __CUDACC__\n#define D __device__\n#else\n#define "
                                   "D\n#endif\nD float f(float x) { return expf(x); }\n";
    assert_non_null(strstr(rewritten(portable, "expf", AS_INTRINSIC), "#ifdef __CUDA_ARCH__"));
    static const char macro[] = "#define E(x) %s(x)\n__global__ void k() { E(1); }\n%s";
    assert_string_equal(rewritten(text_format(macro, "expf", ""), "expf", AS_INTRINSIC),
                        text_format(macro, "__expf", ""));
    const char *shared = text_format(macro, "expf", "void host() { E(2); }\n");
    assert_string_equal(rewritten(shared, "expf", AS_INTRINSIC), shared);
}

static void patch_and_apply_give_the_same_bytes(void **state G_GNUC_UNUSED) {
    static const char *const texts[] = {
        "\xef\xbb\xbf__device__ float f(float x) { return logf(x); }",
        "\xef\xbb\xbf__device__ float f(float x) {\r\n\treturn logf(x);\r\n}\r\n",
        "#include <a>\n// caf\xe9\n__device__ void f() {\n  x = logf(x);\n\n\n\n\n\n\n\n  y = "
        "logf(\n y);\n}",
    };
    for (size_t t = 0; t < G_N_ELEMENTS(texts); t++) {
        const char *path = file_with("my \"\xc3\xa9\".cu", texts[t]);
        FileChange **changes = changes_in(path, "logf", AS_SAFE);
        const char *patch = patch_of(changes, folder);
        assert_true(g_utf8_validate(patch, -1, NULL));
        const char *words[] = {"patch", "-s", "-p1", "--fuzz=0", "-i", file_with("a.patch", patch),
                               NULL};
        int status = -1;
        assert_true(g_spawn_sync(folder, (char **)words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
                                 NULL, NULL, &status, NULL));
        assert_int_equal(status, 0);
        const char *patched = contents(path);
        assert_non_null(strstr(patched, "#include <mathaudit/safe.cuh>"));
        assert_null(strstr(patched, " logf"));
        assert_int_equal(*patched, *texts[t]);
        file_with("my \"\xc3\xa9\".cu", texts[t]);
        assert_true(changes_apply(changes, NULL));
        assert_string_equal(contents(path), patched);
    }
}

static void a_copy_holds_the_shorter_text_and_a_patch_no_equal_line(void **state G_GNUC_UNUSED) {
    const char *path = file_with("a.cu", "__device__ void f() { y = powf(x, 2.0f); }\n");
    const UnitCopy *copy =
        unit_copy(path, TEXTS(path), EMPTY_LIST, changes_in(path, "powf", AS_PRODUCT),
                  text_format("%s/copy", folder), NULL);
    assert_string_equal(contents(copy->file), "__device__ void f() { y = x * x; }\n");
    file_with("a.cu", "__device__ void f() {\ny = powf(\nx,\n2); }\n");
    assert_string_equal(strstr(patch_of(changes_in(path, "powf", AS_MAGNITUDE), folder), " y = "),
                        " y = powf(\n-x,\n+fabsf(x),\n 2); }\n");
}

static void one_file_that_cannot_change_stops_them_all(void **state G_GNUC_UNUSED) {
    static const char text[] = "__device__ void f() { x = sinf(x); }\n";
    assert_int_equal(g_mkdir(text_format("%s/both", folder), 0700), 0);
    const char *first = file_with("both/a.cu", text);
    const char *second = file_with("both/b.cu", text);
    FileChange **changes = changes_in(first, "sinf", AS_INTRINSIC);
    APPEND(changes, changes_in(second, "sinf", AS_INTRINSIC)[0]);
    file_with("both/b.cu", "// edited meanwhile\n");
    assert_false(changes_apply(changes, NULL));
    g_chmod(file_with("both/b.cu", text), 0444);
    assert_false(changes_apply(changes, NULL));
    assert_string_equal(contents(first), text);
    g_chmod(second, 0750);
    assert_true(changes_apply(changes, NULL));
    GStatBuf about;
    assert_int_equal(g_stat(second, &about), 0);
    assert_int_equal(about.st_mode & 0777, 0750);
    g_remove(first);
    g_remove(second);
    assert_int_equal(g_rmdir(text_format("%s/both", folder)), 0); // nothing was left beside them
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_division_keeps_its_operands),
        cmocka_unit_test(a_call_keeps_its_meaning),
        cmocka_unit_test(the_host_keeps_its_code),
        cmocka_unit_test(patch_and_apply_give_the_same_bytes),
        cmocka_unit_test(a_copy_holds_the_shorter_text_and_a_patch_no_equal_line),
        cmocka_unit_test(one_file_that_cannot_change_stops_them_all),
    };
    folder = scratch_open(NULL);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    scratch_close(folder);
    return failures;
}
