// Several implementations side by side, and what they are judged against: --expr repeated,
// --entry A,B, --truth, --against-source and --against-git.
#include "cli/request.h"

#include "core/number.h"

// The comma of f<float, 4> parts nothing.
static void add_entries(const char ***names, const char *text) {
    int depth = 0;
    for (const char *at = text;; at++) {
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
        if (*at && (*at != ',' || depth > 0))
            continue;
        list_add_once(names, text_take(g_strstrip(g_strndup(text, (gsize)(at - text)))));
        if (!*at)
            return;
        text = at + 1;
    }
}

const char **implementations_of(const Options *options) {
    const char **texts = NULL;
    for (const char *const *text = options_texts(options, "expr"); *text; text++)
        list_add_once(&texts, *text);
    for (const char *const *text = options_texts(options, "entry"); *text; text++)
        add_entries(&texts, *text);
    return texts;
}

bool read_standard(const Options *options, Request *request, GError **error) {
    static const char *const names[] = {"truth", "reference", "against-source", "against-git",
                                        "against"};
    const char *given = NULL;
    for (size_t n = 0; n < G_N_ELEMENTS(names); n++) {
        if (!options_has(options, names[n]) ||
            (text_equal(given, "truth") && text_equal(options_text(options, names[n]), "exact")))
            continue;
        if (given)
            return fail_input(error, "give either --%s or --%s", given, names[n]);
        given = names[n];
    }
    if (text_equal(given, "truth") && options_has(options, "within-documented"))
        return fail_input(error, "NVIDIA's bounds are from a function's own value: drop --truth");
    static const char *const files[] = {"source", "against-source"};
    for (size_t f = 0; f < G_N_ELEMENTS(files); f++) {
        const char *path = options_text(options, files[f]);
        if (path && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return fail_input(error, "--%s %s: there is no such file", files[f], path);
    }
    if (!text_equal(given, "against-git"))
        return true;
    request->revision =
        revision_open(options_text(options, "source"), options_text(options, given), error);
    return request->revision != NULL;
}

static const char *signature_in_words(const Subject *subject) {
    const char **arguments = NULL;
    for (int a = 0; a < subject->signature.arity; a++)
        APPEND(arguments, text_format("%s %s", type_name(subject->signature.arguments[a]),
                                      subject->argument_names[a]));
    return text_format("takes (%s) and gives %s", text_join(", ", arguments),
                       type_name(subject->signature.result));
}

bool check_same_signature(const Subject *a, const char *a_name, const Subject *b,
                          const char *b_name, GError **error) {
    return g_str_equal(signature_in_words(a), signature_in_words(b)) ||
           fail_input(error,
                      "%s %s, but %s %s. To be compared they need the same arguments and result: "
                      "%suse --in-type and --out-type, or --source with --arg and --expr",
                      a_name, signature_in_words(a), b_name, signature_in_words(b),
                      a->expr ? "write the same names in each, " : "");
}

// Rivals take the first one's typical range, which steers a sample.
static bool check_rival(Subject *subject, Subject **all, GError **error) {
    Subject *const *first = all;
    while (!text_equal((*first)->built.name, subject->built.name))
        first++;
    memmove(subject->typical, (*first)->typical, sizeof subject->typical);
    for (Subject *const *other = first; *other != subject; other++)
        if (g_str_equal((*other)->name, subject->name))
            return fail_input(error, "%s is given twice: drop one", subject->name);
    return check_same_signature(*first, (*first)->name, subject, subject->name, error);
}

bool read_rivals(const Options *options, Request *request, GError **error) {
    const char *truth = options_text(options, "truth");
    request->has_rivals = list_length(implementations_of(options)) > 1 ||
                          (truth && subjects_of_first_build(request) > 1);
    if (request->has_rivals &&
        (options_has(options, "search") || options_has(options, "search-inputs")))
        return fail_input(error, "--search would give each implementation other inputs: raise "
                                 "--samples, or search one at a time");
    FOR_EACH (subject, request->subjects) {
        if (request->has_rivals && subject->signature.component > 0 &&
            !options_has(options, "component"))
            return fail_input(error, "the result is a vector: give --component x, or another");
        if ((request->has_rivals && !check_rival(subject, request->subjects, error)) ||
            (truth && !subject_set_truth(subject, truth, error)))
            return false;
    }
    return true;
}
