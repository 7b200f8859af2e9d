#include "report/check_page.h"

#include "gate/diff.h"
#include "gate/verdict.h"
#include "report/report.h"
#include "result/compare.h"

static bool is_one_of(const char *text, const char *first, const char *second) {
    return g_str_equal(text, first) || g_str_equal(text, second);
}

static char *change_in_words(const json_t *change) {
    const char *how = text_at(change, "change");
    const char *key = text_at(change, "key");
    double old = figure_at(change, "old");
    double new = figure_at(change, "new");
    if (g_str_equal(how, "bits"))
        return g_strdup_printf("changed bits (digest %s, was %s)", text_at(change, "new"),
                               text_at(change, "old"));
    if (g_str_equal(how, "too_slow"))
        return g_strdup_printf("now less than %gx as fast as precise", new);
    if (is_one_of(how, "slower", "faster"))
        return g_strdup_printf("%s, %s-bound: %s, was %s", how, key, rate_in_words(new).text,
                               rate_in_words(old).text);
    if (is_one_of(how, "larger", "smaller"))
        return g_strdup_printf("%s %s: %s, was %s", how, key, number_rounded(new, 7).text,
                               number_rounded(old, 7).text);
    NumberText count = number_grouped(count_at(change, "new"));
    if (g_str_equal(key, "yardstick_nan"))
        key = "NaN even in the build that it is judged against";
    if (g_str_equal(how, "new"))
        return g_strdup_printf("new %s at %s inputs", key, count.text);
    return g_strdup_printf("%s: %s, at %s inputs, was %s", key, how, count.text,
                           number_grouped(count_at(change, "old")).text);
}

char *comparison_label(const json_t *comparison) {
    const char *gate = text_at(comparison, "gate");
    if (!member_at(comparison, "subject"))
        return g_strdup_printf("[%s]", gate);
    return g_strdup_printf("%s%s%s%s, %s (%s)", *gate ? "[" : "", gate, *gate ? "] " : "",
                           subject_label(comparison), text_at(comparison, "variant"),
                           text_at(comparison, "compiler"));
}

char *comparison_in_words(const json_t *comparison) {
    const json_t *changes = member_at(comparison, "changes");
    if (json_array_size(changes) == 0 || text_is(comparison, "state", "incomparable"))
        return g_strdup(text_at(comparison, "reason"));
    JSON_FOR_EACH (change, comparison, "changes")
        if (flag_at(change, "regression"))
            return change_in_words(change);
    return change_in_words(json_array_get(changes, 0));
}

void add_comparison(Page *page, const json_t *comparison) {
    const char *state = text_at(comparison, "state");
    g_autofree char *label = comparison_label(comparison);
    Status status = comparison_status(comparison);
    Tone tone = status == STATUS_LIMIT_BROKEN   ? TONE_BAD
                : status == STATUS_NOT_MEASURED ? TONE_WARNING
                                                : TONE_PLAIN;
    page_add(page, BLOCK_ITEM, tone, "%s: %s%s%s", label, state,
             member_at(comparison, "reason") ? "; " : "", text_at(comparison, "reason"));
    JSON_FOR_EACH (change, comparison, "changes") {
        const json_t *witness = member_at(change, "witness");
        g_autofree char *words = change_in_words(change);
        page_add(page, BLOCK_DETAIL, flag_at(change, "regression") ? TONE_BAD : TONE_PLAIN,
                 "%s%s%s", words, member_at(witness, "where") ? ": " : "",
                 text_at(witness, "where"));
        if (!member_at(witness, "replay"))
            continue;
        g_autofree char *example = witness_in_words(comparison, witness);
        page_add(page, BLOCK_COMMAND, TONE_PLAIN, "%s   # %s", text_at(witness, "replay"), example);
    }
}

static void add_side(Page *page, const char *side, const json_t *environment) {
    if (environment)
        page_add(page, BLOCK_LINE, TONE_FAINT, "%s: back end %s, %s (%s), CUDA %s", side,
                 text_at(environment, "backend"), text_at(environment, "device"),
                 text_at(environment, "arch"), text_at(environment, "cuda"));
}

char *diff_verdict_in_words(const json_t *document) {
    int same = 0;
    JSON_FOR_EACH (comparison, document, "comparisons")
        same += text_is(comparison, "state", "same");
    Status status = verdict_status(document);
    return g_strdup_printf("%s; %d of %zu results are unchanged",
                           status == STATUS_OK             ? "no regression"
                           : status == STATUS_LIMIT_BROKEN ? "a regression"
                                                           : "not everything could be compared",
                           same, json_array_size(member_at(document, "comparisons")));
}

void diff_page(Page *page, const json_t *document) {
    page_add(page, BLOCK_TITLE, TONE_PLAIN, "Changes");
    add_side(page, "Old", member_at(document, "old"));
    add_side(page, "New", member_at(document, "new"));
    g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
    JSON_FOR_EACH (comparison, document, "comparisons") {
        const char *reason = text_at(comparison, "reason");
        bool is_same = text_is(comparison, "state", "same");
        if (!is_same)
            add_comparison(page, comparison);
        else if (*reason && g_hash_table_add(told, (gpointer)reason))
            page_add(page, BLOCK_ITEM, TONE_FAINT, "%s", reason);
        const char *caveat = text_at(comparison, "caveat");
        if (*caveat && g_hash_table_add(told, (gpointer)caveat))
            page_add(page, BLOCK_ITEM, TONE_WARNING, "Caveat: %s", caveat);
    }
    g_autofree char *words = diff_verdict_in_words(document);
    page_add(page, BLOCK_HEADING, verdict_tone(document), "%s: %s", verdict_in_words(document),
             words);
}

void diff_csv(Page *page, const json_t *document) {
    static const char *const keys[] = {"gate", "subject", "variant", "compiler", "state", NULL};
    Grid grid = grid_new("lllllll");
    grid_add_each(&grid, keys);
    grid_add_each(&grid, (const char *[]){"change", "caveats", NULL});
    JSON_FOR_EACH (comparison, document, "comparisons") {
        for (const char *const *key = keys; *key; key++)
            grid_add(&grid, "%s", text_at(comparison, *key));
        grid_add_taken(&grid, comparison_in_words(comparison));
        grid_add(&grid, "%s", text_at(comparison, "caveat"));
    }
    page_add_grid(page, &grid);
}
