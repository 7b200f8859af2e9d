// `mathaudit merge`: checks that saved shards are all the parts of one sweep, adds their tallies,
// and from those makes the figures and verdicts of the whole.
#include "core/range.h"
#include "gate/check.h"
#include "gate/gate.h"
#include "result/summary.h"
#include "saved/saved.h"
#include "shard/shard.h"

#include <inttypes.h>

static bool fail_mismatch(const ShardFile *a, const ShardFile *b, const char *what,
                          GError **error) {
    return fail_input(error,
                      "%s and %s are not parts of one sweep: they differ in %s. Run every shard "
                      "with the same command",
                      a->path, b->path, what);
}

static bool fail_damaged(const ShardFile *part, GError **error) {
    return fail_input(error, "%s is damaged: its tallies do not add up. Run that shard again",
                      part->path);
}

static const char *environments_differ_in(const Environment *a, const Environment *b) {
    return !text_equal(a->mathaudit, b->mathaudit) ? "mathaudit's version"
           : !text_equal(a->cuda, b->cuda)         ? "the CUDA version"
           : !text_equal(a->backend, b->backend)   ? "the back end"
           : !text_equal(a->arch, b->arch)         ? "the architecture"
           : !text_equal(a->target, b->target)     ? "the target"
                                                   : NULL;
}

static const char *results_differ_in(const Result *a, const Result *b) {
    if (!a || !b)
        return "the number of results";
    bool same_ranges = true;
    for (int i = 0; i < MAX_ARGUMENTS; i++)
        same_ranges &=
            fields_equal(SCHEMA_OF(Argument)(), ITEM_AT(a->arguments, i), ITEM_AT(b->arguments, i));
    const struct {
        const char *what;
        bool is_same;
    } traits[] = {
        {"the subject", text_equal(a->subject, b->subject)},
        {"the project's builds",
         text_equal(text_join("\n", a->builds), text_join("\n", b->builds))},
        {"the type", a->type == b->type},
        {"the ranges", same_ranges},
        {"the variants", text_equal(a->variant, b->variant)},
        {"the flags", text_equal(a->flags, b->flags)},
        {"the compiler", text_equal(a->compiler, b->compiler)},
        {"the reference", text_equal(a->reference, b->reference) &&
                              text_equal(a->truth, b->truth) && text_equal(a->earlier, b->earlier)},
        {"the number of inputs", a->shard->total_inputs == b->shard->total_inputs},
        {"the sample", fields_equal(SCHEMA_OF(InputSample)(), a->sample, b->sample)},
        {"the limits", fields_equal(SCHEMA_OF(GateLimits)(), a->gate ? &a->gate->limits : NULL,
                                    b->gate ? &b->gate->limits : NULL)},
        {"the variants that the limits bind",
         !a->gate || !b->gate || a->gate->binds == b->gate->binds},
        {"the compiled code", text_equal(a->shard->code, b->shard->code)},
    };
    for (size_t t = 0; t < G_N_ELEMENTS(traits); t++)
        if (!traits[t].is_same)
            return traits[t].what;
    return NULL;
}

static const char *audits_differ_in(const Audit *a, const Audit *b) {
    const char *what = environments_differ_in(a->environment, b->environment);
    for (size_t row = 0; !what && (a->results[row] || b->results[row]); row++)
        what = results_differ_in(a->results[row], b->results[row]);
    return what;
}

static const char *gates_differ_in(const CheckRun *a, const CheckRun *b) {
    bool differ = list_length(a->gates) != list_length(b->gates) ||
                  FIND(gate, a->gates,
                       !text_equal(gate->name, b->gates[gate_index]->name) ||
                           gate->expect_failure != b->gates[gate_index]->expect_failure);
    return differ ? "their gates" : NULL;
}

static bool check_none_missing(ShardFile **ordered, uint64_t shards, GError **error) {
    enum { MOST_NAMED = 10 };
    const char **missing = NULL;
    int count = 0;
    for (uint64_t s = 0; s < shards; s++)
        if (!ordered[s] && count++ < MOST_NAMED)
            APPEND(missing, text_format("%" PRIu64 "/%" PRIu64, s, shards));
    return !count || fail_input(error, "%d of %" PRIu64 " shards %s missing: %s%s. Give every part",
                                count, shards, count == 1 ? "is" : "are", text_join(", ", missing),
                                count > MOST_NAMED ? " and more" : "");
}

// Shard 0 of 0 for a document that is none.
static CheckShard place_of(const Document *document) {
    if (document->check && document->check->shard)
        return *document->check->shard;
    const Shard *shard =
        document->kind == DOCUMENT_AUDIT ? document->audit->results[0]->shard : NULL;
    return shard ? (CheckShard){shard->index, shard->count} : (CheckShard){0};
}

// Replaces the list by one in the order of the shards, if they are the whole of one sweep.
static bool order_parts(ShardFile ***parts, GError **error) {
    const ShardFile *first = **parts;
    uint64_t shards = place_of(first->document).count;
    ShardFile **ordered = list_grown(NULL, sizeof(void *), MIN(shards, MAX_SHARDS));
    FOR_EACH (part, *parts)
        if (part->document->kind != first->document->kind)
            return fail_mismatch(first, part, "the command that made them", error);
    FOR_EACH (part, *parts) {
        CheckShard place = place_of(part->document);
        if (place.index >= place.count || place.count > MAX_SHARDS)
            return fail_input(error, "%s is not a shard: make each part with --shard I/N",
                              part->path);
        if (place.count != shards)
            return fail_mismatch(first, part, "the number of shards", error);
        if (ordered[place.index])
            return fail_input(error, "shard %" PRIu64 "/%" PRIu64 " is repeated, in %s and %s",
                              place.index, shards, ordered[place.index]->path, part->path);
        ordered[place.index] = part;
    }
    *parts = ordered;
    if (!check_none_missing(ordered, shards, error))
        return false;
    FOR_EACH (part, ordered) {
        const Document *a = ordered[0]->document;
        const char *what = a->check ? gates_differ_in(a->check, part->document->check)
                                    : audits_differ_in(a->audit, part->document->audit);
        if (what)
            return fail_mismatch(ordered[0], part, what, error);
    }
    return true;
}

// What one part did not count stays unknown.
static void add_count(OptionalCount *sum, OptionalCount more) {
    *sum =
        sum->is_known && more.is_known ? KNOWN_COUNT(sum->value + more.value) : (OptionalCount){0};
}

// Adds the counts that no tally holds.
static void add_counts(Result *sum, const Result *part) {
    sum->inputs += part->inputs;
    sum->sweep_seconds += part->sweep_seconds;
    add_count(&sum->yardstick_nan, part->yardstick_nan);
    GateResult *gate = sum->gate;
    if (!gate)
        return;
    add_count(&gate->unjudged, part->gate->unjudged);
    gate->excused = part->gate->excused ? gate->excused : NULL;
    for (int metric = 0; gate->excused && metric < METRIC_COUNT; metric++)
        add_count(&gate->excused->inputs[metric], part->gate->excused->inputs[metric]);
    FOR_EACH (reading, gate->readings) {
        const ReadingCounts *more = ITEM_AT(part->gate->readings, reading_index);
        add_count(&reading->broken, more ? more->broken : (OptionalCount){0});
        add_count(&reading->refuted, more ? more->refuted : (OptionalCount){0});
    }
}

// Makes the first part's result at `row` that of the whole, and appends its tally and a view of it.
static bool merge_result(ShardFile **parts, size_t row, GPtrArray *tallies, TallyView ***views,
                         GError **error) {
    Result *result = parts[0]->document->audit->results[row];
    Signature signature = signature_from(result->type, result->arguments);
    const char *names[MAX_ARGUMENTS + 1] = {NULL};
    const char *ranges[MAX_ARGUMENTS + 1] = {NULL};
    const char *swept_ranges[MAX_ARGUMENTS + 1] = {NULL}; // narrower for a file of inputs
    FOR_EACH (argument, result->arguments) {
        const ShardAxis *axis = ITEM_AT(result->shard->axes, argument_index);
        names[argument_index] = argument->name;
        ranges[argument_index] = text_format("%s=%s", argument->name, axis ? axis->range : "");
        swept_ranges[argument_index] = text_format("%s=%s", argument->name, argument->range);
    }
    RangeScope scope = {signature.arity, signature.arguments, names, false};
    Axis axes[MAX_ARGUMENTS];
    Axis swept[MAX_ARGUMENTS];
    if (!ranges_parse(ranges, &scope, axes, NULL) ||
        !ranges_parse(swept_ranges, &scope, swept, NULL))
        return fail_damaged(parts[0], error);

    Tally *tally = tally_new(&signature, result_lead(result));
    g_ptr_array_add(tallies, tally);
    g_autofree Tally *assertion =
        result->gate && result->gate->limits.assertion ? tally_new(&signature, tally->lead) : NULL;
    FOR_EACH (part, parts) {
        const Result *piece = part->document->audit->results[row];
        if (piece != result)
            add_counts(result, piece);
        if (!tally_merge_saved(tally, piece->shard->tally) ||
            (assertion && !tally_merge_saved(assertion, piece->shard->assertion)) ||
            (piece->reference && tally_inputs(tally) != result->inputs))
            return fail_damaged(part, error);
    }
    if (result->inputs != result->shard->total_inputs)
        return fail_damaged(parts[0], error);
    result->exhaustive = result->shard->exhaustive;
    result->shard = NULL;
    result_summarize(result, APPEND(*views, RECORD(TallyView, tally, record_copy(axes, sizeof axes),
                                                   record_copy(names, sizeof names))));
    gate_add_tallies(result, &(TallyView){tally, swept, names}, assertion);
    return true;
}

static Document *merge_audits(ShardFile **parts, GError **error) {
    Audit *audit = parts[0]->document->audit;
    g_autoptr(GPtrArray) tallies = g_ptr_array_new_with_free_func(g_free);
    TallyView **views = EMPTY_LIST;
    for (size_t row = 0; audit->results[row]; row++)
        if (!merge_result(parts, row, tallies, &views, error))
            return NULL;
    FOR_EACH (result, audit->results) {
        const Result *precise = audit_find(audit, result, "precise", result->compiler);
        const Tally *standard = NULL;
        FOR_EACH (other, audit->results)
            standard = other == precise ? views[other_index]->tally : standard;
        if (standard)
            findings_choose_witnesses(result->findings, views[result_index]->tally, standard,
                                      result->replay);
        ordinary_add_tally(result, views[result_index], standard);
    }
    audit_compare(audit);
    return RECORD(Document, DOCUMENT_AUDIT, audit_decide(audit), .audit = audit);
}

// A gate that could not run in one part has no result there, and one of another command runs whole
// in each. Neither merges, so its worst part stands for it.
static bool merge_gate(ShardFile **parts, size_t row, GError **error) {
    CheckedGate *gate = parts[0]->document->check->gates[row];
    const CheckedGate *worst = NULL;
    ShardFile **audits = NULL;
    double seconds = 0;
    FOR_EACH (part, parts) {
        const CheckedGate *piece = part->document->check->gates[row];
        worst = piece->result && piece->result->kind == DOCUMENT_AUDIT ? worst : piece;
        APPEND(audits, RECORD(ShardFile, part->path, piece->result));
        seconds += piece->seconds;
    }
    if (worst) {
        FOR_EACH (part, parts) {
            const CheckedGate *piece = part->document->check->gates[row];
            Status status = status_of_verdict(worst->verdict);
            worst =
                status_worst(status, status_of_verdict(piece->verdict)) == status ? worst : piece;
        }
        *gate = *worst;
        return true;
    }
    Document *merged = merge_shards(audits, error);
    if (merged)
        check_take_result(gate, merged, status_of_verdict(merged->verdict));
    else
        g_prefix_error(error, "gate [%s]: ", gate->name);
    gate->seconds = seconds;
    return merged;
}

Document *merge_shards(ShardFile **parts, GError **error) {
    if (!order_parts(&parts, error))
        return NULL;
    CheckRun *run = parts[0]->document->check;
    if (!run)
        return merge_audits(parts, error);
    for (size_t row = 0; run->gates[row]; row++)
        if (!merge_gate(parts, row, error))
            return NULL;
    run->shard = NULL;
    return check_decide(run);
}
