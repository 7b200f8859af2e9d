// eval of a subject that a project builds in several ways: more columns, where the values differ.
#include "plan/eval.h"

static bool has_same_column(const json_t *a, const char *key, const json_t *b,
                            const char *variant) {
    JSON_FOR_EACH (point, a, "points") {
        const json_t *other = json_array_get(member_at(b, "points"), point_index);
        for (const char *const *map = (const char *[]){"values", "ulp", "findings", NULL}; *map;
             map++)
            if (!same_value(member_at(member_at(point, *map), key),
                            member_at(member_at(other, *map), variant)))
                return false;
    }
    return true;
}

static void add_note(json_t *document, json_t *note) {
    json_t *environment = member_at(document, "environment");
    JSON_FOR_EACH (known, environment, "notes")
        if (json_equal(known, note))
            return;
    json_array_append(member_at(environment, "notes"), note);
}

static void add_columns(json_t *document, const json_t *other, const Request *request,
                        const char *build) {
    bool differs = false;
    for (guint v = 0; v < request->variants->len; v++) {
        const char *variant = ((const Variant *)request->variants->pdata[v])->name;
        const json_t *caveat = member_at(member_at(other, "caveats"), variant);
        if (has_same_column(document, variant, other, variant) &&
            same_value(caveat, member_at(member_at(document, "caveats"), variant)))
            continue;
        differs = true;
        g_autofree char *key = g_strdup_printf("%s in %s", variant, build);
        if (caveat)
            put(member_at(document, "caveats"), key, json_deep_copy(caveat));
        JSON_FOR_EACH (point, document, "points") {
            const json_t *own = json_array_get(member_at(other, "points"), point_index);
            for (const char *const *map = (const char *[]){"values", "ulp", "findings", NULL}; *map;
                 map++)
                put(member_at(point, *map), key,
                    json_deep_copy(member_at(member_at(own, *map), variant)));
        }
    }
    JSON_FOR_EACH (note, member_at(other, "environment"), "notes")
        if (!g_str_has_suffix(json_string_value(note), build))
            add_note(document, note);
    g_autoptr(json_t) same = text_taken(g_strdup_printf("%s gives the same values", build));
    if (!differs)
        add_note(document, same);
}

json_t *eval_each_build(const Request *request, Backend *backend, const Batch *inputs,
                        GError **error) {
    g_autoptr(json_t) document = NULL;
    for (guint s = 0; s < request->subjects->len; s++) {
        Subject *subject = request->subjects->pdata[s];
        g_autoptr(GPtrArray) alone = g_ptr_array_new();
        g_ptr_array_add(alone, subject);
        Request part = *request;
        part.subjects = alone;
        g_autoptr(json_t) own = eval_run(&part, backend, inputs, error);
        if (!own)
            return NULL;
        if (document)
            add_columns(document, own, request, subject->built.name);
        else
            document = g_steal_pointer(&own);
    }
    return g_steal_pointer(&document);
}
