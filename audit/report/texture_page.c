// A texture's audit, or a conformance run, as a page and as CSV.
#include "report/gate_page.h"
#include "report/report.h"
#include "result/texture.h"

static void add_checks(Page *page, const TextureRun *run) {
    Table table = TABLE("llrrl", "check", "result", "cases", "failures", "claim");
    bool plain = page->style == &csv_style;
    FOR_EACH (check, run->checks)
        TABLE_ADD(
            &table, check->name,
            check->skipped                ? "not run"
            : check->passed == ANSWER_YES ? "passed"
                                          : "FAILED",
            (plain ? number_decimal(TYPE_U64, check->cases) : number_grouped(check->cases)).text,
            (plain ? number_decimal(TYPE_U64, check->failures) : number_grouped(check->failures))
                .text,
            check->claim);
    page_add_table(page, &table);
}

static void conformance_page(Page *page, const Document *document) {
    page_add(page, BLOCK_TITLE, TONE_PLAIN, "Texture conformance");
    add_environment(page, document->audit->environment);
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Checks");
    add_checks(page, document->texture);
    FOR_EACH (check, document->texture->checks) {
        if (check->skipped)
            page_add(page, BLOCK_ITEM, TONE_FAINT, "%s: %s", check->name, check->skipped);
        if (check->first_failure)
            page_add(page, BLOCK_ITEM, TONE_BAD, "%s: %s", check->name, check->first_failure);
    }
    if (status_of_verdict(document->verdict) == STATUS_OK)
        page_add(page, BLOCK_LINE, TONE_GOOD, "The texture unit and its driver conform.");
    else
        page_add(page, BLOCK_LINE, TONE_BAD, "The texture unit or its driver is faulty.");
}

static const char *values_in_words(Type type, const char **values) {
    const char **words = EMPTY_LIST;
    FOR_EACH (value, values)
        APPEND(words, text_keep(number_decimal(type, value_from_text(type, value)).text));
    return text_join(", ", words);
}

static void add_points(Page *page, const TextureRun *run, Type type) {
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Fetches");
    Table table = TABLE("llll", "at", "should be", "precise", "fast");
    FOR_EACH (point, run->points) {
        // Only a float can say that a coordinate of NaN has no texel.
        bool is_void = text_equal(ITEM_AT(point->want, 0), "nan");
        TABLE_ADD(&table, values_in_words(TYPE_F32, point->at),
                  values_in_words(is_void ? TYPE_F32 : type, point->want),
                  values_in_words(type, point->values[WAY_PRECISE]),
                  values_in_words(type, point->values[WAY_FAST]));
    }
    page_add_table(page, &table);
}

static void add_findings(Page *page, const Audit *audit) {
    if (FIND(result, audit->results, list_length(result->findings)))
        page_add(page, BLOCK_HEADING, TONE_PLAIN, "Findings");
    FOR_EACH (result, audit->results)
        FOR_EACH (finding, result->findings) {
            page_add(page, BLOCK_ITEM, TONE_WARNING, "%s: %s at %s", result->variant,
                     kind_name(finding->kind), counted(finding->count, "coordinate"));
            page_add(page, BLOCK_DETAIL, TONE_PLAIN, "%s%s",
                     witness_in_words(result, &finding->witness),
                     result->channels > 1
                         ? text_format(", in channel %d", (int)finding->witness.channel.value)
                         : "");
        }
}

static void add_accuracy(Page *page, const Audit *audit) {
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Largest errors");
    Table table = TABLE("lrrrl", "build", "absolute", "relative", "ULP", "largest absolute error");
    FOR_EACH (result, audit->results)
        TABLE_ADD(&table, result->variant, maximum_in_words(result, METRIC_ABS).text,
                  maximum_in_words(result, METRIC_REL).text,
                  result->type == TYPE_F32 ? maximum_in_words(result, METRIC_ULP).text : "-",
                  result_error(result, METRIC_ABS) > 0
                      ? witness_in_words(result, &result->max[METRIC_ABS]->witness)
                      : "-");
    page_add_table(page, &table);
    const Result *first = audit->results[0];
    page_add(page, BLOCK_LINE, TONE_FAINT,
             "%s of %s coordinates, sampled (seed %s), half of them on the hardware's ties: %s",
             number_grouped(first->inputs).text,
             number_rounded(g_ascii_strtod(first->domain_size, NULL), 2).text, first->sample->seed,
             ranges_in_words(first));
}

static void add_growth(Page *page, const TextureRun *run) {
    page_add(page, BLOCK_HEADING, TONE_PLAIN,
             "Largest error by width, between texels of 0 and 1 (sampled)");
    Table table = TABLE("rrrr", "width", "precise", "fast", "rounding the coordinate to float");
    FOR_EACH (row, run->growth)
        TABLE_ADD(&table, number_grouped((uint64_t)row->width).text,
                  error_in_words(row->max_abs[WAY_PRECISE]).text,
                  error_in_words(row->max_abs[WAY_FAST]).text,
                  error_in_words(row->coordinate_rounding).text);
    page_add_table(page, &table);
}

static void add_throughput(Page *page, const Document *document) {
    if (FIND(result, document->audit->results, !result->throughput)) {
        page_add(page, BLOCK_LINE, TONE_FAINT, "Throughput was not measured%s.",
                 document->texture->model ? ": that needs a GPU" : "");
        return;
    }
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "Fetches a second");
    Table table = TABLE("lrlrl", "build", "from cache", "gain", "through memory", "gain");
    FOR_EACH (result, document->audit->results)
        TABLE_ADD(&table, result->variant,
                  rate_in_words(result->throughput->compute.per_second).text,
                  speedup_in_words(result, TIMING_COMPUTE).text,
                  rate_in_words(result->throughput->memory.per_second).text,
                  speedup_in_words(result, TIMING_MEMORY).text);
    page_add_table(page, &table);
    const Throughput *first = document->audit->results[0]->throughput;
    if (throughput_is_recorded(first))
        page_add(page, BLOCK_LINE, TONE_FAINT,
                 "Throughput was not measured here: it is recorded, on an %s, at a size of %s.",
                 first->device, first->size);
}

static void descriptor_page(Page *page, const Document *document) {
    const TextureRun *run = document->texture;
    const TextureSettings *settings = run->descriptor;
    const Audit *audit = document->audit;
    page_add(page, BLOCK_TITLE, TONE_PLAIN, "%s texture, %s, %s memory: %s read, %s filter, %s%s",
             settings->texel, settings->size, settings->memory, settings->read, settings->filter,
             settings->address, settings->normalized_coords ? ", normalized coordinates" : "");
    add_environment(page, audit->environment);
    if (run->error) {
        page_add(page, BLOCK_HEADING, TONE_PLAIN, "Invalid descriptor");
        page_add(page, BLOCK_ITEM, TONE_BAD, "cudaCreateTextureObject gives %s", run->error);
        page_add(page, BLOCK_DETAIL, TONE_PLAIN, "%s", run->cause);
        page_add(page, BLOCK_DETAIL, TONE_PLAIN, "%s", run->remedy);
        return;
    }
    if (run->model)
        page_add(page, BLOCK_LINE, TONE_FAINT, "%s", run->model);
    page_add(page, BLOCK_LINE, TONE_GOOD, "The descriptor is valid. Fetch it with %s.",
             settings->fetch);
    page_add(page, BLOCK_LINE, TONE_FAINT,
             "fast is the texture unit; precise is float arithmetic, by mathaudit/tex.cuh.");
    if (list_length(audit->warnings))
        page_add(page, BLOCK_HEADING, TONE_PLAIN, "Warnings");
    FOR_EACH (warning, audit->warnings)
        page_add(page, BLOCK_ITEM, TONE_WARNING, "%s", warning);
    add_findings(page, audit);
    if (audit->results[0]->sample) {
        add_accuracy(page, audit);
        add_growth(page, run);
        add_throughput(page, document);
    } else {
        add_points(page, run, audit->results[0]->type == TYPE_F32 ? TYPE_F32 : TYPE_I32);
    }
}

const char *texture_verdict_in_words(const Document *document) {
    const TextureRun *run = document->texture;
    const TextureCheck *failed = FIND(check, run->checks, check->first_failure);
    if (run->checks)
        return failed ? text_format("%s: %s", failed->name, failed->first_failure)
                      : "the texture unit and its driver conform";
    if (run->error)
        return text_format("%s. %s", run->error, run->cause);
    return document->audit->results[0]->gate
               ? audit_verdict_in_words(document)
               : "the descriptor is valid; no limit binds its accuracy";
}

void texture_page(Page *page, const Document *document) {
    if (list_length(document->audit->results) && document->audit->results[0]->gate)
        add_limits(page, document);
    else
        page_add(page, BLOCK_ANSWER, verdict_tone(document->verdict), "%s: %s",
                 verdict_in_words(document->verdict), document->texture->message);
    (document->texture->checks ? conformance_page : descriptor_page)(page, document);
}

static void points_csv(Page *page, const TextureRun *run) {
    Table table = TABLE("llllll", "u", "v", "channel", "want", "precise", "fast");
    FOR_EACH (point, run->points)
        FOR_EACH (want, point->want)
            TABLE_ADD(&table, ITEM_AT(point->at, 0), ITEM_AT(point->at, 1),
                      number_decimal(TYPE_U64, want_index).text, want,
                      ITEM_AT(point->values[WAY_PRECISE], want_index),
                      ITEM_AT(point->values[WAY_FAST], want_index));
    page_add_table(page, &table);
}

void texture_csv(Page *page, const Document *document) {
    const TextureRun *run = document->texture;
    if (run->checks) {
        add_checks(page, run);
    } else if (run->error) {
        Table table = TABLE("lll", "error", "cause", "remedy");
        TABLE_ADD(&table, run->error, run->cause, run->remedy);
        page_add_table(page, &table);
    } else if (list_length(run->points)) {
        points_csv(page, run);
    } else {
        audit_csv(page, document);
    }
}
