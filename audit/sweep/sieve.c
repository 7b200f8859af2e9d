#include "sweep/sieve.h"

// A wider margin, in ULP, would leave too many rows.
#define WIDEST_MARGIN 0x1p-8
// The share of an error that the roundings of either judge may be.
#define ROUNDING 0x1p-20F
// No limit counts as having excused an error under this, in ULP.
#define NEXT_TO_EXACT 0x1p-12

// A row's code is 0 for an error under 1/2 ULP, or else 1 + its bin, with these added.
enum { BIN_BITS = 0x1f, IS_EXCUSED = 0x20, IS_OVER = 0x40, OVER_BITS = 0xc0, IS_LEFT = 0xff };

bool sieve_aim(Sieve *sieve, const Reference *reference, const Input *first, const Input *last) {
    Curve curve;
    if (!curve_fit(&curve, reference, first, last, WIDEST_MARGIN * 0x1p-24))
        return false;
    int exponent = spacing_exponent(TYPE_F32, curve.coefficients[0]);
    double per_ulp = copysign(power_of_two(23 - exponent), curve.coefficients[0]);
    double c[4];
    for (int k = 0; k < 4; k++)
        c[k] = curve.coefficients[k] * per_ulp;
    const double t = curve.reach;
    double bend = t * t * (fabs(c[2]) + t * fabs(c[3]));
    double spread = t * fabs(c[1]) + bend;
    double margin = (curve.radius + curve.noise) * fabs(per_ulp) +
                    (fabs(c[0] - rint(c[0])) + bend + spread * 0x1p-24) * ROUNDING / 2;

    // How near the exact value comes to the floats that are spaced otherwise, or are findings.
    double lowest = exponent == -126 ? 1 : 0x1p23;
    double highest = exponent == 127 ? 0x1p24 - 1 : 0x1p24;
    double room = fmin(c[0] - lowest, highest - c[0]) - spread - margin;
    if (!(room > 0 && exponent <= 127 && margin <= WIDEST_MARGIN))
        return false;
    memset(sieve->left, 0, sizeof sieve->left);
    sieve->centre = curve.centre;
    sieve->base = float_bits((float)(rint(c[0]) / per_ulp));
    sieve->slope = (float)c[1];
    sieve->rest[0] = (float)(c[0] - rint(c[0]));
    sieve->rest[1] = (float)(c[1] - sieve->slope);
    sieve->rest[2] = (float)c[2];
    sieve->rest[3] = (float)c[3];
    sieve->margin = (float)margin;
    sieve->cap = (float)(room + 1) * (1 - ROUNDING);
    sieve->ulp = power_of_two(exponent - 23);
    sieve->size = (Interval){fmax(c[0] - spread - 1, 0x1p23), fmax(c[0] + spread + 1, 0x1p23)};
    return true;
}

// Errors from `low` to `high` may lie on either side of some edge.
typedef struct {
    float low;
    float high;
} Doubt;

typedef struct {
    float stop;    // rows that may reach this are left
    Doubt over;    // the most that any limit allows
    Doubt excused; // the most that a second one allows
} Edges;

// Where the true error is `edge`, the bits of the sieve's are over the first, and up to the second.
static int32_t bits_under(const Sieve *sieve, float edge) {
    return (int32_t)float_bits(edge * (1 - ROUNDING) - sieve->margin) - 1;
}

static int32_t bits_over(const Sieve *sieve, float edge) {
    return (int32_t)float_bits(edge * (1 + ROUNDING) + sieve->margin);
}

// Gives the largest error. The bits of errors are in order, and those of a negative edge under all.
PORTABLE float code_rows_as(const Sieve *sieve, const RunResults *run, Edges edges, bool has_limits,
                            uint8_t *restrict codes) {
    const uint32_t *inputs = run->inputs;
    const uint32_t *results = run->results;
    const size_t count = run->count;
    const uint32_t centre = sieve->centre;
    const uint32_t base = sieve->base;
    const float slope = sieve->slope;
    const float c[] = {sieve->rest[0], sieve->rest[1], sieve->rest[2], sieve->rest[3]};
    const int32_t stop = bits_under(sieve, edges.stop);
    const int32_t over[] = {bits_under(sieve, edges.over.low), bits_over(sieve, edges.over.high)};
    const int32_t excused[] = {bits_under(sieve, edges.excused.low),
                               bits_over(sieve, edges.excused.high)};
    // The histogram's edges are powers of two, and none is in doubt over more floats than 1/2.
    const int32_t doubt = (int32_t)float_bits(0.5F) - bits_under(sieve, 0.5F);
    const int32_t shift = doubt - (int32_t)float_bits(0.25F);
    _Alignas(64) int32_t wide[SIEVE_ROWS];
    int32_t largest = 0;
    for (size_t row = 0; row < count; row++) {
        float t = (float)(int32_t)(inputs[row] - centre);
        float rest = fmaf(fmaf(fmaf(c[3], t, c[2]), t, c[1]), t, c[0]);
        float steps = (float)(int32_t)(results[row] - base);
        int32_t error = (int32_t)float_bits(fabsf(fmaf(-slope, t, steps) - rest));
        int32_t place = MAX(error, (int32_t)float_bits(0.375F)) + shift;
        int32_t code = place >> 23 | -((place & 0x7fffff) < 2 * doubt) | -(error > stop);
        if (has_limits) {
            code |= (int32_t)pick(error > over[1], IS_OVER, -(uint32_t)(error > over[0]));
            code |= (int32_t)pick(error > excused[1], IS_EXCUSED, -(uint32_t)(error > excused[0]));
        }
        wide[row] = code;
        largest = MAX(largest, error);
    }
    // In the same loop, GCC would narrow each mask by itself.
    for (size_t row = 0; row < count; row++)
        codes[row] = (uint8_t)wide[row];
    return float_of_bits((uint32_t)largest);
}

VECTORIZED static float code_rows(const Sieve *sieve, const RunResults *run, Edges edges,
                                  uint8_t *codes) {
    return limits_are_numeric(run->limits) ? code_rows_as(sieve, run, edges, true, codes)
                                           : code_rows_as(sieve, run, edges, false, codes);
}

// How many codes have `value` in the bits of `mask`. Those past the last row are 0.
VECTORIZED static uint32_t count_codes(const uint8_t *codes, size_t count, uint8_t mask,
                                       uint8_t value) {
    typedef uint8_t Codes __attribute__((vector_size(CODES_AT_ONCE), aligned(1), may_alias));
    Codes counts = {0};
    for (size_t row = 0; row < count; row += CODES_AT_ONCE)
        counts -= (Codes)((*(const Codes *)(codes + row) & mask) == value);
    uint32_t total = 0;
    for (int lane = 0; lane < CODES_AT_ONCE; lane++)
        total += counts[lane];
    return total;
}

// What an error of 1 in a metric may be in ULP.
static Interval unit_of(const Sieve *sieve, Metric metric) {
    return metric == METRIC_ULP   ? (Interval){1, 1}
           : metric == METRIC_ABS ? (Interval){1 / sieve->ulp, 1 / sieve->ulp}
                                  : sieve->size;
}

static double error_of_rank(uint64_t rank) {
    return rank ? double_of_bits(rank - 1) : 0;
}

// The least error that may break the documented bound.
static double documented_edge(const Sieve *sieve, const Screen *screen) {
    double edge = screen->floats + 0.5;
    const uint32_t keys[] = {[METRIC_ABS] = screen->abs_key, [METRIC_REL] = screen->rel_key};
    for (Metric metric = METRIC_ABS; metric < METRIC_COUNT; metric++)
        if (keys[metric] != UINT32_MAX)
            edge = MIN(edge, error_of_rank(rank_of_key(metric, keys[metric])) *
                                 unit_of(sieve, metric).low);
    return edge;
}

// The least error that may displace a witness of a maximum.
static double record_edge(const Sieve *sieve, const Binade *binade) {
    double edge = INFINITY;
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        edge = MIN(edge, error_of_rank(binade->worst[metric].rank) * unit_of(sieve, metric).low);
    return edge;
}

// Sets the bands, and gives the limit that allows the most. Lowers `record` to the least error that
// may displace the witness of the limits.
static Metric place_limits(const Sieve *sieve, const Limits *limits, const Binade *binade,
                           Edges *edges, double *record) {
    Interval allowed[METRIC_COUNT];
    Metric widest = METRIC_ULP;
    double per_excess = 0;
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        Interval unit = unit_of(sieve, metric);
        double max = limits->max[metric];
        allowed[metric] = (Interval){max * unit.low, max * unit.high};
        widest = allowed[metric].low > allowed[widest].low ? metric : widest;
        per_excess = MAX(per_excess, max == 0 ? unit.low : allowed[metric].low);
    }
    Interval second = {-1, -1};
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        if (metric != widest)
            second = (Interval){MAX(second.low, allowed[metric].low),
                                MAX(second.high, allowed[metric].high)};
    edges->over =
        (Doubt){(float)allowed[widest].low, (float)MAX(allowed[widest].high, second.high)};
    edges->excused = limits_are_several(limits) ? (Doubt){(float)MAX(second.low, NEXT_TO_EXACT),
                                                          (float)MAX(second.high, NEXT_TO_EXACT)}
                                                : (Doubt){INFINITY, INFINITY};
    double excess = error_of_rank(binade->cells[MARK_OVER_LIMIT].witness.rank);
    *record = MIN(*record, MAX(allowed[widest].low, excess * per_excess));
    return widest;
}

// The first and the last row that is over the limits give their hull.
static void leave_ends_of_over(uint8_t *codes, size_t count) {
    uint32_t over = count_codes(codes, count, OVER_BITS, IS_OVER);
    for (uint32_t end = 0; end < MIN(over, 2); end++) {
        size_t row = end ? count - 1 : 0;
        while ((codes[row] & OVER_BITS) != IS_OVER)
            row = end ? row - 1 : row + 1;
        codes[row] = IS_LEFT;
    }
}

bool sieve_results(Sieve *sieve, const RunResults *run, const Binade *binade, Sifted *sifted) {
    enum { FEW_LEFT = 48 };
    const size_t count = run->count;
    const bool has_limits = limits_are_numeric(run->limits);
    Edges edges = {0};
    double record = record_edge(sieve, binade);
    if (has_limits)
        sifted->widest = place_limits(sieve, run->limits, binade, &edges, &record);
    double most = MIN(sieve->cap, documented_edge(sieve, &run->screen));

    uint8_t *codes = sifted->codes;
    memset(codes + count, 0, CODES_AT_ONCE);
    edges.stop = (float)MIN(most, record);
    float largest = code_rows(sieve, run, edges, codes);
    uint32_t left = count_codes(codes, count, IS_LEFT, IS_LEFT);
    // Where many rows beat the worst so far, only those near the worst of this run can matter.
    float highest = largest * (1 + ROUNDING) + sieve->margin;
    double rival =
        (largest * (1 - 2 * ROUNDING) - sieve->margin) * sieve->size.low / sieve->size.high;
    if (left > FEW_LEFT && highest < sieve->cap && MIN(most, rival) > edges.stop) {
        edges.stop = (float)MIN(most, rival);
        code_rows(sieve, run, edges, codes);
        left = count_codes(codes, count, IS_LEFT, IS_LEFT);
    }
    if (left > count / 4)
        return false;

    sifted->bins = (int)(float_bits(MIN(highest, edges.stop)) >> 23) - (127 - 2);
    if (has_limits && highest > edges.over.low)
        leave_ends_of_over(codes, count);
    for (const uint8_t *at = codes; (at = memchr(at, IS_LEFT, (size_t)(codes + count - at))); at++)
        sieve->left[(at - codes) / 64] |= UINT64_C(1) << (at - codes) % 64;
    return true;
}

size_t sieve_list_left(const Sieve *sieve, uint16_t *rows) {
    size_t count = 0;
    for (int word = 0; word < SIEVE_ROWS / 64; word++)
        for (uint64_t bits = sieve->left[word]; bits; bits &= bits - 1)
            rows[count++] = (uint16_t)(word * 64 + __builtin_ctzll(bits));
    return count;
}

void sieve_count(const RunResults *run, Sifted *sifted, const uint16_t *left, size_t left_count,
                 Tally *tally, Census *census) {
    Binade *binade = &tally->binades[binade_of(TYPE_F32, run->inputs[0])];
    uint8_t *codes = sifted->codes;
    for (size_t n = 0; n < left_count; n++)
        codes[left[n]] = IS_LEFT;
    binade->inputs += run->count - left_count;
    for (int bin = 0; bin < sifted->bins; bin++)
        tally->counts[MARK_FIRST_BIN + MIN(bin, BIN_COUNT - 1)] +=
            count_codes(codes, run->count, BIN_BITS, (uint8_t)(bin + 1));
    if (limits_are_numeric(run->limits))
        binade->cells[MARK_OVER_LIMIT].count += count_codes(codes, run->count, OVER_BITS, IS_OVER);
    if (limits_are_several(run->limits))
        census->excused[sifted->widest] +=
            count_codes(codes, run->count, IS_OVER | IS_EXCUSED, IS_EXCUSED);
}
