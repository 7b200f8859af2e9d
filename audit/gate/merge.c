#include "gate/merge.h"

#include "core/range.h"
#include "gate/check.h"
#include "gate/shard.h"
#include "gate/verdict.h"
#include "result/compare.h"
#include "result/summary.h"

#include <inttypes.h>

// What the parts of one sweep have in common.
typedef struct {
    const char *meaning;
    const char *key;
    const char *inner;
} Trait;

static const Trait run_traits[] = {
    {"mathaudit's version", "environment", "mathaudit"},
    {"the CUDA version", "environment", "cuda"},
    {"the back end", "environment", "backend"},
    {"the architecture", "environment", "arch"},
    {"the target", "environment", "target"},
    {0},
};

static const Trait result_traits[] = {
    {"the subject", "subject", NULL},
    {"the project's builds", "builds", NULL},
    {"the type", "type", NULL},
    {"the ranges", "arguments", NULL},
    {"the variants", "variant", NULL},
    {"the flags", "flags", NULL},
    {"the compiler", "compiler", NULL},
    {"the reference", "reference", NULL},
    {"the number of inputs", "shard", "total_inputs"},
    {"the sample", "sample", NULL},
    {"the limits", "gate", "limits"},
    {"the variants that the limits bind", "gate", "binds"},
    {"the compiled code", "shard", "code"},
    {0},
};

static const json_t *result_at(const Part *part, size_t row) {
    return json_array_get(member_at(part->document, "results"), row);
}

static const json_t *trait_of(const json_t *holder, const Trait *trait) {
    const json_t *value = member_at(holder, trait->key);
    return trait->inner ? member_at(value, trait->inner) : value;
}

static bool fail_mismatch(const Part *a, const Part *b, const char *meaning, GError **error) {
    return fail_input(error,
                      "%s and %s are not parts of one sweep: they differ in %s. Run every shard "
                      "with the same command",
                      a->name, b->name, meaning);
}

static const char *first_difference(const json_t *a, const json_t *b, const Trait *traits) {
    for (const Trait *trait = traits; trait->key; trait++)
        if (!same_value(trait_of(a, trait), trait_of(b, trait)))
            return trait->meaning;
    return NULL;
}

static bool check_alike(const Part *first, const Part *part, GError **error) {
    const char *difference = first_difference(first->document, part->document, run_traits);
    for (size_t row = 0; !difference && (result_at(first, row) || result_at(part, row)); row++)
        difference =
            result_at(first, row) && result_at(part, row)
                ? first_difference(result_at(first, row), result_at(part, row), result_traits)
                : "the number of results";
    return !difference || fail_mismatch(first, part, difference, error);
}

static bool fail_missing(const Part *const *ordered, uint64_t shards, GError **error) {
    enum { MOST_NAMED = 10 };
    g_autoptr(GString) missing = g_string_new(NULL);
    int count = 0;
    for (uint64_t s = 0; s < shards; s++)
        if (!ordered[s] && count++ < MOST_NAMED)
            g_string_append_printf(missing, "%s%" PRIu64 "/%" PRIu64, count > 1 ? ", " : "", s,
                                   shards);
    return fail_input(error, "%d of %" PRIu64 " shards %s missing: %s%s. Give every part", count,
                      shards, count == 1 ? "is" : "are", missing->str,
                      count > MOST_NAMED ? " and more" : "");
}

// The parts by index, or NULL with an error. `shard_of` finds a part's "index" and "count".
static const Part **order_parts(const Part *parts, size_t count,
                                const json_t *(*shard_of)(const Part *), GError **error) {
    uint64_t shards = count_at(shard_of(&parts[0]), "count");
    g_autofree const Part **ordered = g_new0(const Part *, MIN(shards, MAX_SHARDS) + 1);
    bool sound = true;
    for (const Part *part = parts; sound && part < parts + count; part++) {
        const json_t *shard = shard_of(part);
        uint64_t index = count_at(shard, "index");
        if (index >= count_at(shard, "count") || count_at(shard, "count") > MAX_SHARDS)
            sound =
                fail_input(error, "%s is not a shard: make each part with --shard I/N", part->name);
        else if (count_at(shard, "count") != shards)
            sound = fail_mismatch(parts, part, "the number of shards", error);
        else if (ordered[index])
            sound = fail_input(error, "shard %" PRIu64 "/%" PRIu64 " is repeated, in %s and %s",
                               index, shards, ordered[index]->name, part->name);
        else
            ordered[index] = part;
    }
    sound = sound && (count == shards || fail_missing(ordered, shards, error));
    return sound ? g_steal_pointer(&ordered) : NULL;
}

static bool fail_damaged(const Part *part, GError **error) {
    return fail_input(error, "%s is damaged: its tallies do not add up. Run that shard again",
                      part->name);
}

typedef struct {
    Signature signature;
    const char *names[MAX_ARGUMENTS + 1];
    int lead;
    Axis axes[MAX_ARGUMENTS];
    Axis swept[MAX_ARGUMENTS]; // narrower where the inputs came from a file
} Layout;

static bool read_axes_of(const Layout *layout, const json_t *arguments, Axis *axes) {
    g_auto(GStrv) ranges = g_new0(char *, MAX_ARGUMENTS + 1);
    for (int a = 0; a < layout->signature.arity; a++)
        ranges[a] = g_strconcat(layout->names[a], "=",
                                text_at(json_array_get(arguments, (size_t)a), "range"), NULL);
    RangeScope scope = {layout->signature.arity, layout->signature.arguments, layout->names, false};
    return ranges_parse((const char *const *)ranges, &scope, axes, NULL);
}

// Adds counts that lie in objects and lists of one shape. What one part did not count stays null.
static json_t *sum_of(const json_t *a, const json_t *b) {
    if (json_is_integer(a) && json_is_integer(b))
        return count_value((uint64_t)json_integer_value(a) + (uint64_t)json_integer_value(b));
    json_t *sum = json_is_array(a)                         ? json_array()
                  : json_is_object(a) && json_is_object(b) ? json_object()
                                                           : json_null();
    for (size_t i = 0; i < json_array_size(a); i++)
        json_array_append_new(sum, sum_of(json_array_get(a, i), json_array_get(b, i)));
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)a, key, value)
        json_object_set_new(sum, key, sum_of(value, json_object_get(b, key)));
    return sum;
}

static void add_counts(json_t *into, const json_t *from, const char *const *keys) {
    for (; *keys; keys++)
        if (member_at(into, *keys))
            put(into, *keys, sum_of(member_at(into, *keys), member_at(from, *keys)));
}

static bool read_layout(const json_t *result, Layout *layout) {
    *layout = (Layout){.signature = signature_at(result), .lead = lead_at(result)};
    const json_t *arguments = member_at(result, "arguments");
    for (int a = 0; a < layout->signature.arity; a++)
        layout->names[a] = text_at(json_array_get(arguments, (size_t)a), "name");
    return layout->signature.arity > 0 && read_axes_of(layout, arguments, layout->swept) &&
           read_axes_of(layout, member_at(member_at(result, "shard"), "axes"), layout->axes);
}

// Appends the merged tally to `tallies`.
static bool merge_result(json_t *result, const Part *const *ordered, size_t row, GPtrArray *tallies,
                         GError **error) {
    Layout layout;
    if (!read_layout(result, &layout))
        return fail_damaged(ordered[0], error);
    Tally *tally = tally_new(&layout.signature, layout.lead);
    g_ptr_array_add(tallies, tally);
    g_autofree Tally *assertion =
        member_at(member_at(member_at(result, "gate"), "limits"), "assert")
            ? tally_new(&layout.signature, layout.lead)
            : NULL;
    uint64_t inputs = 0;
    double seconds = 0;
    for (const Part *const *part = ordered; *part; part++) {
        const json_t *piece = result_at(*part, row);
        const json_t *shard = member_at(piece, "shard");
        inputs += count_at(piece, "inputs");
        seconds += figure_at(piece, "sweep_seconds");
        if (part != ordered) {
            add_counts(result, piece, (const char *[]){"yardstick_nan", NULL});
            add_counts(member_at(result, "gate"), member_at(piece, "gate"),
                       (const char *[]){"unjudged", "excused", "readings", NULL});
        }
        if (!tally_merge_value(tally, member_at(shard, "tally")) ||
            (assertion && !tally_merge_value(assertion, member_at(shard, "assertion"))) ||
            (member_at(piece, "reference") && tally_inputs(tally) != inputs))
            return fail_damaged(*part, error);
    }
    if (inputs != count_at(member_at(result, "shard"), "total_inputs"))
        return fail_damaged(ordered[0], error);
    put(result, "inputs", count_value(inputs));
    put(result, "exhaustive", json_boolean(flag_at(member_at(result, "shard"), "exhaustive")));
    put(result, "sweep_seconds", figure_value(seconds));
    json_object_del(result, "shard");
    summarize_tally(result, &(Survey){tally, layout.axes, layout.names});
    gate_summarize(result, &(Survey){tally, layout.swept, layout.names}, assertion);
    return true;
}

static const json_t *audit_shard(const Part *part) {
    return member_at(result_at(part, 0), "shard");
}

static json_t *merge_audits(const Part *parts, size_t count, GError **error) {
    g_autofree const Part **ordered = order_parts(parts, count, audit_shard, error);
    for (size_t p = 1; ordered && p < count; p++)
        if (!check_alike(ordered[0], ordered[p], error))
            return NULL;
    g_autoptr(json_t) document = ordered ? json_deep_copy(ordered[0]->document) : NULL;
    g_autoptr(GPtrArray) tallies = g_ptr_array_new_with_free_func(g_free);
    JSON_FOR_EACH (result, document, "results")
        if (!merge_result(result, ordered, result_index, tallies, error))
            return NULL;
    JSON_FOR_EACH (result, document, "results") {
        const json_t *precise =
            find_result(document, result, "precise", text_at(result, "compiler"));
        JSON_FOR_EACH (other, document, "results")
            if (other == precise)
                choose_own_witnesses(result, "findings", tallies->pdata[result_index],
                                     tallies->pdata[other_index]);
    }
    if (document) {
        compare_results(document);
        gate_decide(document);
    }
    return g_steal_pointer(&document);
}

static const json_t *check_shard(const Part *part) {
    return member_at(part->document, "shard");
}

static json_t *gate_at(const Part *part, size_t place) {
    return json_array_get(member_at(part->document, "gates"), place);
}

// A gate that could not run in one part has no result there, and one of another command runs whole
// in each. Neither merges, so its worst part stands for it. NULL for a gate that does merge.
static json_t *worst_unmerged(const Part *const *ordered, size_t place) {
    json_t *worst = NULL;
    for (const Part *const *part = ordered; *part; part++)
        if (!text_is(member_at(gate_at(*part, place), "result"), "kind", "audit"))
            worst = gate_at(*part, place);
    for (const Part *const *part = ordered; worst && *part; part++) {
        Status status = verdict_status(worst);
        if (status_worst(status, verdict_status(gate_at(*part, place))) != status)
            worst = gate_at(*part, place);
    }
    return worst;
}

static bool merge_gate(json_t *gate, size_t place, const Part *const *ordered, size_t count,
                       GError **error) {
    g_autofree Part *audits = g_new(Part, count);
    double seconds = 0;
    for (size_t p = 0; p < count; p++) {
        const json_t *piece = gate_at(ordered[p], place);
        if (!same_member(piece, gate, "name") || !same_member(piece, gate, "expect_failure"))
            return fail_mismatch(ordered[0], ordered[p], "their gates", error);
        audits[p] = (Part){ordered[p]->name, member_at(piece, "result")};
        seconds += figure_at(piece, "seconds");
    }
    json_t *unmerged = worst_unmerged(ordered, place);
    if (unmerged)
        return json_object_update(gate, unmerged) == 0;
    json_t *merged = merge_audits(audits, count, error);
    if (!merged) {
        g_prefix_error(error, "gate [%s]: ", text_at(gate, "name"));
        return false;
    }
    put(gate, "seconds", figure_value(seconds));
    check_take_result(gate, merged, verdict_status(merged));
    return true;
}

static json_t *merge_checks(const Part *parts, size_t count, GError **error) {
    g_autofree const Part **ordered = order_parts(parts, count, check_shard, error);
    if (!ordered)
        return NULL;
    g_autoptr(json_t) document = json_deep_copy(ordered[0]->document);
    for (size_t p = 1; p < count; p++) {
        if (json_array_size(member_at(ordered[p]->document, "gates")) !=
            json_array_size(member_at(document, "gates"))) {
            fail_mismatch(ordered[0], ordered[p], "their gates", error);
            return NULL;
        }
    }
    JSON_FOR_EACH (gate, document, "gates")
        if (!merge_gate(gate, gate_index, ordered, count, error))
            return NULL;
    json_object_del(document, "shard");
    check_decide(document);
    return g_steal_pointer(&document);
}

json_t *merge_parts(const Part *parts, size_t count, GError **error) {
    const char *kind = text_at(parts[0].document, "kind");
    for (size_t p = 1; p < count; p++) {
        if (!text_is(parts[p].document, "kind", kind)) {
            fail_mismatch(parts, &parts[p], "the command that made them", error);
            return NULL;
        }
    }
    return (g_str_equal(kind, "check") ? merge_checks : merge_audits)(parts, count, error);
}
