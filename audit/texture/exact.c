#include "texture/exact.h"

#include "reference/settle.h"

// Two weights of up to 151 bits each, times texels whose places span 277, with room for the sum.
enum { EXACT_PRECISION = 640 };

static Span span_at(const Descriptor *descriptor, float coordinate, int size) {
    // The product has at most 24 + 18 bits, and fmod is exact.
    double position = (double)coordinate * (descriptor->normalized_coords ? size : 1);
    AddressMode mode = descriptor_address(descriptor);
    if (mode == cudaAddressModeWrap || mode == cudaAddressModeMirror)
        position = fmod(position, 2.0 * size);
    else
        position = CLAMP(position, -1.5, size + 1.5);
    if (isnan(position))
        return (Span){NAN, 0, 0};
    double centre = floor(position) + 0.5;
    int step = descriptor->linear ? (position > centre) - (position < centre) : 0;
    return (Span){position, (int64_t)floor(position), step};
}

Footprint footprint_at(const Texture *texture, Coordinate at) {
    const Descriptor *descriptor = &texture->descriptor;
    return (Footprint){texture, span_at(descriptor, at.u, descriptor->width),
                       descriptor->height ? span_at(descriptor, at.v, descriptor->height)
                                          : (Span){0}};
}

static double divisor_of(const Descriptor *descriptor) {
    return descriptor->normalized_read ? (double)full_scale(descriptor->texel.type) : 1;
}

// A texel before any division by the full scale. `column` and `row` are 0 for the nearest.
static double corner(const Footprint *footprint, int column, int row, int channel) {
    const Descriptor *descriptor = &footprint->texture->descriptor;
    if (isnan(footprint->x.position) || isnan(footprint->y.position))
        return NAN;
    uint32_t bits =
        texture_texel(footprint->texture, footprint->x.nearest + column * footprint->x.step,
                      footprint->y.nearest + row * footprint->y.step, channel);
    double value = value_of(descriptor->texel.type, bits);
    return descriptor->normalized_read ? MAX(value, -divisor_of(descriptor)) : value;
}

static double weight_of(const Span *span, int which) {
    double other = span->step ? fabs(span->position - ((double)span->nearest + 0.5)) : 0;
    return which ? other : 1 - other;
}

Target footprint_estimate(const Footprint *footprint, int channel) {
    const Descriptor *descriptor = &footprint->texture->descriptor;
    double sum = -0.0;
    double size = 0;
    for (int row = 0; row <= (footprint->y.step != 0); row++)
        for (int column = 0; column <= (footprint->x.step != 0); column++) {
            double term = corner(footprint, column, row, channel) *
                          weight_of(&footprint->x, column) * weight_of(&footprint->y, row);
            sum += term;
            size += fabs(term);
        }
    if (judged_type(descriptor) == TYPE_F64)
        return (Target){sum, power_of_two(MAX(spacing_exponent(TYPE_F64, sum), 0) - 52), 0, 0};
    // Fewer than 16 roundings reach each term.
    bool is_exact =
        !isfinite(sum) || !(footprint->x.step || footprint->y.step || descriptor->normalized_read);
    double divisor = divisor_of(descriptor);
    return target_of_estimate(TYPE_F32,
                              (Estimate){sum / divisor, is_exact ? 0 : size / divisor * 0x1p-49});
}

static void apply_weight(mpfr_t term, const Span *span, int which) {
    if (!span->step)
        return;
    MPFR_DECL_INIT(weight, EXACT_PRECISION);
    mpfr_set_d(weight, span->position, MPFR_RNDN);
    mpfr_sub_d(weight, weight, (double)span->nearest + 0.5, MPFR_RNDN);
    mpfr_abs(weight, weight, MPFR_RNDN);
    if (!which)
        mpfr_ui_sub(weight, 1, weight, MPFR_RNDN);
    mpfr_mul(term, term, weight, MPFR_RNDN);
}

Target footprint_settle(const Footprint *footprint, int channel) {
    const Descriptor *descriptor = &footprint->texture->descriptor;
    if (judged_type(descriptor) == TYPE_F64)
        return footprint_estimate(footprint, channel);
    __attribute__((cleanup(interval_clear))) MpInterval exact;
    interval_init(&exact, EXACT_PRECISION);
    mpfr_set_zero(exact.low, -1);
    MPFR_DECL_INIT(term, EXACT_PRECISION);
    for (int row = 0; row <= (footprint->y.step != 0); row++)
        for (int column = 0; column <= (footprint->x.step != 0); column++) {
            mpfr_set_d(term, corner(footprint, column, row, channel), MPFR_RNDN);
            apply_weight(term, &footprint->x, column);
            apply_weight(term, &footprint->y, row);
            mpfr_add(exact.low, exact.low, term, MPFR_RNDN);
        }
    interval_around(&exact, mpfr_div_d(exact.low, exact.low, divisor_of(descriptor), MPFR_RNDN));
    return target_of_interval(TYPE_F32, &exact, true);
}
