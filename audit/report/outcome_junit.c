// JUnit XML, in the form of Jenkins's junit-10.xsd, which GitLab and GitHub's actions also read.
#include "report/outcome.h"
#include "report/report.h"

// XML 1.0 has no way to write most control characters, nor U+FFFE and U+FFFF.
static const char *escaped(const char *text) {
    g_autoptr(GString) legal = g_string_new(NULL);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        bool is_illegal = (letter < ' ' && letter != '\n') || letter == 0xfffe || letter == 0xffff;
        g_string_append_unichar(legal, is_illegal ? ' ' : letter);
    }
    return text_take(g_markup_escape_text(legal->str, -1));
}

static double seconds_of(const Outcome *outcome) {
    return outcome->seconds > 0 && outcome->seconds < 1e9 ? outcome->seconds : 0;
}

static void append_case(GString *out, const char *suite, const Outcome *outcome) {
    const char *name = escaped(outcome->name);
    const char *message = escaped(outcome->message);
    const char *detail = escaped(outcome->detail);
    g_string_append_printf(out, "    <testcase classname=\"%s\" name=\"%s\" time=\"%.3f\">\n      ",
                           suite, name, seconds_of(outcome));
    if (outcome->kind == OUTCOME_PASSED)
        g_string_append_printf(out, "<system-out>%s\n%s</system-out>", message, detail);
    else if (outcome->kind == OUTCOME_FAILED)
        g_string_append_printf(out, "<failure type=\"limit\" message=\"%s\">%s</failure>", message,
                               detail);
    else if (outcome->kind < OUTCOME_SKIPPED)
        g_string_append_printf(out, "<error type=\"%s\" message=\"%s\">%s</error>",
                               outcome->kind == OUTCOME_INVALID ? "input" : "unmeasured", message,
                               detail);
    else
        g_string_append_printf(out, "<skipped message=\"%s\">%s</skipped>", message, detail);
    if (outcome->caveats)
        g_string_append_printf(out, "\n      <system-err>Caveat: %s</system-err>",
                               escaped(outcome->caveats));
    g_string_append(out, "\n    </testcase>\n");
}

void outcome_junit(Page *page, const Document *document) {
    Outcome **outcomes = outcomes_of(document);
    const char *suite = document->check ? escaped(document->check->file) : "mathaudit";
    g_autoptr(GString) cases = g_string_new(NULL);
    int counts[OUTCOME_FINDING + 1] = {0};
    double seconds = 0;
    FOR_EACH (outcome, outcomes) {
        counts[outcome->kind]++;
        seconds += seconds_of(outcome);
        append_case(cases, suite, outcome);
    }
    const char *totals = text_format("tests=\"%zu\" failures=\"%d\" errors=\"%d\" time=\"%.3f\"",
                                     list_length(outcomes), counts[OUTCOME_FAILED],
                                     counts[OUTCOME_INVALID] + counts[OUTCOME_UNMEASURED], seconds);
    g_string_append_printf(page->out,
                           "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                           "<testsuites name=\"mathaudit\" %s>\n"
                           "  <testsuite name=\"%s\" %s skipped=\"%d\">\n%s  </testsuite>\n"
                           "</testsuites>\n",
                           totals, suite, totals, counts[OUTCOME_SKIPPED] + counts[OUTCOME_FINDING],
                           cases->str);
}
