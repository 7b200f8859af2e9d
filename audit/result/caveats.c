#include "result/caveats.h"

#include "core/number.h"

char *yardstick_nan_in_words(const json_t *result) {
    uint64_t count = count_at(result, "yardstick_nan");
    if (count == 0)
        return NULL;
    bool is_users = text_is(result, "reference", "user");
    return g_strdup_printf(
        "%s%s%s is itself NaN at %s of %s inputs, so nothing says what is right there",
        is_users ? "your reference" : "the ", is_users ? "" : text_at(result, "reference"),
        is_users ? "" : " build that it is judged against", number_grouped(count).text,
        number_grouped(count_at(result, "inputs")).text);
}

static char *missing_bound_in_words(const json_t *result) {
    const json_t *gate = member_at(result, "gate");
    if (!flag_at(gate, "binds") || !flag_at(member_at(gate, "limits"), "within_documented") ||
        flag_at(gate, "has_bound"))
        return NULL;
    return g_strdup_printf(
        "--within-documented checks nothing of a %s build for which NVIDIA documents no bound",
        text_at(result, "variant"));
}

// Takes `caveat`, which may be NULL.
static void add_once(GPtrArray *caveats, char *caveat) {
    if (caveat && !g_ptr_array_find_with_equal_func(caveats, caveat, g_str_equal, NULL))
        g_ptr_array_add(caveats, caveat);
    else
        g_free(caveat);
}

GPtrArray *caveats_of(const json_t *document, const json_t *only) {
    GPtrArray *caveats = g_ptr_array_new_with_free_func(g_free);
    JSON_FOR_EACH (note, member_at(document, "environment"), "notes")
        add_once(caveats, g_strdup(json_string_value(note)));
    JSON_FOR_EACH (warning, document, "warnings")
        add_once(caveats, g_strdup(json_string_value(warning)));
    JSON_FOR_EACH (result, document, "results") {
        if (only && result != only)
            continue;
        add_once(caveats, yardstick_nan_in_words(result));
        add_once(caveats, missing_bound_in_words(result));
        if (member_at(result, "caveat"))
            add_once(caveats,
                     g_strconcat("a GPU's bits may differ: ", text_at(result, "caveat"), NULL));
    }
    return caveats;
}

char *caveats_in_words(const json_t *document, const json_t *only) {
    g_autoptr(GPtrArray) caveats = caveats_of(document, only);
    g_ptr_array_add(caveats, NULL);
    return g_strjoinv("; ", (char **)caveats->pdata);
}
