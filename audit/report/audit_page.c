#include "report/audit_page.h"

#include "report/gate_page.h"
#include "report/report.h"
#include "result/caveats.h"
#include "result/compare.h"

static void view_clear(gpointer view) {
    g_ptr_array_unref(((SubjectView *)view)->shown);
}

GArray *subject_views(const json_t *document) {
    GArray *views = g_array_new(FALSE, FALSE, sizeof(SubjectView));
    g_array_set_clear_func(views, view_clear);
    SubjectView *view = NULL;
    JSON_FOR_EACH (result, document, "results") {
        if (!view || !same_subject(view->first, result)) {
            g_array_append_vals(
                views,
                &(SubjectView){.document = document, .shown = g_ptr_array_new(), .first = result},
                1);
            view = &g_array_index(views, SubjectView, views->len - 1);
        }
        bool is_second = !text_is(result, "compiler", text_at(view->first, "compiler"));
        bool repeats = is_second && flag_at(result, "compilers_agree");
        view->has_two_compilers |= is_second;
        view->compilers_differ |= is_second && !repeats;
        if (!repeats)
            g_ptr_array_add(view->shown, result);
    }
    return views;
}

char *build_label(const SubjectView *view, const json_t *result) {
    if (view->compilers_differ)
        return g_strdup_printf("%s (%s)", text_at(result, "variant"), text_at(result, "compiler"));
    return g_strdup(text_at(result, "variant"));
}

void add_reservations(Page *page, const SubjectView *view, const char *prefix) {
    for (guint r = 0; r < view->shown->len; r++) {
        const json_t *result = view->shown->pdata[r];
        const json_t *unsettled = member_at(result, "unsettled_inputs");
        g_autofree char *label = build_label(view, result);
        if (member_at(result, "caveat"))
            page_add(page, BLOCK_ITEM, TONE_WARNING, "%s%s: a GPU's bits may differ: %s", prefix,
                     label, text_at(result, "caveat"));
        g_autofree char *nans = r + 1 == view->shown->len ? yardstick_nan_in_words(result) : NULL;
        if (nans)
            page_add(page, BLOCK_ITEM, TONE_WARNING, "%s%s: %s", prefix, label, nans);
        if (unsettled)
            page_add(page, BLOCK_ITEM, TONE_WARNING,
                     "%s%s: %s inputs were not judged, as their exact value stayed unsettled: %s",
                     prefix, label, number_grouped(count_at(unsettled, "count")).text,
                     text_at(unsettled, "where"));
    }
}

void add_broken_bounds(Page *page, const SubjectView *view, const char *prefix) {
    for (guint r = 0; r < view->shown->len; r++) {
        const json_t *result = view->shown->pdata[r];
        const json_t *documented = member_at(result, "documented");
        const json_t *broken = member_at(documented, "broken");
        if (!broken)
            continue;
        g_autofree char *label = build_label(view, result);
        g_autofree char *witness = witness_in_words(result, broken);
        page_add(page, BLOCK_ITEM, TONE_WARNING, "%s%s breaks %s (%s) at %s inputs", prefix, label,
                 bound_title(result), text_at(documented, "bound"),
                 number_grouped(count_at(broken, "count")).text);
        page_add(page, BLOCK_DETAIL, TONE_PLAIN, "worst: %s", witness);
    }
}

const json_t *timed_result(const SubjectView *view) {
    for (guint r = 0; r < view->shown->len; r++)
        if (member_at(view->shown->pdata[r], "throughput"))
            return view->shown->pdata[r];
    return NULL;
}

void add_throughput_source(Page *page, const json_t *result) {
    const json_t *throughput = member_at(result, "throughput");
    if (text_is(throughput, "source", "recorded"))
        page_add(page, BLOCK_LINE, TONE_FAINT,
                 "Throughput was not measured here: it is recorded, on an %s, over typical inputs.",
                 text_at(throughput, "device"));
}

void audit_page(Page *page, const json_t *document) {
    g_autoptr(GArray) views = subject_views(document);
    if (views->len > MOST_IN_DETAIL) {
        page_add(page, BLOCK_TITLE, TONE_PLAIN, "%u functions", views->len);
        add_environment(page, document);
        add_overview(page, views);
        add_limits(page, document);
        return;
    }
    for (guint v = 0; v < views->len; v++) {
        const SubjectView *view = &g_array_index(views, SubjectView, v);
        g_autofree char *ranges = ranges_in_words(view->first);
        page_add(page, BLOCK_TITLE, TONE_PLAIN, "%s (%s): %s", subject_label(view->first),
                 text_at(view->first, "type"), ranges);
        if (v == 0)
            add_environment(page, document);
        add_subject_detail(page, view);
    }
    add_limits(page, document);
}
