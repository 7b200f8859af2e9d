// Inputs that are worth trying by name, since a random sample would miss them.
#include "core/sampling.h"

#include <glib.h>

typedef struct {
    Axis axis;
    uint64_t *bits;
    int count;
    int capacity;
} Collector;

static void collect(Collector *collector, uint64_t bits) {
    for (int i = 0; i < collector->count; i++)
        if (collector->bits[i] == bits)
            return;
    if (collector->count < collector->capacity && axis_holds(&collector->axis, bits))
        collector->bits[collector->count++] = bits;
}

static void collect_both_signs(Collector *collector, uint64_t magnitude) {
    Type type = collector->axis.type;
    collect(collector, magnitude & type_mask(type));
    if (type_is_float(type))
        collect(collector, magnitude | type_sign_bit(type));
    else if (type_is_signed_integer(type))
        collect(collector, -magnitude & type_mask(type));
}

static void collect_number(Collector *collector, double value) {
    Type type = collector->axis.type;
    collect_both_signs(collector, type_is_float(type) ? bits_of(type, value) : (uint64_t)value);
}

static void collect_specials(Collector *collector) {
    Type type = collector->axis.type;
    collect_number(collector, 0);
    collect_number(collector, 1);
    collect_number(collector, 2);
    if (!type_is_float(type)) {
        collect(collector, bits_at_ordinal(type, 0));
        collect(collector, bits_at_ordinal(type, type_mask(type)));
        return;
    }
    uint64_t normal = type_min_normal_bits(type);
    uint64_t infinity = type_infinity_bits(type);
    collect_number(collector, 0.5);
    collect(collector, infinity | normal >> 1);
    const uint64_t magnitudes[] = {infinity, 1, normal - 1, infinity - 1, normal};
    for (size_t i = 0; i < G_N_ELEMENTS(magnitudes); i++)
        collect_both_signs(collector, magnitudes[i]);
    collect_number(collector, 3);
    collect_number(collector, 100);
}

// NOLINTNEXTLINE(readability-non-const-parameter): written through the collector
int special_values(Type type, uint64_t bits[MAX_SPECIALS]) {
    Collector collector = {{.type = type, .last_position = type_mask(type)}, bits, 0, MAX_SPECIALS};
    collect_specials(&collector);
    return collector.count;
}

// NOLINTNEXTLINE(readability-non-const-parameter): written through the collector
int notable_values(const Axis *axis, uint64_t *bits, int capacity) {
    // 1 and 2 are zeros or poles of log, atanh, erfcinv and lgamma; the rest, of tan and tgamma.
    static const double landmarks[] = {1, 2, G_PI_2, G_PI, 3, 4, 0.5, 3 * G_PI_2, 2 * G_PI};
    Collector collector = {*axis, bits, 0, capacity};
    collect_specials(&collector);
    collect(&collector, axis_bits(axis, 0));
    collect(&collector, axis_bits(axis, axis->last_position));
    for (int halves = 1; halves <= 20; halves++)
        collect_number(&collector, halves / 2.0);
    for (size_t i = 0; type_is_float(axis->type) && i < G_N_ELEMENTS(landmarks); i++) {
        uint64_t landmark = bits_of(axis->type, landmarks[i]);
        for (uint64_t near = landmark - 1; near <= landmark + 1; near++)
            collect_both_signs(&collector, near);
    }
    for (int whole = 11; whole <= 32; whole++)
        collect_number(&collector, whole);
    return collector.count;
}
