#include "report/scan.h"
#include "report/scan_phrases.h"

static void add_source(GString *out, int line, const char *source) {
    enum { MAX_COLUMNS = 240 };
    g_string_append_printf(out, "%5d | ", line);
    for (int column = 0; *source && column < MAX_COLUMNS; column++) {
        gunichar c = g_utf8_get_char(source);
        g_string_append_unichar(out, g_unichar_iscntrl(c) && c != '\t' ? ' ' : c);
        source = g_utf8_next_char(source);
    }
    g_string_append(out, *source ? " ...\n" : "\n");
}

static void add_site(GString *out, const json_t *site) {
    const json_t *caller = json_object_get(site, "inlined_at");
    g_string_append_printf(out, "%s:%d: %s: %s [%s]\n", scan_text(site, "file"),
                           scan_number(site, "line"), scan_text(site, "severity"),
                           scan_text(site, "message"), scan_text(site, "rule"));
    if (scan_text(site, "source"))
        add_source(out, scan_number(site, "line"), scan_text(site, "source"));
    if (json_is_object(caller))
        g_string_append_printf(out, "      = inlined at %s:%d\n", scan_text(caller, "file"),
                               scan_number(caller, "line"));
    if (json_is_true(json_object_get(site, "in_effect")))
        g_string_append(out, "      = in effect in the present build\n");
    g_string_append_printf(out, "      = remedy: %s\n      = settle: %s\n",
                           scan_text(site, "remedy"), scan_text(site, "command"));
    if (scan_text(site, "function_command"))
        g_string_append_printf(out, "      =     or: %s\n", scan_text(site, "function_command"));
}

static char *setting_of(const json_t *unit) {
    g_autofree char *flags = scan_unit_flags(unit);
    g_autofree char *coverage = scan_unit_coverage(unit);
    return g_strdup_printf("%s; %s", flags, coverage);
}

// Most projects build every unit alike, so units are listed under their setting.
static void add_settings(GString *out, const json_t *units) {
    json_auto_t *groups = json_object();
    for (size_t i = 0; i < json_array_size(units); i++) {
        const json_t *unit = json_array_get(units, i);
        g_autofree char *setting = setting_of(unit);
        if (!json_object_get(groups, setting))
            json_object_set_new(groups, setting, json_array());
        json_array_append(json_object_get(groups, setting), json_object_get(unit, "file"));
    }
    const char *setting = NULL;
    const json_t *files = NULL;
    json_object_foreach(groups, setting, files) {
        g_string_append_printf(out, "Built now with %s:\n", setting);
        for (size_t i = 0; i < json_array_size(files); i++)
            g_string_append_printf(out, "  %s\n", json_string_value(json_array_get(files, i)));
    }
}

static void add_unseen(GString *out, const json_t *units) {
    for (size_t i = 0; i < json_array_size(units); i++) {
        const json_t *unit = json_array_get(units, i);
        if (scan_text(unit, "error")) {
            g_autoptr(GString) reason = g_string_new(scan_text(unit, "error"));
            g_string_replace(reason, "\n", "\n    ", 0);
            g_string_append_printf(out, "%s: not scanned: %s\n", scan_text(unit, "file"),
                                   reason->str);
        } else if (g_strcmp0(scan_text(unit, "status"), "no device code") == 0) {
            g_string_append_printf(out,
                                   "%s: no device code: templates and inline functions are seen "
                                   "only where a kernel uses them\n",
                                   scan_text(unit, "file"));
        }
    }
}

static void end_paragraph(GString *out) {
    if (out->len && !g_str_has_suffix(out->str, "\n\n"))
        g_string_append_c(out, '\n');
}

void scan_render_text(const json_t *document, GString *out) {
    const json_t *sites = json_object_get(document, "sites");
    for (size_t i = 0; i < json_array_size(sites); i++)
        add_site(out, json_array_get(sites, i));
    end_paragraph(out);

    const json_t *files = json_object_get(document, "flush_to_zero");
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *file = json_array_get(files, i);
        g_autofree char *flushing = scan_flushing(file);
        g_string_append_printf(out, "%s: flush-to-zero: %s\n", scan_text(file, "file"), flushing);
    }
    end_paragraph(out);
    add_settings(out, json_object_get(document, "units"));
    end_paragraph(out);
    add_unseen(out, json_object_get(document, "units"));
    end_paragraph(out);

    g_autofree char *summary = scan_summary(document);
    g_autofree char *verdict = scan_verdict(document);
    g_string_append_printf(out, "%s\n", summary);
    if (json_array_size(sites))
        g_string_append(out, "A site is a risk, not a proven fault. `mathaudit scan --rule NAME` "
                             "explains its rule.\n");
    if (verdict)
        g_string_append_printf(out, "%s\n", verdict);
}
