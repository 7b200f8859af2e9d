// The answer of `mathaudit tune`: what to build, what it gains, and how to keep it so.
#include "core/number.h"
#include "report/report.h"
#include "result/tune.h"

enum { MOST_LINES = 8 };

static bool is_noise(double speedup, double spread) {
    return fabs(speedup - 1) <= spread && !spread_is_too_wide(spread);
}

static const char *gain_of(double speedup, double spread) {
    if (isnan(speedup))
        return "an unknown speed";
    return text_format("%.2fx%s", speedup, is_noise(speedup, spread) ? ", within noise" : "");
}

static const char *answer_of(const TuneResult *result) {
    const char *gain = gain_of(result->speedup, result->speedup_spread);
    const char *full = gain_of(result->full_speedup, result->full_speedup_spread);
    g_auto(GStrv) between_removals =
        g_regex_split_simple("\\n-(?!-- .*\\n\\+\\+\\+ )", result->patch ?: "", G_REGEX_RAW, 0);
    size_t lines = MAX(g_strv_length(between_removals), 1) - 1;
    if (!result->advice)
        return text_format("No answer: %s.", result->reason);
    if (!result->passes)
        return text_format("Not fast enough: %s. The best gives %s.", result->reason, gain);
    if (result->advice == TUNED_LEAVE_OFF && result->interrupted)
        return "Interrupted before anything faster than the precise build had passed.";
    if (result->advice == TUNED_LEAVE_OFF)
        return result->flag_passes || result->full_speedup < WORTHWHILE_GAIN ||
                       is_noise(result->full_speedup, result->full_speedup_spread)
                   ? text_format("Leave it off: --use_fast_math gains next to nothing here (%s)%s.",
                                 full, result->flag_passes ? "" : ", and fails")
                   : text_format("Leave it off: --use_fast_math fails, at %s, and no mix that "
                                 "passes gains enough.",
                                 full);
    if (result->advice == TUNED_FLAG)
        return text_format(
            "Turn it on: --use_fast_math passes as it is, and the kernels run %s as fast.", gain);
    return text_format(
        "With %s, the program passes and its kernels run %s as fast. The plain flag %s, at %s.",
        lines ? text_format("%zu line%s changed", lines, lines > 1 ? "s" : "")
              : "these flags alone",
        gain, result->flag_passes ? "passes" : "fails", full);
}

// Text to copy starts in the first column, as patch wants it.
static void add_text(Page *page, const char *heading, const char *text) {
    if (!text || !*text)
        return;
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "%s", heading);
    g_autoptr(GString) shown = g_string_new(text);
    g_string_replace(shown, "\r\n", "\n", 0);
    page_add(page, BLOCK_COMMAND, TONE_PLAIN, "%.*s",
             (int)shown->len - (shown->str[shown->len - 1] == '\n'), shown->str);
}

static const char *short_value(const char *hex) {
    return text_keep(number_rounded(value_of(TYPE_F32, value_from_text(TYPE_F32, hex)), 3).text);
}

static const char *trap_in_words(const RangeTrap *trap) {
    const char **at = NULL;
    FOR_EACH (value, trap->at)
        APPEND(at, short_value(value));
    return text_format(
        "(%s) %s", text_join(", ", at),
        text_equal(trap->kind, "error")
            ? "is too inexact"
            : text_format("gives %s, not %s", short_value(trap->got), short_value(trap->want)));
}

// Nearly every range that holds 0 has such a flushed result.
static bool is_tiny(const RangeTrap *trap) {
    return g_ascii_strtod(trap->got, NULL) == 0 && fabs(g_ascii_strtod(trap->want, NULL)) < 1e-30;
}

static void add_ranges(Page *page, const TuneResult *result) {
    size_t count = list_length(result->ranges);
    if (!count)
        return;
    page_add(page, BLOCK_HEADING, TONE_PLAIN,
             "Still approximate: errors over the range of operands that each met (sampled)");
    Table table = TABLE("lllrrl", "line", "operation", "operands", "max ULP", "max abs",
                        "outside it, first fails near");
    FOR_EACH (line, result->ranges) {
        const char **met = NULL;
        FOR_EACH (range, line->met)
            APPEND(met, text_equal(range->ends[0], range->ends[1])
                            ? short_value(range->ends[0])
                            : text_format("%s to %s", short_value(range->ends[0]),
                                          short_value(range->ends[1])));
        if (line_index < MOST_LINES || page->shows_details)
            TABLE_ADD(&table, text_format("%s:%d", line->file, line->line), line->operation,
                      text_join("; ", met), text_keep(number_rounded(line->max_ulp, 2).text),
                      text_keep(number_rounded(line->max_abs, 2).text),
                      line->trap ? trap_in_words(line->trap) : "none found");
    }
    page_add_table(page, &table);
    if (count > MOST_LINES && !page->shows_details)
        page_add(page, BLOCK_ITEM, TONE_FAINT, "and %zu more: see --details", count - MOST_LINES);
    bool has_folded = false;
    FOR_EACH (line, result->ranges) {
        if (line->inside && is_tiny(line->inside) && !page->shows_details) {
            has_folded = true;
            continue;
        }
        if (line->inside)
            page_add(page, BLOCK_ITEM, TONE_WARNING, "%s:%d can fail within its range: %s%s.",
                     line->file, line->line, line->operation, trap_in_words(line->inside));
        if (line->inside || page->shows_details)
            page_add(page, BLOCK_COMMAND, TONE_PLAIN, "%s", line->command);
    }
    if (has_folded)
        page_add(page, BLOCK_ITEM, TONE_FAINT,
                 "Within these ranges, some results under 1e-30 become zero: see --details.");
}

void tune_page(Page *page, const Document *document) {
    const TuneResult *result = document->tune;
    page_add(page, BLOCK_ANSWER,
             !result->passes       ? TONE_BAD
             : result->interrupted ? TONE_WARNING
                                   : TONE_GOOD,
             "%s", answer_of(result));
    if (!result->advice)
        return;
    if (result->interrupted && result->advice != TUNED_LEAVE_OFF)
        page_add(page, BLOCK_LINE, TONE_WARNING,
                 "Interrupted: this is the best mix so far, and not all its ranges were swept.");
    double spread = fmax(result->speedup_spread, result->full_speedup_spread);
    if (result->speedup_source)
        page_add(page, BLOCK_LINE, TONE_FAINT, "Speeds are %s%s. Trial builds: %s.",
                 result->speedup_source,
                 text_equal(result->speedup_source, "estimated")
                     ? ", for a fully loaded H100"
                     : text_format(" on %s%s", result->environment->device,
                                   isnan(spread) ? ""
                                   : spread_is_too_wide(spread)
                                       ? ", but too uneven to rely on"
                                       : text_format(", to +/-%.1f%%", 100 * spread)),
                 number_grouped(result->trial_builds).text);
    FOR_EACH (note, result->environment->notes)
        page_add(page, BLOCK_LINE, TONE_WARNING, "Note: %s.", note);
    add_text(page,
             result->applied   ? "Patch, which has been applied"
             : !result->passes ? "Patch of the best mix, which is neither applied nor saved"
                               : "Patch: make it with --apply, or save it with --patch FILE",
             result->patch);
    if (result->advice != TUNED_LEAVE_OFF) {
        page_add(page, BLOCK_HEADING, TONE_PLAIN, "Flags, which you have to set");
        FOR_EACH (unit, result->flags)
            page_add(page, BLOCK_ITEM, TONE_PLAIN, "%s: %s", unit->name,
                     *unit->text ? unit->text : "none");
    }
    add_text(page, "With CMake, at the end of this folder's CMakeLists.txt", result->cmake);
    add_ranges(page, result);
    if (list_length(result->left_alone))
        page_add(page, BLOCK_HEADING, TONE_PLAIN, "Not rewritten");
    FOR_EACH (site, result->left_alone)
        page_add(page, BLOCK_ITEM, TONE_WARNING, "%s:%d, %s: %s", site->file, site->line,
                 site->operation, site->text);
    if (result->advice != TUNED_LEAVE_OFF) {
        add_text(page,
                 *result->patch && !result->applied ? "To keep it so, apply the patch and run"
                                                    : "To keep it so, run",
                 text_join("\n", result->gate_commands));
        add_text(page, "Or put this gate in mathaudit.ini", result->gate);
    }
    if (list_length(result->notes) + list_length(result->caveats))
        page_add(page, BLOCK_HEADING, TONE_PLAIN, "Notes");
    FOR_EACH (note, result->notes)
        page_add(page, BLOCK_ITEM, TONE_PLAIN, "%s", note);
    FOR_EACH (caveat, result->caveats)
        page_add(page, BLOCK_ITEM, TONE_WARNING, "A GPU's bits may differ: %s", caveat);
}
