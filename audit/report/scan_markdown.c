#include "report/scan.h"
#include "report/scan_phrases.h"

#include <string.h>

static void add_text(GString *out, const char *text) {
    for (; *text; text++) {
        if (strchr("\\`*_[]<>|&~$@#", *text))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *text == '\n' || *text == '\r' ? ' ' : *text);
    }
}

// An indented block holds any text, which a fenced one does not.
static void add_block(GString *out, const char *text) {
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
    for (char **line = lines; *line; line++)
        g_string_append_printf(out, "    %s\n", *line);
    g_string_append_c(out, '\n');
}

static void add_place(GString *out, const json_t *place) {
    add_text(out, scan_text(place, "file"));
    g_string_append_printf(out, ":%d", scan_number(place, "line"));
}

static void add_site(GString *out, const json_t *site) {
    const json_t *caller = json_object_get(site, "inlined_at");
    g_string_append_printf(out, "### %s: ", scan_text(site, "severity"));
    add_place(out, site);
    g_string_append_printf(out, " (%s)\n\n", scan_text(site, "rule"));
    if (scan_text(site, "source")) {
        g_autofree char *source = g_strstrip(g_strdup(scan_text(site, "source")));
        add_block(out, source);
    }
    add_text(out, scan_text(site, "message"));
    if (json_is_object(caller)) {
        g_string_append(out, ". Inlined at ");
        add_place(out, caller);
    }
    if (json_is_true(json_object_get(site, "in_effect")))
        g_string_append(out, ". In effect in the present build");
    g_string_append(out, ". Remedy: ");
    add_text(out, scan_text(site, "remedy"));
    g_string_append(out, ". Settle it with:\n\n");
    add_block(out, scan_text(site, "command"));
    if (scan_text(site, "function_command"))
        add_block(out, scan_text(site, "function_command"));
}

static void add_row(GString *out, const char *const *cells) {
    for (; *cells; cells++) {
        g_string_append(out, "| ");
        add_text(out, *cells);
        g_string_append_c(out, ' ');
    }
    g_string_append(out, "|\n");
}

static void add_flushing(GString *out, const json_t *files) {
    if (!json_array_size(files))
        return;
    g_string_append(out, "## Flush-to-zero\n\n| file | effect |\n| --- | --- |\n");
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *file = json_array_get(files, i);
        g_autofree char *flushing = scan_flushing(file);
        add_row(out, (const char *[]){scan_text(file, "file"), flushing, NULL});
    }
    g_string_append_c(out, '\n');
}

static void add_units(GString *out, const json_t *units) {
    g_string_append(out, "## Units\n\n| file | built now with | architectures | status |\n"
                         "| --- | --- | --- | --- |\n");
    for (size_t i = 0; i < json_array_size(units); i++) {
        const json_t *unit = json_array_get(units, i);
        g_autofree char *flags = scan_unit_flags(unit);
        g_autofree char *coverage = scan_unit_coverage(unit);
        add_row(out, (const char *[]){scan_text(unit, "file"), flags, coverage,
                                      scan_text(unit, "status"), NULL});
    }
    for (size_t i = 0; i < json_array_size(units); i++) {
        const json_t *unit = json_array_get(units, i);
        if (!scan_text(unit, "error"))
            continue;
        g_string_append(out, "\n### Not scanned: ");
        add_text(out, scan_text(unit, "file"));
        g_string_append(out, "\n\n");
        add_block(out, scan_text(unit, "error"));
    }
}

void scan_render_markdown(const json_t *document, GString *out) {
    g_autofree char *summary = scan_summary(document);
    g_autofree char *verdict = scan_verdict(document);
    g_string_append_printf(out, "# What `--use_fast_math` changes\n\n%s\n\n", summary);
    if (verdict)
        g_string_append_printf(out, "**%s**\n\n", verdict);
    const json_t *sites = json_object_get(document, "sites");
    if (json_array_size(sites))
        g_string_append(out, "## Sites\n\nA site is a risk, not a proven fault.\n\n");
    for (size_t i = 0; i < json_array_size(sites); i++)
        add_site(out, json_array_get(sites, i));
    add_flushing(out, json_object_get(document, "flush_to_zero"));
    add_units(out, json_object_get(document, "units"));
}
