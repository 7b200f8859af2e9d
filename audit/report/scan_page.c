// A scan as a page, and the help pages of its rules.
#include "report/report.h"
#include "report/scan_phrases.h"

static void add_site(Page *page, const ScanSite *site) {
    page_add(page, BLOCK_ITEM, scan_tone(site), "%s:%d: %s: %s (%s)", site->place.file,
             site->place.line, severity_names[site->severity], scan_message(site), site->rule);
    if (site->source) {
        g_autofree char *source = g_strstrip(g_strdup(site->source));
        page_add(page, BLOCK_COMMAND, TONE_PLAIN, "%s", source);
    }
    if (site->inlined_at)
        page_add(page, BLOCK_DETAIL, TONE_PLAIN, "Inlined at %s:%d.", site->inlined_at->file,
                 site->inlined_at->line);
    if (site->arch)
        page_add(page, BLOCK_DETAIL, TONE_PLAIN, "In the code for %s.", site->arch);
    if (site->in_effect)
        page_add(page, BLOCK_DETAIL, TONE_PLAIN, "Your present flags already cause this.");
    page_add(page, BLOCK_DETAIL, TONE_PLAIN, "Remedy: %s. See the effect with:", site->remedy);
    page_add(page, BLOCK_COMMAND, TONE_PLAIN, "%s", site->command);
    if (site->function_command)
        page_add(page, BLOCK_COMMAND, TONE_PLAIN, "%s", site->function_command);
}

static void add_units(Page *page, const Scan *scan) {
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Units");
    Table table = TABLE("llll", "file", "built now with", "targets", "status");
    FOR_EACH (unit, scan->units)
        TABLE_ADD(&table, unit->file, scan_unit_flags(unit), scan_unit_coverage(unit),
                  unit_status_names[unit->status]);
    page_add_table(page, &table);
    FOR_EACH (unit, scan->units)
        if (unit->error) {
            page_add(page, BLOCK_HEADING, TONE_BAD, "Not scanned: %s", unit->file);
            page_add(page, BLOCK_COMMAND, TONE_PLAIN, "%s", unit->error);
        }
}

void scan_page(Page *page, const Document *document) {
    const Scan *scan = document->scan;
    scan_add_answer(page, scan);
    scan_add_conclusion(page, scan);
    page_add(page, BLOCK_TITLE, TONE_PLAIN, "What --use_fast_math changes");
    SiteGroup **groups = scan_groups(scan);
    FOR_EACH (group, groups) {
        page_add(page, BLOCK_HEADING, TONE_PLAIN, "%s", group->title);
        FOR_EACH (site, group->sites)
            add_site(page, site);
    }
    if (list_length(scan->flush_to_zero))
        page_add(page, BLOCK_HEADING, TONE_PLAIN, "Flush-to-zero");
    FOR_EACH (file, scan->flush_to_zero)
        page_add(page, BLOCK_ITEM, TONE_PLAIN, "%s: %s", file->file, scan_flushing(file));
    if (list_length(scan->unseen))
        page_add(page, BLOCK_HEADING, TONE_PLAIN, "Unused functions");
    scan_add_unseen(page, scan, BLOCK_ITEM);
    add_units(page, scan);
}

// A help page is Markdown that also reads well as it is.
void rules_page(Page *page, const Document *document) {
    if (document->rules->pages) {
        g_string_append(page->out, text_join("\n", document->rules->pages));
        return;
    }
    Table table = TABLE("lll", "rule", "severity", "what it finds");
    FOR_EACH (rule, document->rules->rules)
        TABLE_ADD(&table, rule->name, severity_names[rule->severity], rule->summary);
    page_add_table(page, &table);
}
