// The pages of `doctor` and `list`: what this machine can do, and the catalogue of functions.
#include "report/report.h"

void doctor_page(Page *page, const Document *document) {
    const char **faults = NULL;
    const char **lacks = NULL;
    FOR_EACH (check, document->checks)
        if (text_equal(check->state, "fault") || text_equal(check->state, "differs"))
            APPEND(faults, check->name);
        else if (text_equal(check->state, "missing"))
            APPEND(lacks, check->name);
    page_add(page, BLOCK_ANSWER, faults ? TONE_BAD : TONE_GOOD, "%s%s%s%s.",
             faults ? "Something is wrong with: " : "No check found a fault",
             text_join(", ", faults), lacks ? ". Missing: " : "", text_join(", ", lacks));
    page_add(page, BLOCK_TITLE, TONE_PLAIN, "What this machine can do");
    FOR_EACH (check, document->checks) {
        Tone tone = text_equal(check->state, "ok")      ? TONE_GOOD
                    : text_equal(check->state, "fault") ? TONE_BAD
                                                        : TONE_WARNING;
        page_add(page, BLOCK_ITEM, tone, "%s: %s", check->name, check->state);
        page_add(page, BLOCK_DETAIL, TONE_PLAIN, "%s", check->detail);
    }
}

void list_page(Page *page, const Document *document) {
    Table table = TABLE("lllll", "name", "type", "computes", "NVIDIA's bound", "under the flag");
    FOR_EACH (function, document->functions) {
        const char *fast = function->documented_fast ? function->documented_fast : "none";
        const char *precise = function->documented ? function->documented : "none";
        TABLE_ADD(&table, function->name, function->type, function->expression, precise,
                  text_equal(precise, fast) ? "" : fast);
    }
    page_add_table(page, &table);
}
