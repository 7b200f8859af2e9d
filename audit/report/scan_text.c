// A scan in the form of a compiler's diagnostics, which editors can follow.
#include "report/report.h"
#include "report/scan_phrases.h"

static void add_site(Page *page, const ScanSite *site) {
    enum { MAX_COLUMNS = 240 };
    page_add(page, BLOCK_LINE, scan_tone(site), "%s:%d: %s: %s [%s]", site->place.file,
             site->place.line, severity_names[site->severity], scan_message(site), site->rule);
    if (!page->shows_details && !scan_site_stands_out(site))
        return;
    if (site->source) {
        glong length = g_utf8_strlen(site->source, -1);
        g_autofree char *shown = g_utf8_substring(site->source, 0, MIN(length, MAX_COLUMNS));
        page_add(page, BLOCK_LINE, TONE_PLAIN, "%5d | %s%s", site->place.line, shown,
                 length > MAX_COLUMNS ? " ..." : "");
    }
    if (site->inlined_at)
        page_add(page, BLOCK_DETAIL, TONE_FAINT, "= inlined at %s:%d", site->inlined_at->file,
                 site->inlined_at->line);
    if (site->arch)
        page_add(page, BLOCK_DETAIL, TONE_FAINT, "= in the code for %s", site->arch);
    if (site->in_effect)
        page_add(page, BLOCK_DETAIL, TONE_FAINT, "= your present flags already cause this");
    page_add(page, BLOCK_DETAIL, TONE_FAINT, "= remedy: %s", site->remedy);
    page_add(page, BLOCK_DETAIL, TONE_FAINT, "= see it: %s", site->command);
    if (site->function_command)
        page_add(page, BLOCK_DETAIL, TONE_FAINT, "=     or: %s", site->function_command);
}

// Most projects build every unit alike, so units are listed under their setting.
static void add_settings(Page *page, const Scan *scan) {
    const char **settings = EMPTY_LIST;
    const char **distinct = NULL;
    FOR_EACH (unit, scan->units)
        list_add_once(&distinct, APPEND(settings, text_format("%s; %s", scan_unit_flags(unit),
                                                              scan_unit_coverage(unit))));
    FOR_EACH (setting, distinct) {
        page_add(page, BLOCK_LINE, TONE_PLAIN, "Built now with %s:", setting);
        FOR_EACH (unit, scan->units)
            if (text_equal(settings[unit_index], setting))
                page_add(page, BLOCK_ITEM, TONE_PLAIN, "%s", unit->file);
    }
}

static void add_unscanned(Page *page, const UnitOutcome *unit) {
    if (unit->error) {
        page_add(page, BLOCK_LINE, TONE_BAD, "%s: not scanned:", unit->file);
        g_auto(GStrv) lines = g_strsplit(unit->error, "\n", -1);
        for (char **line = lines; *line; line++)
            page_add(page, BLOCK_ITEM, TONE_PLAIN, "%s", *line);
    } else if (unit->status == UNIT_WITHOUT_DEVICE_CODE) {
        page_add(page, BLOCK_LINE, TONE_PLAIN,
                 "%s: no device code: templates and inline functions are seen only where a kernel "
                 "uses them",
                 unit->file);
    }
}

static void end_paragraph(Page *page) {
    if (page->out->len && !g_str_has_suffix(page->out->str, "\n\n"))
        g_string_append_c(page->out, '\n');
}

void scan_text(Page *page, const Document *document) {
    const Scan *scan = document->scan;
    scan_add_answer(page, scan);
    SiteGroup **groups = scan_groups(scan);
    FOR_EACH (group, groups) {
        page_add(page, BLOCK_HEADING, TONE_PLAIN, "%s:", group->title);
        FOR_EACH (site, group->sites)
            add_site(page, site);
    }
    end_paragraph(page);
    FOR_EACH (file, scan->flush_to_zero)
        page_add(page, BLOCK_LINE, TONE_PLAIN, "%s: flush-to-zero: %s", file->file,
                 scan_flushing(file));
    add_settings(page, scan);
    end_paragraph(page);
    FOR_EACH (unit, scan->units)
        add_unscanned(page, unit);
    scan_add_unseen(page, scan, BLOCK_LINE);
    end_paragraph(page);
    scan_add_conclusion(page, scan);
}
