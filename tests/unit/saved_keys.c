// A saved result that has lost a key must never be judged otherwise in silence: each key is removed
// in turn, and the file is then either refused by that name or judged as it was.
#include "support/test.h"

#include "diff/diff.h"
#include "saved/saved.h"
#include "shard/shard.h"

#include <jansson.h>

typedef struct {
    json_t *root;
    const Document *whole, *better;
    const char *other_shard;
    const char *judgement; // of the whole file
    int refused, harmless, harmful;
} Removals;

static Document *reload(const json_t *root, GError **error) {
    return saved_parse("saved.json", text_take(json_dumps(root, JSON_COMPACT)), error);
}

// Makes a baseline against which every count and error is a regression.
static json_t *improved(json_t *value) {
    const char *key = NULL;
    json_t *item = NULL;
    json_object_foreach (value, key, item) {
        if (g_strv_contains((const char *[]){"count", "unsettled", "yardstick_nan", NULL}, key) &&
            !json_object_get(value, "index"))
            json_integer_set(item, 0);
        if (text_equal(key, "error"))
            json_real_set(item, 0);
        if (text_equal(key, "digest"))
            json_string_set(item, "0");
        improved(item);
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        improved(json_array_get(value, i));
    return value;
}

static void add_diff(GString *out, const Document *old, const Document *new) {
    const Document *diff = diff_documents(old, new, NULL);
    if (!diff)
        return;
    g_string_append_printf(out, "\ndiff %s:", verdict_names[diff->verdict]);
    FOR_EACH (comparison, diff->diff->comparisons) {
        g_string_append_printf(out, " %s", compared_names[comparison->state]);
        FOR_EACH (change, comparison->changes)
            g_string_append_printf(out, ",%s %s", change_names[change->change], change->key);
    }
}

static void add_verdicts(GString *out, const Document *document) {
    g_string_append_printf(out, "\nverdict %s:", document ? verdict_names[document->verdict] : "-");
    FOR_EACH (result, document_results(document))
        g_string_append_printf(out, " %s",
                               result->gate ? verdict_names[result->gate->verdict] : "-");
    CheckedGate **gates = document && document->check ? document->check->gates : NULL;
    FOR_EACH (gate, gates) {
        g_string_append_printf(out, " [%s]", verdict_names[gate->verdict]);
        add_verdicts(out, gate->result);
    }
}

// The verdicts as saved and as merged, and diffs both ways. Exit statuses follow from those.
static const char *judgement_of(const Removals *removals, Document *document) {
    GString *out = g_string_new(NULL);
    add_verdicts(out, document);
    add_diff(out, removals->whole, document);
    add_diff(out, document, removals->whole);
    add_diff(out, removals->better, document);
    add_diff(out, document, removals->better);
    if (removals->other_shard) {
        ShardFile **parts = NULL;
        APPEND(parts, RECORD(ShardFile, "a", document));
        APPEND(parts, RECORD(ShardFile, "b", saved_load(removals->other_shard, NULL)));
        const Document *merged = merge_shards(parts, NULL);
        add_verdicts(out, merged);
    }
    return text_take(g_string_free(out, FALSE));
}

static void remove_each_key(Removals *removals, json_t *value, const char *place) {
    for (size_t i = 0; i < json_array_size(value); i++)
        remove_each_key(removals, json_array_get(value, i), text_format("%s[%zu]", place, i));
    const char **keys = NULL;
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        APPEND(keys, text_keep(json_object_iter_key(at)));
    FOR_EACH (key, keys) {
        json_t *member = json_incref(json_object_get(value, key));
        json_object_del(value, key);
        g_autoptr(GError) error = NULL;
        Document *document = reload(removals->root, &error);
        const char *outcome = document ? judgement_of(removals, document) : error->message;
        if (!document && (strstr(outcome, text_format("%s is missing", key)) ||
                          strstr(outcome, text_format("\"%s\"", key)))) {
            removals->refused++;
        } else if (text_equal(outcome, removals->judgement)) {
            removals->harmless++;
        } else {
            removals->harmful++;
            print_error("without %s.%s: %s\n", place, key, outcome);
        }
        json_object_set_new(value, key, member);
        remove_each_key(removals, member, text_format("%s.%s", place, key));
    }
}

static void assert_no_key_is_missed(const char *path, const char *other_shard) {
    Removals removals = {json_load_file(path, 0, NULL), .other_shard = other_shard};
    json_t *better = improved(json_deep_copy(removals.root));
    removals.whole = reload(removals.root, NULL);
    removals.better = reload(better, NULL);
    assert_non_null(removals.whole);
    assert_non_null(removals.better);
    removals.judgement = judgement_of(&removals, reload(removals.root, NULL));
    remove_each_key(&removals, removals.root, "");
    print_message("%s: %d refused, %d without effect\n", path, removals.refused, removals.harmless);
    if (removals.harmful)
        fail_msg("%d keys of %s change this: %s", removals.harmful, path, removals.judgement);
    assert_true(removals.refused > 0);
    json_decref(better);
    json_decref(removals.root);
}

static void results_of_the_first_release(void **state G_GNUC_UNUSED) {
    assert_no_key_is_missed("data/format1/audit.json", NULL);
    assert_no_key_is_missed("data/format1/check.json", NULL);
    assert_no_key_is_missed("data/format1/diff.json", NULL);
}

static void a_shard(void **state G_GNUC_UNUSED) {
    assert_no_key_is_missed("data/format1/shard0.json", "data/format1/shard1.json");
}

// Of a later release: a documented bound, an assertion, a build as the yardstick, and a texture.
static void gates_of_each_kind(void **state G_GNUC_UNUSED) {
    assert_no_key_is_missed("data/saved_gates.json", NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_of_the_first_release),
        cmocka_unit_test(a_shard),
        cmocka_unit_test(gates_of_each_kind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
