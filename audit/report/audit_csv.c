// An audit as one row for each result, with full figures. An empty cell was not measured.
#include "core/criteria.h"
#include "core/integer_judge.h"
#include "report/phrases.h"
#include "report/report.h"
#include "result/caveats.h"
#include "result/compare.h"

typedef struct {
    const char *name;
    const char *path[4]; // keys from the result down
} Column;

static const Column columns[] = {
    {"subject", {"subject"}},
    {"type", {"type"}},
    {"variant", {"variant"}},
    {"compiler", {"compiler"}},
    {"reference", {"reference"}},
    {"inputs", {"inputs"}},
    {"domain_size", {"domain_size"}},
    {"exhaustive", {"exhaustive"}},
    {"unsettled", {"unsettled"}},
    {"digest", {"digest"}},
    {"max_ulp", {"max_ulp", "error"}},
    {"max_ulp_at", {"max_ulp", "at"}},
    {"max_abs", {"max_abs", "error"}},
    {"max_rel", {"max_rel", "error"}},
    {"documented_bound", {"documented", "bound"}},
    {"documented_kept", {"documented", "kept"}},
    {"sweep_seconds", {"sweep_seconds"}},
    {"compute", {"throughput", "compute"}},
    {"compute_spread", {"throughput", "spread", "compute"}},
    {"memory", {"throughput", "memory"}},
    {"memory_spread", {"throughput", "spread", "memory"}},
    {"throughput_source", {"throughput", "source"}},
    {"caveat", {"caveat"}},
    {"verdict", {"gate", "verdict"}},
    {"over_limit", {"gate", "broken", "count"}},
    {"label", {"label"}},
};

static void append_plain(GString *text, const json_t *value) {
    if (json_is_string(value))
        g_string_append(text, json_string_value(value));
    else if (json_is_boolean(value))
        g_string_append(text, json_is_true(value) ? "true" : "false");
    else if (json_is_integer(value))
        g_string_append_printf(text, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        g_string_append_printf(text, "%.9g", json_real_value(value));
    for (size_t i = 0; i < json_array_size(value); i++) {
        g_string_append(text, i ? " " : "");
        append_plain(text, json_array_get(value, i));
    }
}

static void add_value(Grid *grid, const json_t *value) {
    GString *text = g_string_new(NULL);
    append_plain(text, value);
    grid_add_taken(grid, g_string_free(text, FALSE));
}

static void add_count(Grid *grid, const json_t *result, Mark kind) {
    bool is_judged = member_at(result, "findings") && count_at(result, "unsettled") == 0;
    g_autoptr(json_t) zero = is_judged ? json_integer(0) : NULL;
    const json_t *finding = find_finding(result, "findings", kind_name(kind));
    add_value(grid, finding ? member_at(finding, "count") : zero);
}

void audit_csv(Page *page, const json_t *document) {
    g_autofree char *alignments = g_strnfill(G_N_ELEMENTS(columns) + NAMED_KIND_COUNT + 4, 'l');
    Grid grid = grid_new(alignments);
    for (size_t c = 0; c < G_N_ELEMENTS(columns); c++)
        grid_add(&grid, "%s", columns[c].name);
    for (int kind = 0; kind < KIND_COUNT; kind++)
        grid_add(&grid, "%s", kind_name((Mark)kind));
    grid_add_each(&grid, (const char *[]){"ranges", "backend", kind_name(KIND_INTEGER_CHANGE),
                                          "reason", "caveats", NULL});

    JSON_FOR_EACH (result, document, "results") {
        for (size_t c = 0; c < G_N_ELEMENTS(columns); c++) {
            const json_t *value = result;
            for (const char *const *key = columns[c].path; *key; key++)
                value = member_at(value, *key);
            // The counts of findings say more than a figure that leaves those inputs out.
            const char *key = columns[c].path[0];
            bool flatters = (g_str_equal(key, "max_ulp") || g_str_equal(key, "max_rel")) &&
                            maximum_flatters(document, result, key);
            add_value(&grid, flatters ? NULL : value);
        }
        for (int kind = 0; kind < KIND_COUNT; kind++)
            add_count(&grid, result, (Mark)kind);
        grid_add_taken(&grid, ranges_in_words(result));
        add_value(&grid, member_at(member_at(document, "environment"), "backend"));
        add_count(&grid, result, KIND_INTEGER_CHANGE);
        add_value(&grid, member_at(member_at(result, "gate"), "reason"));
        grid_add_taken(&grid, caveats_in_words(document, result));
    }
    page_add_grid(page, &grid);
}
