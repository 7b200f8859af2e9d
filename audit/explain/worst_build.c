// Of the builds that a project makes of a subject, explain takes the one that an audit finds worst.
#include "explain/explain.h"

#include "compile/linkage.h"

// A broken limit, then one that was not measured, then findings, then the size of the error.
static bool is_worse(const Result *a, const Result *b) {
    double ranks[2][4] = {{0}};
    for (int side = 0; side < 2; side++) {
        const Result *result = side ? b : a;
        ranks[side][0] = result_breaks_limit(result);
        ranks[side][1] = result_is_unmeasured(result);
        ranks[side][2] = (double)result_wrong_count(result);
        ranks[side][3] = fmax(0, result_error(result, METRIC_ULP));
    }
    int r = 0;
    while (r < 3 && ranks[0][r] == ranks[1][r])
        r++;
    return ranks[0][r] > ranks[1][r];
}

static void note_others(Request *request, const Audit *audit, const Result *worst) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(seen, (char *)worst->builds[0]);
    FOR_EACH (result, audit->results)
        FOR_EACH (name, result->builds)
            if (g_hash_table_add(seen, (char *)name))
                APPEND(request->notes,
                       text_format(
                           g_str_equal(result->builds[0], worst->builds[0]) ? "%s has the same code"
                           : result_breaks_limit(result)
                               ? "other code, which fails too, is explained with --build '%s'"
                               : "other code, which is no worse, is explained with --build '%s'",
                           name));
}

static bool keep_worst(Request *request, Variant *accused, Backend *backend, Reporter reporter,
                       GError **error) {
    Request alone = *request;
    alone.variants = list_of_one(accused);
    alone.gate.variants = NULL;
    alone.timed = false;
    const Document *document = audit_run(&alone, backend, reporter, error);
    if (!document)
        return false;
    const Result *worst = document->audit->results[0];
    FOR_EACH (result, document->audit->results)
        worst = is_worse(result, worst) ? result : worst;
    Subject **all = g_steal_pointer(&request->subjects);
    FOR_EACH (subject, all)
        if (g_str_equal(subject->built.name, worst->builds[0]))
            APPEND(request->subjects, subject);
    note_others(request, document->audit, worst);
    return true;
}

// Each build that explain tries has one set of flags, in every unit that it links.
static bool check_one_set_of_flags(const Request *request, const Variant *variant, GError **error) {
    const Subject *subject = request->subjects[0];
    if (!subject->linkage || !subject->linkage->units ||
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
    Variant *variant = variant_among(request->variants, accused->name);
    if (subjects_of_first_build(request) < list_length(request->subjects) &&
        !keep_worst(request, variant, backend, reporter, error))
        return false;
    if (!check_one_set_of_flags(request, variant, error))
        return false;
    const Subject *subject = request->subjects[0];
    variant->flags = subject_variant(subject, variant)->flags;
    if (subject->built.name && !subject->path) // so that its rewritings have its target
        request->arch = subject->built.arch;
    return true;
}
