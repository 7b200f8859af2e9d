#include "scan/baseline.h"

#include "project/project.h"
#include "scan/rules.h"

#include <string.h>

typedef struct {
    const char *file;
    char *absolute;
    const char *fingerprint;
    Severity severity;
    bool used;
} KnownSite;

struct Baseline {
    json_t *document;
    GArray *entries;
};

static bool read_entry(json_t *site, const char *root, KnownSite *entry) {
    const char *severity = NULL;
    if (json_unpack(site, "{s:s, s:s, s:s}", "file", &entry->file, "fingerprint",
                    &entry->fingerprint, "severity", &severity) != 0 ||
        !severity_parse(severity, &entry->severity, NULL))
        return false;
    entry->absolute = g_canonicalize_filename(entry->file, root);
    return true;
}

static bool add_entries(Baseline *baseline, const char *key) {
    const char *root = text_at(baseline->document, "root");
    JSON_FOR_EACH (site, baseline->document, key) {
        KnownSite entry = {0};
        // Taking such a comment away is meant to bring the site back.
        if (g_str_equal(text_at(site, "accepted_by"), "comment"))
            continue;
        if (!read_entry(site, g_path_is_absolute(root) ? root : NULL, &entry))
            return false;
        g_array_append_val(baseline->entries, entry);
    }
    return true;
}

Baseline *baseline_read(const char *path, GError **error) {
    g_autofree char *text = read_build_text(path, error);
    if (!text)
        return NULL;
    json_error_t failure;
    Baseline *baseline = g_new(Baseline, 1);
    *baseline =
        (Baseline){json_loads(text, 0, &failure), g_array_new(false, false, sizeof(KnownSite))};
    if (json_is_array(member_at(baseline->document, "sites")) && add_entries(baseline, "sites") &&
        add_entries(baseline, "accepted") && add_entries(baseline, "unseen"))
        return baseline;
    if (baseline->document)
        fail_input(error, "%s is not a baseline: save an earlier scan with --format json", path);
    else
        fail_input(error, "%s:%d: %s; a baseline is an earlier scan, saved with --format json",
                   path, failure.line, failure.text);
    baseline_free(baseline);
    return NULL;
}

// The relative path holds in another checkout, and the absolute one from another folder.
static bool covers(const KnownSite *entry, const KnownSite *site) {
    return !entry->used && strcmp(entry->fingerprint, site->fingerprint) == 0 &&
           entry->severity >= site->severity &&
           (strcmp(entry->file, site->file) == 0 || strcmp(entry->absolute, site->absolute) == 0);
}

void baseline_accept(Baseline *baseline, json_t *sites, const char *root) {
    for (size_t i = 0; i < json_array_size(sites); i++) {
        json_t *json = json_array_get(sites, i);
        KnownSite site = {0};
        if (json_object_get(json, "accepted_by") || !read_entry(json, root, &site))
            continue;
        for (guint e = 0; e < baseline->entries->len; e++) {
            KnownSite *entry = &g_array_index(baseline->entries, KnownSite, e);
            if (covers(entry, &site)) {
                entry->used = true;
                put(json, "accepted_by", json_string("baseline"));
                break;
            }
        }
        g_free(site.absolute);
    }
}

void baseline_free(Baseline *baseline) {
    for (guint e = 0; e < baseline->entries->len; e++)
        g_free(g_array_index(baseline->entries, KnownSite, e).absolute);
    g_array_unref(baseline->entries);
    json_decref(baseline->document);
    g_free(baseline);
}
