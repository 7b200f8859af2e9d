// A scan as a page, and the help pages of its rules.
#include "report/report.h"
#include "report/scan_phrases.h"

static void add_site(Page *page, const json_t *site) {
    g_autofree char *place = scan_place(site);
    page_add(page, BLOCK_ITEM, scan_tone(site), "%s: %s: %s (%s)", place, text_at(site, "severity"),
             text_at(site, "message"), text_at(site, "rule"));
    if (member_at(site, "source")) {
        g_autofree char *source = g_strstrip(g_strdup(text_at(site, "source")));
        page_add(page, BLOCK_COMMAND, TONE_PLAIN, "%s", source);
    }
    if (member_at(site, "inlined_at")) {
        g_autofree char *caller = scan_place(member_at(site, "inlined_at"));
        page_add(page, BLOCK_DETAIL, TONE_PLAIN, "Inlined at %s.", caller);
    }
    if (member_at(site, "arch"))
        page_add(page, BLOCK_DETAIL, TONE_PLAIN, "In the code for %s.", text_at(site, "arch"));
    if (flag_at(site, "in_effect"))
        page_add(page, BLOCK_DETAIL, TONE_PLAIN, "In effect in the present build.");
    page_add(page, BLOCK_DETAIL, TONE_PLAIN,
             "Remedy: %s. Settle it with:", text_at(site, "remedy"));
    page_add(page, BLOCK_COMMAND, TONE_PLAIN, "%s", text_at(site, "command"));
    if (member_at(site, "function_command"))
        page_add(page, BLOCK_COMMAND, TONE_PLAIN, "%s", text_at(site, "function_command"));
}

static void add_flushing(Page *page, const json_t *document) {
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Flush-to-zero");
    JSON_FOR_EACH (file, document, "flush_to_zero") {
        g_autofree char *flushing = scan_flushing(file);
        page_add(page, BLOCK_ITEM, TONE_PLAIN, "%s: %s", text_at(file, "file"), flushing);
    }
}

static void add_units(Page *page, const json_t *document) {
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Units");
    Grid grid = grid_new("llll");
    grid_add_each(&grid, (const char *[]){"file", "built now with", "targets", "status", NULL});
    JSON_FOR_EACH (unit, document, "units") {
        grid_add(&grid, "%s", text_at(unit, "file"));
        grid_add_taken(&grid, scan_unit_flags(unit));
        grid_add_taken(&grid, scan_unit_coverage(unit));
        grid_add(&grid, "%s", text_at(unit, "status"));
    }
    page_add_grid(page, &grid);
    JSON_FOR_EACH (unit, document, "units") {
        if (!member_at(unit, "error"))
            continue;
        page_add(page, BLOCK_HEADING, TONE_BAD, "Not scanned: %s", text_at(unit, "file"));
        page_add(page, BLOCK_COMMAND, TONE_PLAIN, "%s", text_at(unit, "error"));
    }
}

void scan_page(Page *page, const json_t *document) {
    page_add(page, BLOCK_TITLE, TONE_PLAIN, "What --use_fast_math changes");
    scan_add_conclusion(page, document);
    if (json_array_size(member_at(document, "sites")))
        page_add(page, BLOCK_HEADING, TONE_PLAIN, "Sites");
    JSON_FOR_EACH (site, document, "sites")
        add_site(page, site);
    if (json_array_size(member_at(document, "flush_to_zero")))
        add_flushing(page, document);
    if (json_array_size(member_at(document, "unseen")))
        page_add(page, BLOCK_HEADING, TONE_PLAIN, "Unused functions");
    scan_add_unseen(page, document, BLOCK_ITEM);
    add_units(page, document);
}

// A help page is Markdown that also reads well as it is.
void rules_page(Page *page, const json_t *document) {
    if (member_at(document, "pages")) {
        JSON_FOR_EACH (help, document, "pages")
            g_string_append_printf(page->out, "%s%s", page->out->len ? "\n" : "",
                                   json_string_value(help));
        return;
    }
    Grid grid = grid_new("lll");
    grid_add_each(&grid, (const char *[]){"rule", "severity", "what it finds", NULL});
    JSON_FOR_EACH (rule, document, "rules")
        grid_add_each(&grid, (const char *[]){text_at(rule, "name"), text_at(rule, "severity"),
                                              text_at(rule, "summary"), NULL});
    page_add_grid(page, &grid);
}
