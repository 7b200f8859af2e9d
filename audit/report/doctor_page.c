#include "report/report.h"

void doctor_page(Page *page, const json_t *document) {
    page_add(page, BLOCK_TITLE, TONE_PLAIN, "What this machine can do");
    JSON_FOR_EACH (check, document, "checks") {
        const char *state = text_at(check, "state");
        Tone tone = g_str_equal(state, "ok")      ? TONE_GOOD
                    : g_str_equal(state, "fault") ? TONE_BAD
                                                  : TONE_WARNING;
        page_add(page, BLOCK_ITEM, tone, "%s: %s", text_at(check, "name"), state);
        page_add(page, BLOCK_DETAIL, TONE_PLAIN, "%s", text_at(check, "detail"));
    }
}
