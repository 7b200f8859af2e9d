// Of the builds that a project makes of a subject, explain takes the one that an audit finds worst.
#include "explain/explain.h"
#include "saved/saved.h"

#include "compile/linkage.h"
#include "gate/verdict.h"

// A broken limit, then one that was not measured, then findings, then the size of the error.
static bool is_worse(const json_t *a, const json_t *b) {
    double ranks[2][4] = {{0}};
    for (int side = 0; side < 2; side++) {
        const json_t *result = side ? b : a;
        ranks[side][0] = result_fails(result);
        ranks[side][1] = result_lacks_measurement(result);
        JSON_FOR_EACH (finding, result, "findings")
            ranks[side][2] += (double)count_at(finding, "count");
        ranks[side][3] = fmax(0, figure_at(member_at(result, "max_ulp"), "error"));
    }
    int r = 0;
    while (r < 3 && ranks[0][r] == ranks[1][r])
        r++;
    return ranks[0][r] > ranks[1][r];
}

static const char *build_of(const json_t *result) {
    return json_string_value(json_array_get(member_at(result, "builds"), 0));
}

static void note_others(Request *request, const json_t *document, const json_t *worst) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(seen, (char *)build_of(worst));
    JSON_FOR_EACH (result, document, "results")
        JSON_FOR_EACH (name, result, "builds")
            if (g_hash_table_add(seen, (char *)json_string_value(name)))
                g_ptr_array_add(
                    request->notes,
                    g_strdup_printf(
                        g_str_equal(build_of(result), build_of(worst)) ? "%s has the same code"
                        : result_fails(result)
                            ? "other code, which fails too, is explained with --build '%s'"
                            : "other code, which is no worse, is explained with --build '%s'",
                        json_string_value(name)));
}

static bool keep_worst(Request *request, Variant *accused, Backend *backend, Reporter reporter,
                       GError **error) {
    g_autoptr(GPtrArray) variants = g_ptr_array_new();
    g_ptr_array_add(variants, accused);
    Request survey = *request;
    survey.variants = variants;
    survey.gate.variants = NULL;
    survey.timed = false;
    g_autoptr(json_t) document =
        json_incref(json_of_document(audit_run(&survey, backend, reporter, error)));
    if (!document)
        return false;
    const json_t *worst = first_result(document);
    JSON_FOR_EACH (result, document, "results")
        worst = is_worse(result, worst) ? result : worst;
    for (guint s = request->subjects->len; s-- > 0;)
        if (!g_str_equal(((const Subject *)request->subjects->pdata[s])->built.name,
                         build_of(worst)))
            g_ptr_array_remove_index(request->subjects, s);
    note_others(request, document, worst);
    return true;
}

// Each build that explain tries has one set of flags, in every unit that it links.
static bool check_one_set_of_flags(const Request *request, const Variant *variant, GError **error) {
    const Subject *subject = request->subjects->pdata[0];
    if (!subject->linkage || subject->linkage->units->len == 0 ||
        subject_variant(subject, variant) == variant)
        return true;
    bool is_nvrtc = request->compilers[COMPILER_NVRTC];
    Build build = {.subject = subject,
                   .variant = subject->built.variant,
                   .compiler = is_nvrtc ? COMPILER_NVRTC : COMPILER_NVCC};
    bool compiles = builds_compile(&build, 1, &(BuildTarget){0}, error);
    build_clear(&build);
    return compiles &&
           (!subject->linkage->mixed ||
            fail_measure(
                error,
                "%s calls into %s, which has other floating-point flags, and explain gives all "
                "units the same: add --variants fast to explain the flag on all of them",
                subject->name, subject->linkage->mixed));
}

bool explain_choose_build(Request *request, const Variant *accused, Backend *backend,
                          Reporter reporter, GError **error) {
    guint place = 0;
    g_ptr_array_find(request->variants, accused, &place);
    Variant *variant = request->variants->pdata[place];
    if (subjects_of_first_build(request) < request->subjects->len &&
        !keep_worst(request, variant, backend, reporter, error))
        return false;
    if (!check_one_set_of_flags(request, variant, error))
        return false;
    const Subject *subject = request->subjects->pdata[0];
    char **flags = g_strdupv(subject_variant(subject, variant)->flags);
    g_strfreev(variant->flags);
    variant->flags = flags;
    if (subject->built.name && !subject->path) // so that its rewritings have its target
        request->arch = subject->built.arch;
    return true;
}
