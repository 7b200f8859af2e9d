// The page and the CSV of `diff`: what changed between an old result and a new one.
#include "core/integer_judge.h"
#include "core/number.h"
#include "report/gate_page.h"
#include "report/report.h"

static const char *change_in_words(const Change *change) {
    const char *how = change_names[change->change];
    const char *key = change->key;
    ChangedValue old = change->old;
    ChangedValue new = change->new;
    switch (change->change) {
    case CHANGE_BITS:
        return text_format("changed bits in some results (digest %s, was %s)", new.text, old.text);
    case CHANGE_TOO_SLOW:
        return text_format("now less than %gx as fast as precise", new.figure);
    case CHANGE_SLOWER:
    case CHANGE_FASTER:
        return text_format("%s, %s-bound: %s, was %s", how, key, rate_in_words(new.figure).text,
                           rate_in_words(old.figure).text);
    case CHANGE_LARGER:
    case CHANGE_SMALLER:
        return text_format("%s %s: %s, was %s", how, key,
                           number_rounded(new.is_figure ? new.figure : NAN, 7).text,
                           number_rounded(old.is_figure ? old.figure : NAN, 7).text);
    default:
        break;
    }
    NumberText count = number_grouped(new.count.value);
    if (g_str_equal(key, "yardstick_nan"))
        key = "NaN even in the build that it is judged against";
    const char *meaning = "";
    for (int kind = 0; kind < NAMED_KIND_COUNT; kind++)
        if (g_str_equal(key, kind_names[kind]))
            meaning = text_format(" (it gives %s)", kind_in_words((Mark)kind));
    if (change->change == CHANGE_NEW)
        return text_format("new %s at %s inputs%s", key, count.text, meaning);
    return text_format("%s: %s, at %s inputs, was %s%s", key, how, count.text,
                       number_grouped(old.count.value).text, meaning);
}

const char *comparison_label(const ResultComparison *comparison) {
    if (!comparison->subject)
        return text_format("[%s]", comparison->gate);
    return text_format(
        "%s%s, %s (%s)", comparison->gate ? text_format("[%s] ", comparison->gate) : "",
        comparison->label ?: comparison->subject, comparison->variant, comparison->compiler);
}

const char *comparison_in_words(const ResultComparison *comparison) {
    if (!list_length(comparison->changes) || comparison->state == COMPARED_INCOMPARABLE)
        return comparison->reason ?: "";
    const Change *regression = FIND(change, comparison->changes, change->regression);
    return change_in_words(regression ?: comparison->changes[0]);
}

void add_comparison(Page *page, const ResultComparison *comparison) {
    static const Tone tones[] = {[COMPARED_REGRESSED] = TONE_BAD,
                                 [COMPARED_MISSING] = TONE_WARNING,
                                 [COMPARED_INCOMPARABLE] = TONE_WARNING};
    page_add(page, BLOCK_ITEM, tones[comparison->state], "%s: %s%s%s", comparison_label(comparison),
             compared_names[comparison->state], comparison->reason ? "; " : "",
             comparison->reason ?: "");
    Result result = {.subject = comparison->subject ?: "", .arguments = comparison->arguments};
    type_parse(comparison->type ?: "f32", &result.type, NULL);
    FOR_EACH (change, comparison->changes) {
        const char *where = change->witness ? change->witness->where : NULL;
        page_add(page, BLOCK_DETAIL, change->regression ? TONE_BAD : TONE_PLAIN, "%s%s%s",
                 change_in_words(change), where ? ": " : "", where ?: "");
        if (change->witness)
            add_replay(page, TONE_PLAIN, &result, &change->witness->witness, "");
    }
}

static void add_side(Page *page, const char *side, const Environment *environment) {
    if (environment)
        page_add(page, BLOCK_LINE, TONE_FAINT, "%s: ran on %s%s (%s), with CUDA %s", side,
                 text_equal(environment->backend, "emu") ? "the CPU, in a " : "",
                 environment->device ?: "", environment->arch, environment->cuda ?: "");
}

const char *diff_verdict_in_words(const Document *document) {
    int same = 0;
    FOR_EACH (comparison, document->diff->comparisons)
        same += comparison->state == COMPARED_SAME;
    Status status = status_of_verdict(document->verdict);
    return text_format("%s; %d of %zu results are unchanged",
                       status == STATUS_OK             ? "no regression"
                       : status == STATUS_LIMIT_BROKEN ? "a regression"
                                                       : "not everything could be compared",
                       same, list_length(document->diff->comparisons));
}

void diff_page(Page *page, const Document *document) {
    page_add(page, BLOCK_ANSWER, verdict_tone(document->verdict), "%s: %s",
             verdict_in_words(document->verdict), diff_verdict_in_words(document));
    const ResultComparison *worse =
        FIND(one, document->diff->comparisons, one->state == COMPARED_REGRESSED);
    if (worse)
        page_add(page, BLOCK_LINE, TONE_PLAIN, "The first is in %s: %s.", comparison_label(worse),
                 comparison_in_words(worse));
    page_add(page, BLOCK_TITLE, TONE_PLAIN, "Changes");
    add_side(page, "Old", document->diff->old);
    add_side(page, "New", document->diff->new);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (comparison, document->diff->comparisons) {
        if (comparison->state != COMPARED_SAME)
            add_comparison(page, comparison);
        else if (comparison->reason && g_hash_table_add(seen, (gpointer)comparison->reason))
            page_add(page, BLOCK_ITEM, TONE_FAINT, "%s", comparison->reason);
        if (comparison->caveat && g_hash_table_add(seen, (gpointer)comparison->caveat))
            page_add(page, BLOCK_ITEM, TONE_WARNING, "Caveat: %s", comparison->caveat);
    }
}

void diff_csv(Page *page, const Document *document) {
    Table table =
        TABLE("lllllll", "gate", "subject", "variant", "compiler", "state", "change", "caveats");
    FOR_EACH (comparison, document->diff->comparisons)
        TABLE_ADD(&table, comparison->gate, comparison->subject, comparison->variant,
                  comparison->compiler, compared_names[comparison->state],
                  comparison_in_words(comparison), comparison->caveat);
    page_add_table(page, &table);
}
