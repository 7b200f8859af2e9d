// Finds keys that a saved result lacks although its other keys call for them. The tables cannot
// require these, since a texture, a digest or a result of the first release has none.
#include "result/texture.h"
#include "saved/saved.h"

static bool lacks(const char *const *absent, const char *key) {
    return absent && g_strv_contains(absent, key);
}

static const char *missing_from_result(const Document *document, const Result *result) {
    static const GateResult no_gate;
    const GateResult *gate = result->gate ? result->gate : &no_gate;
    const InputSample *sample = result->sample;
    Result **all = document->audit->results;
    bool is_sweep = document->kind == DOCUMENT_AUDIT;
    bool is_recorded = throughput_is_recorded(result->throughput);
    // The first release wrote neither of these, and every later one writes both.
    bool is_later =
        is_sweep && !(lacks(result->absent, "place") && lacks(result->absent, "yardstick_nan"));
    FOR_EACH (argument, result->arguments)
        if (!argument->range || (is_sweep && !argument->is_default))
            return text_format("arguments[%zu].%s", argument_index,
                               argument->range ? "default" : "range");
    const struct {
        const char *key;
        bool is_missing;
    } keys[] = {
        {"flags", is_sweep && !result->flags},
        {"lead", is_sweep && !result->lead},
        {"documented", is_sweep && lacks(result->absent, "documented")},
        {"builds", result->label && !result->builds},
        {"label",
         !result->label &&
             FIND(other, all, other->label && text_equal(other->subject, result->subject))},
        {"findings", result->reference && !result->findings},
        {"unsettled", result->reference && !result->unsettled.is_known},
        {"sample.checksum", sample && result->inputs_file && !sample->checksum},
        {"sample.seed", sample && !sample->checksum && !sample->seed},
        {"sample.may_repeat", sample && !sample->checksum && !sample->may_repeat},
        {"yardstick_nan", is_later && lacks(result->absent, "yardstick_nan")},
        {"gate.is_named", is_later && result->gate && !gate->is_named},
        {"gate.unjudged", is_later && lacks(gate->absent, "unjudged")},
        {"gate.readings", is_later && gate->binds && lacks(gate->absent, "readings")},
        {"gate.refuted", gate->limits.assertion && lacks(gate->absent, "refuted")},
        {"throughput.device", is_recorded && !result->throughput->device},
        {"throughput.size", is_recorded && !is_sweep && !result->throughput->size},
        {"shard", !result->shard && FIND(other, all, other->shard)},
    };
    for (size_t k = 0; k < G_N_ELEMENTS(keys); k++)
        if (keys[k].is_missing)
            return keys[k].key;
    return NULL;
}

const char *missing_key(const Document *document) {
    const Audit *audit = document->audit;
    if (document->check && !document->check->shard)
        FOR_EACH (gate, document->check->gates)
            if (FIND(result, document_results(gate->result), result->shard))
                return "shard";
    if (!audit)
        return NULL;
    if (document->kind == DOCUMENT_AUDIT && !audit->environment->target)
        return "environment.target";
    const TextureRun *run = document->texture;
    if (run && !run->checks) {
        if (!run->descriptor || !audit->results || (!run->error && !*audit->results))
            return run->descriptor ? "results" : "descriptor";
        if (run->error && !(run->cause && run->remedy))
            return run->cause ? "remedy" : "cause";
    }
    FOR_EACH (result, audit->results) {
        const char *key = missing_from_result(document, result);
        if (key)
            return text_format("results[%zu].%s", result_index, key);
    }
    return NULL;
}
