// A texture's audit, or a conformance run.
#include "report/texture_page.h"

#include "gate/verdict.h"
#include "report/gate_page.h"
#include "report/report.h"
#include "saved/saved.h"
#include "saved/schemas.h"

// Bridges, while this page reads JSON.
static void *typed(const Schema *schema, const json_t *json) {
    void *record = record_copy(NULL, schema->size);
    fields_read(schema, json, record, "", NULL);
    return record;
}
#define RESULT(json) ((Result *)typed(SCHEMA_OF(Result)(), json))
#define DOCUMENT(json) document_of_json((json_t *)(json), NULL)
#define witness_in_words(r, w)                                                                     \
    g_strdup(witness_in_words(RESULT(r), typed(SCHEMA_OF(WitnessText)(), w)))

static void add_checks(Page *page, const json_t *document) {
    Grid grid = grid_new("llrrl");
    grid_add_each(&grid, (const char *[]){"check", "result", "cases", "failures", "claim", NULL});
    JSON_FOR_EACH (check, document, "checks") {
        const char *verdict = flag_at(check, "passed") ? "passed" : "FAILED";
        grid_add_each(&grid,
                      (const char *[]){text_at(check, "name"),
                                       member_at(check, "skipped") ? "not run" : verdict, NULL});
        bool plain = page->style == &csv_style;
        for (const char *const *key = (const char *[]){"cases", "failures", NULL}; *key; key++)
            grid_add(&grid, "%s",
                     (plain ? number_decimal(TYPE_U64, count_at(check, *key))
                            : number_grouped(count_at(check, *key)))
                         .text);
        grid_add(&grid, "%s", text_at(check, "claim"));
    }
    page_add_grid(page, &grid);
}

static void conformance_page(Page *page, const json_t *document) {
    page_add(page, BLOCK_TITLE, TONE_PLAIN, "Texture conformance");
    add_environment(page, DOCUMENT(document)->audit->environment);
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Checks");
    add_checks(page, document);
    JSON_FOR_EACH (check, document, "checks") {
        if (member_at(check, "skipped"))
            page_add(page, BLOCK_ITEM, TONE_FAINT, "%s: %s", text_at(check, "name"),
                     text_at(check, "skipped"));
        if (member_at(check, "first_failure"))
            page_add(page, BLOCK_ITEM, TONE_BAD, "%s: %s", text_at(check, "name"),
                     text_at(check, "first_failure"));
    }
    if (verdict_status(document) == STATUS_OK)
        page_add(page, BLOCK_LINE, TONE_GOOD, "The texture unit and its driver conform.");
    else
        page_add(page, BLOCK_LINE, TONE_BAD, "The texture unit or its driver is faulty.");
}

static void add_refusal(Page *page, const json_t *document) {
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Invalid descriptor");
    page_add(page, BLOCK_ITEM, TONE_BAD, "cudaCreateTextureObject gives %s",
             text_at(document, "error"));
    page_add(page, BLOCK_DETAIL, TONE_PLAIN, "%s", text_at(document, "cause"));
    page_add(page, BLOCK_DETAIL, TONE_PLAIN, "%s", text_at(document, "remedy"));
}

static void add_warnings(Page *page, const json_t *document) {
    JSON_FOR_EACH (warning, document, "warnings") {
        if (warning_index == 0)
            page_add(page, BLOCK_HEADING, TONE_PLAIN, "Warnings");
        if (json_is_string(warning))
            page_add(page, BLOCK_ITEM, TONE_WARNING, "%s", json_string_value(warning));
    }
}

static char *list_in_words(Type type, const json_t *values) {
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(values); i++)
        g_string_append_printf(
            text, "%s%s", i ? ", " : "",
            number_decimal(type, number_of_value(type, json_array_get(values, i))).text);
    return g_string_free(text, FALSE);
}

static void add_points(Page *page, const json_t *document, const json_t *result) {
    Type type = signature_at(result).result == TYPE_F32 ? TYPE_F32 : TYPE_I32;
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Fetches");
    Grid grid = grid_new("llll");
    grid_add_each(&grid, (const char *[]){"at", "should be", "precise", "fast", NULL});
    JSON_FOR_EACH (point, document, "points") {
        // Only a float can say that a coordinate of NaN has no texel.
        bool is_void =
            g_strcmp0(json_string_value(json_array_get(member_at(point, "want"), 0)), "nan") == 0;
        grid_add_taken(&grid, list_in_words(TYPE_F32, member_at(point, "at")));
        grid_add_taken(&grid, list_in_words(is_void ? TYPE_F32 : type, member_at(point, "want")));
        grid_add_taken(&grid,
                       list_in_words(type, member_at(member_at(point, "values"), "precise")));
        grid_add_taken(&grid, list_in_words(type, member_at(member_at(point, "values"), "fast")));
    }
    page_add_grid(page, &grid);
}

static void add_witness(Page *page, const json_t *result, const json_t *witness) {
    g_autofree char *words = witness_in_words(result, witness);
    if (count_at(result, "channels") > 1)
        page_add(page, BLOCK_DETAIL, TONE_PLAIN, "%s, in channel %d", words,
                 (int)count_at(witness, "channel"));
    else
        page_add(page, BLOCK_DETAIL, TONE_PLAIN, "%s", words);
}

static void add_findings(Page *page, const json_t *document) {
    int shown = 0;
    JSON_FOR_EACH (result, document, "results")
        JSON_FOR_EACH (finding, result, "findings") {
            if (shown++ == 0)
                page_add(page, BLOCK_HEADING, TONE_PLAIN, "Findings");
            uint64_t count = count_at(finding, "count");
            page_add(page, BLOCK_ITEM, TONE_WARNING, "%s: %s at %s coordinate%s",
                     text_at(result, "variant"), text_at(finding, "kind"),
                     number_grouped(count).text, count == 1 ? "" : "s");
            add_witness(page, result, finding);
        }
}

static void add_accuracy(Page *page, const json_t *document) {
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Largest errors");
    Grid grid = grid_new("lrrrl");
    grid_add_each(&grid, (const char *[]){"build", "absolute", "relative", "ULP",
                                          "largest absolute error", NULL});
    JSON_FOR_EACH (result, document, "results") {
        const json_t *worst = member_at(result, "max_abs");
        bool integers = signature_at(result).result != TYPE_F32;
        grid_add_each(&grid, (const char *[]){
                                 text_at(result, "variant"),
                                 maximum_in_words(RESULT(result), METRIC_ABS).text,
                                 maximum_in_words(RESULT(result), METRIC_REL).text,
                                 integers ? "-" : maximum_in_words(RESULT(result), METRIC_ULP).text,
                                 NULL});
        grid_add_taken(&grid, figure_at(worst, "error") > 0 ? witness_in_words(result, worst)
                                                            : g_strdup("-"));
    }
    page_add_grid(page, &grid);
}

static void add_coverage(Page *page, const json_t *result) {
    const char *ranges = ranges_in_words(RESULT(result));
    page_add(page, BLOCK_LINE, TONE_FAINT,
             "%s of %s coordinates, sampled (seed %s), half of them on the hardware's ties: %s",
             number_grouped(count_at(result, "inputs")).text,
             number_rounded(g_ascii_strtod(text_at(result, "domain_size"), NULL), 2).text,
             text_at(member_at(result, "sample"), "seed"), ranges);
}

static void add_growth(Page *page, const json_t *document) {
    page_add(page, BLOCK_HEADING, TONE_PLAIN,
             "Largest error by width, between texels of 0 and 1 (sampled)");
    Grid grid = grid_new("rrrr");
    grid_add_each(&grid, (const char *[]){"width", "precise", "fast",
                                          "rounding the coordinate to float", NULL});
    JSON_FOR_EACH (row, document, "growth") {
        const json_t *errors = member_at(row, "max_abs");
        grid_add_each(&grid, (const char *[]){
                                 number_grouped(count_at(row, "width")).text,
                                 error_in_words(figure_at(errors, "precise")).text,
                                 error_in_words(figure_at(errors, "fast")).text,
                                 error_in_words(figure_at(row, "coordinate_rounding")).text, NULL});
    }
    page_add_grid(page, &grid);
}

static void add_throughput(Page *page, const json_t *document, const json_t *first) {
    if (!first) {
        page_add(page, BLOCK_LINE, TONE_FAINT, "Throughput was not measured%s.",
                 member_at(document, "model") ? ": that needs a GPU" : "");
        return;
    }
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Fetches a second");
    Grid grid = grid_new("lrlrl");
    grid_add_each(&grid,
                  (const char *[]){"build", "from cache", "gain", "through memory", "gain", NULL});
    JSON_FOR_EACH (result, document, "results") {
        const json_t *throughput = member_at(result, "throughput");
        grid_add_each(&grid,
                      (const char *[]){text_at(result, "variant"),
                                       rate_in_words(figure_at(throughput, "compute")).text,
                                       speedup_in_words(RESULT(result), TIMING_COMPUTE).text,
                                       rate_in_words(figure_at(throughput, "memory")).text,
                                       speedup_in_words(RESULT(result), TIMING_MEMORY).text, NULL});
    }
    page_add_grid(page, &grid);
    if (text_is(first, "source", "recorded"))
        page_add(page, BLOCK_LINE, TONE_FAINT,
                 "Throughput was not measured here: it is recorded, on an %s, at a size of %s.",
                 text_at(first, "device"), text_at(first, "size"));
}

static void descriptor_page(Page *page, const json_t *document) {
    const json_t *descriptor = member_at(document, "descriptor");
    const json_t *result = first_result(document);
    page_add(page, BLOCK_TITLE, TONE_PLAIN, "%s texture, %s, %s memory: %s read, %s filter, %s%s",
             text_at(descriptor, "texel"), text_at(descriptor, "size"),
             text_at(descriptor, "memory"), text_at(descriptor, "read"),
             text_at(descriptor, "filter"), text_at(descriptor, "address"),
             flag_at(descriptor, "normalized_coords") ? ", normalized coordinates" : "");
    add_environment(page, DOCUMENT(document)->audit->environment);
    if (member_at(document, "error")) {
        add_refusal(page, document);
        return;
    }
    if (member_at(document, "model"))
        page_add(page, BLOCK_LINE, TONE_FAINT, "%s", text_at(document, "model"));
    page_add(page, BLOCK_LINE, TONE_GOOD, "The descriptor is valid. Fetch it with %s.",
             text_at(descriptor, "fetch"));
    page_add(page, BLOCK_LINE, TONE_FAINT,
             "fast is the texture unit; precise is float arithmetic, by mathaudit/tex.cuh.");
    add_warnings(page, document);
    add_findings(page, document);
    if (member_at(result, "sample")) {
        add_accuracy(page, document);
        add_coverage(page, result);
        add_growth(page, document);
        add_throughput(page, document, member_at(result, "throughput"));
    } else {
        add_points(page, document, result);
    }
    add_limits(page, DOCUMENT(document));
}

char *texture_verdict_in_words(const json_t *document) {
    JSON_FOR_EACH (check, document, "checks")
        if (member_at(check, "first_failure"))
            return g_strdup_printf("%s: %s", text_at(check, "name"),
                                   text_at(check, "first_failure"));
    if (member_at(document, "checks"))
        return g_strdup("the texture unit and its driver conform");
    if (member_at(document, "error"))
        return g_strdup_printf("%s. %s", text_at(document, "error"), text_at(document, "cause"));
    if (member_at(first_result(document), "gate"))
        return g_strdup(audit_verdict_in_words(DOCUMENT(document)));
    return g_strdup("the descriptor is valid; no limit binds its accuracy");
}

void texture_page(Page *page, const json_t *document) {
    if (member_at(document, "checks"))
        conformance_page(page, document);
    else
        descriptor_page(page, document);
}

static const char *item_at(const json_t *object, const char *key, size_t index) {
    const char *text = json_string_value(json_array_get(member_at(object, key), index));
    return text ? text : "";
}

static void points_csv(Page *page, const json_t *document) {
    Grid grid = grid_new("llllll");
    grid_add_each(&grid, (const char *[]){"u", "v", "channel", "want", "precise", "fast", NULL});
    JSON_FOR_EACH (point, document, "points")
        for (size_t c = 0; c < json_array_size(member_at(point, "want")); c++) {
            const json_t *values = member_at(point, "values");
            grid_add_each(&grid,
                          (const char *[]){item_at(point, "at", 0), item_at(point, "at", 1),
                                           number_decimal(TYPE_U64, c).text,
                                           item_at(point, "want", c), item_at(values, "precise", c),
                                           item_at(values, "fast", c), NULL});
        }
    page_add_grid(page, &grid);
}

static void refusal_csv(Page *page, const json_t *document) {
    Grid grid = grid_new("lll");
    grid_add_each(&grid,
                  (const char *[]){"error", "cause", "remedy", text_at(document, "error"),
                                   text_at(document, "cause"), text_at(document, "remedy"), NULL});
    page_add_grid(page, &grid);
}

void texture_csv(Page *page, const json_t *document) {
    if (member_at(document, "checks"))
        add_checks(page, document);
    else if (member_at(document, "error"))
        refusal_csv(page, document);
    else if (json_array_size(member_at(document, "points")) > 0)
        points_csv(page, document);
    else
        audit_csv(page, DOCUMENT(document));
}
