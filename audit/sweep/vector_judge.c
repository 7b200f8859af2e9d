#include "sweep/vector_judge.h"

#include <glib.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

VECTORIZED static uint64_t plain_digest(const uint32_t *inputs, const uint32_t *results,
                                        size_t count) {
    uint64_t digest = 0;
    for (size_t row = 0; row < count; row++)
        digest += run_digest_term(inputs[row], canonical(results[row]));
    return digest;
}

#ifdef __x86_64__
// mix()'s factors.
#define MIX_FIRST UINT64_C(0xbf58476d1ce4e5b9)
#define MIX_SECOND UINT64_C(0x94d049bb133111eb)

typedef uint32_t EightWords __attribute__((vector_size(32), aligned(4), may_alias));
typedef uint64_t Longs __attribute__((vector_size(32)));

// AVX2 has no product of 64 bits. Taking mix()'s cross terms eight at a time, in 32 bits, saves a
// third of what a compiler makes of it. `count` is a multiple of 8.
__attribute__((target("avx2"))) static uint64_t avx2_digest(const uint32_t *inputs,
                                                            const uint32_t *results, size_t count) {
    const __m256i first = _mm256_set1_epi64x((int64_t)MIX_FIRST);
    const __m256i second = _mm256_set1_epi64x((int64_t)MIX_SECOND);
    const __m256i zero = _mm256_setzero_si256();
    Longs sum = {0};
    for (size_t row = 0; row < count; row += 8) {
        EightWords high = *(const EightWords *)(inputs + row);
        EightWords low = *(const EightWords *)(results + row);
        EightWords is_nan = (EightWords)_mm256_cmp_ps((__m256)low, (__m256)low, _CMP_UNORD_Q);
        low = (low & ~is_nan) | is_nan >> 1;
        low ^= low >> 30 ^ high << 2;
        high ^= high >> 30;
        Longs cross = (Longs)(low * (uint32_t)(MIX_FIRST >> 32) + high * (uint32_t)MIX_FIRST);
        Longs even = (Longs)_mm256_mul_epu32((__m256i)low, first) + (cross << 32);
        Longs odd = (Longs)_mm256_mul_epu32((__m256i)((Longs)low >> 32), first) +
                    (cross & ~(uint64_t)UINT32_MAX);
        even ^= even >> 27;
        odd ^= odd >> 27;
        low = (EightWords)_mm256_shuffle_ps((__m256)even, (__m256)odd, 0x88);
        high = (EightWords)_mm256_shuffle_ps((__m256)even, (__m256)odd, 0xdd);
        __m256i terms = (__m256i)(low * (uint32_t)(MIX_SECOND >> 32) + high * (uint32_t)MIX_SECOND);
        even = (Longs)_mm256_mul_epu32((__m256i)even, second) +
               (Longs)_mm256_unpacklo_epi32(zero, terms);
        odd = (Longs)_mm256_mul_epu32((__m256i)odd, second) +
              (Longs)_mm256_unpackhi_epi32(zero, terms);
        sum += (even ^ even >> 31) + (odd ^ odd >> 31);
    }
    return sum[0] + sum[1] + sum[2] + sum[3];
}
#endif

uint64_t run_digest(const uint32_t *inputs, const uint32_t *results, size_t count) {
    size_t done = 0;
    uint64_t digest = 0;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && !__builtin_cpu_supports("avx512dq")) {
        done = count - count % 8;
        digest = avx2_digest(inputs, results, done);
    }
#endif
    return digest + plain_digest(inputs + done, results + done, count - done);
}

VECTORIZED void vector_judge_aim(VectorJudge *judge, const double *values, const double *radii,
                                 size_t count) {
    judge->count = count;
#pragma GCC ivdep
    for (size_t row = 0; row < count; row++) {
        QuickTarget target = quick_target((Estimate){values[row], radii[row]});
        judge->want[row] = target.want;
        judge->exponent[row] = target.exponent;
        judge->offset[row] = target.offset;
        judge->per_size[row] = target.per_size;
        judge->is_sure[row] = target.is_sure;
    }
}

PORTABLE QuickTarget target_at(const VectorJudge *judge, size_t row) {
    return (QuickTarget){judge->want[row], judge->exponent[row], judge->offset[row],
                         judge->per_size[row], judge->is_sure[row] != 0};
}

PORTABLE void store_verdict(VectorJudge *judge, size_t row, const QuickVerdict *verdict,
                            bool taken) {
    uint32_t mask = -(uint32_t)taken;
    judge->marks[row] = (verdict->marks & mask) | (DECLINED & ~mask);
    judge->keys[METRIC_ULP][row] = verdict->keys[METRIC_ULP] & mask;
    judge->keys[METRIC_ABS][row] = verdict->keys[METRIC_ABS] & mask;
    judge->keys[METRIC_REL][row] = verdict->keys[METRIC_REL] & mask;
}

PORTABLE uint32_t kind_of_row(const VectorJudge *judge, size_t row, uint32_t result) {
    QuickTarget target = target_at(judge, row);
    return quick_kind(&target, canonical(result));
}

PORTABLE void judge_row(VectorJudge *judge, Screen screen, size_t row, uint32_t result,
                        uint32_t kind, bool finite) {
    QuickTarget target = target_at(judge, row);
    QuickVerdict verdict = quick_judge(&target, canonical(result), kind, finite);
    store_verdict(judge, row, &verdict, passes_screen(&screen, &verdict));
}

// Whether every result and `want` is a normal number of one sign, so that none has a finding.
PORTABLE bool all_ordinary(const VectorJudge *judge, const uint32_t *results) {
    uint32_t odd = 0;
    for (size_t row = 0; row < judge->count; row++)
        odd |= !is_normal_float(results[row]) | !is_normal_float(judge->want[row]) |
               (results[row] ^ judge->want[row]) >> 31;
    return odd == 0;
}

// Neighbouring inputs behave alike, so most batches take a loop in which the answer is folded.
VECTORIZED void vector_judge_results(VectorJudge *restrict judge, const Screen *screen,
                                     const uint32_t *restrict results) {
    const size_t count = judge->count;
    const Screen held = *screen;
    if (!held.is_open) {
        for (size_t row = 0; row < count; row++)
            store_verdict(judge, row, &(QuickVerdict){0}, false);
    } else if (memcmp(results, judge->want, count * sizeof *results) == 0) {
        for (size_t row = 0; row < count; row++) {
            QuickTarget target = target_at(judge, row);
            QuickVerdict verdict = quick_judge_plain(&target);
            store_verdict(judge, row, &verdict, verdict.is_sure);
        }
    } else if (all_ordinary(judge, results)) {
#pragma GCC ivdep
        for (size_t row = 0; row < count; row++)
            judge_row(judge, held, row, results[row], 0, true);
    } else {
#pragma GCC ivdep
        for (size_t row = 0; row < count; row++)
            judge->marks[row] = kind_of_row(judge, row, results[row]);
#pragma GCC ivdep
        for (size_t row = 0; row < count; row++)
            judge_row(judge, held, row, results[row], judge->marks[row],
                      is_finite_float(results[row]) & is_finite_float(judge->want[row]));
    }
    uint32_t present = 0;
    for (size_t row = 0; row < count; row++)
        present |= judge->marks[row];
    judge->marks_present = present;
}

PORTABLE uint64_t worst_in_run(Metric metric, const uint32_t *keys, const uint32_t *inputs,
                               size_t count) {
    uint32_t worst = 0;
    for (size_t row = 0; row < count; row++)
        worst = MAX(worst, keys[row]);
    if (worst == 0)
        return 0;
    uint32_t lowest = UINT32_MAX;
    for (size_t row = 0; row < count; row++)
        lowest = MIN(lowest, inputs[row] | -(uint32_t)(keys[row] != worst));
    return rank_in_run(rank_of_key(metric, worst), lowest);
}

VECTORIZED void vector_judge_tally_run(const VectorJudge *judge, const uint32_t *inputs,
                                       RunTally *tally) {
    *tally = (RunTally){0};
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        tally->worst[metric] =
            worst_in_run((Metric)metric, judge->keys[metric], inputs, judge->count);
    for (uint32_t left = judge->marks_present; left; left &= left - 1) {
        int mark = __builtin_ctz(left);
        uint32_t count = 0;
        for (size_t row = 0; row < judge->count; row++)
            count += judge->marks[row] == MARK_BIT(mark);
        tally->counts[mark] = count;
        if (mark >= KIND_COUNT)
            continue;
        size_t first = 0;
        size_t last = judge->count - 1;
        while (judge->marks[first] != MARK_BIT(mark))
            first++;
        while (judge->marks[last] != MARK_BIT(mark))
            last--;
        tally->inverted_low[mark] = ~inputs[first];
        tally->high[mark] = inputs[last];
    }
}
