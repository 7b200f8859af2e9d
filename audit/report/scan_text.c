// A scan in the form of a compiler's diagnostics, which editors can follow.
#include "report/report.h"
#include "report/scan_phrases.h"

static void add_source(Page *page, const json_t *site) {
    enum { MAX_COLUMNS = 240 };
    const char *source = text_at(site, "source");
    glong length = g_utf8_strlen(source, -1);
    g_autofree char *shown = g_utf8_substring(source, 0, MIN(length, MAX_COLUMNS));
    page_add(page, BLOCK_LINE, TONE_PLAIN, "%5d | %s%s", (int)count_at(site, "line"), shown,
             length > MAX_COLUMNS ? " ..." : "");
}

static void add_site(Page *page, const json_t *site) {
    g_autofree char *place = scan_place(site);
    page_add(page, BLOCK_LINE, scan_tone(site), "%s: %s: %s [%s]", place, text_at(site, "severity"),
             text_at(site, "message"), text_at(site, "rule"));
    if (member_at(site, "source"))
        add_source(page, site);
    if (member_at(site, "inlined_at")) {
        g_autofree char *caller = scan_place(member_at(site, "inlined_at"));
        page_add(page, BLOCK_DETAIL, TONE_FAINT, "= inlined at %s", caller);
    }
    if (member_at(site, "arch"))
        page_add(page, BLOCK_DETAIL, TONE_FAINT, "= in the code for %s", text_at(site, "arch"));
    if (flag_at(site, "in_effect"))
        page_add(page, BLOCK_DETAIL, TONE_FAINT, "= in effect in the present build");
    page_add(page, BLOCK_DETAIL, TONE_FAINT, "= remedy: %s", text_at(site, "remedy"));
    page_add(page, BLOCK_DETAIL, TONE_FAINT, "= settle: %s", text_at(site, "command"));
    if (member_at(site, "function_command"))
        page_add(page, BLOCK_DETAIL, TONE_FAINT, "=     or: %s", text_at(site, "function_command"));
}

static char *setting_of(const json_t *unit) {
    g_autofree char *flags = scan_unit_flags(unit);
    g_autofree char *coverage = scan_unit_coverage(unit);
    return g_strdup_printf("%s; %s", flags, coverage);
}

// Most projects build every unit alike, so units are listed under their setting.
static void add_settings(Page *page, const json_t *document) {
    g_autoptr(json_t) groups = json_object();
    JSON_FOR_EACH (unit, document, "units") {
        g_autofree char *setting = setting_of(unit);
        json_t *group = member_at(groups, setting);
        json_array_append(group ? group : put_array(groups, setting), unit);
    }
    for (void *group = json_object_iter(groups); group;
         group = json_object_iter_next(groups, group)) {
        const char *setting = json_object_iter_key(group);
        page_add(page, BLOCK_LINE, TONE_PLAIN, "Built now with %s:", setting);
        JSON_FOR_EACH (unit, groups, setting)
            page_add(page, BLOCK_ITEM, TONE_PLAIN, "%s", text_at(unit, "file"));
    }
}

static void add_unseen(Page *page, const json_t *unit) {
    if (member_at(unit, "error")) {
        page_add(page, BLOCK_LINE, TONE_BAD, "%s: not scanned:", text_at(unit, "file"));
        g_auto(GStrv) lines = g_strsplit(text_at(unit, "error"), "\n", -1);
        for (char **line = lines; *line; line++)
            page_add(page, BLOCK_ITEM, TONE_PLAIN, "%s", *line);
    } else if (scan_unit_is_empty(unit)) {
        page_add(page, BLOCK_LINE, TONE_PLAIN,
                 "%s: no device code: templates and inline functions are seen only where a kernel "
                 "uses them",
                 text_at(unit, "file"));
    }
}

static void end_paragraph(Page *page) {
    if (page->out->len && !g_str_has_suffix(page->out->str, "\n\n"))
        g_string_append_c(page->out, '\n');
}

void scan_text(Page *page, const json_t *document) {
    JSON_FOR_EACH (site, document, "sites")
        add_site(page, site);
    end_paragraph(page);
    JSON_FOR_EACH (file, document, "flush_to_zero") {
        g_autofree char *flushing = scan_flushing(file);
        page_add(page, BLOCK_LINE, TONE_PLAIN, "%s: flush-to-zero: %s", text_at(file, "file"),
                 flushing);
    }
    end_paragraph(page);
    add_settings(page, document);
    end_paragraph(page);
    JSON_FOR_EACH (unit, document, "units")
        add_unseen(page, unit);
    scan_add_unseen(page, document, BLOCK_LINE);
    end_paragraph(page);
    scan_add_conclusion(page, document);
}
