// Walks outwards from a range, one argument at a time, to the first input where a fast function
// goes wrong. The steps double at first and then stay a sixteenth of a binade, and the last is
// refined.
#include "tune/tuner.h"

#include "core/judge.h"

#include <float.h>

enum { LONGEST_STEP = 1 << 19, REFINEMENT = 256 };

typedef struct {
    const Runner *precise, *fast;
    double limit, scale;
    RangeTrap *nearest;
    uint64_t distance; // of it from the range, in floats
} TrapSearch;

// A walk along one argument from `start`, which is an end of its range.
typedef struct {
    Input start;
    int argument;
    bool rises;
    float lowest;
} TrapWalk;

static const char *kind_of_trap(const TrapSearch *search, double got, double want) {
    uint32_t kinds =
        classify(TYPE_F32, got, want) & ~MARK_BIT(MARK_ZERO_SIGN) & ~MARK_BIT(MARK_WRONG_SIGN);
    double size = fmax(fabs(want), fmax(search->scale, FLT_MIN));
    bool is_far = fabs(got - want) > search->limit * size;
    if (kinds && (search->scale == 0 || !isfinite(got) || !isfinite(want)))
        return kind_name((Mark)__builtin_ctz(kinds));
    return is_far ? "error" : NULL;
}

// Tries the inputs at these distances. `first` gets the index of the first trap, or their count.
static bool try_distances(TrapSearch *search, const TrapWalk *walk, uint64_t *distances,
                          size_t *first, GError **error) {
    const Signature *signature = &search->fast->build->subject->signature;
    size_t count = list_length(distances);
    Batch batch = batch_new(signature, count);
    uint64_t start = ordinal_of(TYPE_F32, walk->start.bits[walk->argument]);
    for (size_t d = 0; d < count; d++) {
        Input input = walk->start;
        input.bits[walk->argument] =
            bits_at_ordinal(TYPE_F32, walk->rises ? start + distances[d] : start - distances[d]);
        batch_set(signature, &batch, d, &input);
    }
    g_autofree uint32_t *got = g_new(uint32_t, count);
    g_autofree uint32_t *want = g_new(uint32_t, count);
    bool has_run = runner_evaluate(search->fast, &batch, got, error) &&
                   runner_evaluate(search->precise, &batch, want, error);
    const char *kind = NULL;
    for (*first = 0; has_run && *first < count; ++*first)
        if ((kind = kind_of_trap(search, float_of_bits(got[*first]), float_of_bits(want[*first]))))
            break;
    if (kind && distances[*first] < search->distance) {
        Input input = batch_get(signature, &batch, *first);
        search->distance = distances[*first];
        search->nearest =
            RECORD(RangeTrap, kind, point_to_texts(signature, &input),
                   value_to_text(TYPE_F32, got[*first]), value_to_text(TYPE_F32, want[*first]));
    }
    batch_clear(&batch);
    return has_run;
}

static bool walk_out(TrapSearch *search, const TrapWalk *walk, GError **error) {
    uint64_t start = ordinal_of(TYPE_F32, walk->start.bits[walk->argument]);
    uint64_t end = ordinal_of(TYPE_F32, float_bits(walk->rises ? INFINITY : walk->lowest));
    uint64_t reach = MIN(walk->rises ? end - start : start - end, search->distance);
    uint64_t *distances = NULL;
    for (uint64_t distance = 1; distance < reach; distance += MIN(distance, LONGEST_STEP))
        APPEND(distances, distance);
    APPEND(distances, reach);
    for (uint64_t passed = 0; reach;) {
        size_t first = 0;
        if (!try_distances(search, walk, distances, &first, error))
            return false;
        if (first == list_length(distances))
            break;
        passed = first ? distances[first - 1] : passed;
        uint64_t failed = distances[first];
        reach = failed - passed - 1;
        distances = NULL;
        for (uint64_t step = 1; step <= REFINEMENT; step++)
            APPEND(distances, passed + ((failed - passed) * step + REFINEMENT - 1) / REFINEMENT);
    }
    return true;
}

bool find_trap(const Runner *precise, const Runner *fast, const FastLine *line,
               bool is_of_magnitude, double limit, double scale, RangeTrap **trap, GError **error) {
    TrapSearch search = {precise, fast, limit, scale, .distance = UINT64_MAX};
    unsigned corners = 1U << list_length(line->met);
    for (unsigned corner = 0; corner < corners; corner++) {
        TrapWalk walk = {.lowest = is_of_magnitude ? 0 : -INFINITY};
        FOR_EACH (range, line->met)
            walk.start.bits[range_index] =
                value_from_text(TYPE_F32, range->ends[corner >> range_index & 1]);
        for (; line->met[walk.argument] && !(is_of_magnitude && walk.argument); walk.argument++) {
            walk.rises = corner >> walk.argument & 1;
            if (!walk_out(&search, &walk, error))
                return false;
        }
    }
    *trap = search.nearest;
    return true;
}
