// The values that one argument takes, numbered from 0. Compiled for host and device.
#pragma once

#include "core/floats.h"

typedef enum {
    AXIS_SPAN,     // consecutive values of the type
    AXIS_INTEGERS, // the whole numbers of an interval, in a floating type
    AXIS_TIED,     // always equal to another argument
} AxisKind;

typedef struct {
    Type type;
    AxisKind kind;
    uint64_t first; // an ordinal, or for AXIS_INTEGERS a signed integer
    uint64_t last_position;
    int tied_to; // never itself tied
    bool given;  // by the user, and not a default
} Axis;

typedef struct {
    double low;
    double high;
} Interval;

// The argument that this one takes its values from: itself, unless it is tied.
PORTABLE int axis_root(const Axis *axes, int argument) {
    return axes[argument].kind == AXIS_TIED ? axes[argument].tied_to : argument;
}

PORTABLE bool axis_is_free(const Axis *axis) {
    return axis->kind != AXIS_TIED && axis->last_position > 0;
}

PORTABLE uint64_t axis_bits(const Axis *axis, uint64_t position) {
    if (axis->kind == AXIS_INTEGERS)
        return bits_of(axis->type, (double)(int64_t)(axis->first + position));
    return bits_at_ordinal(axis->type, axis->first + position);
}

// NaN where the axis runs on past infinity.
PORTABLE Interval axis_ends(const Axis *axis) {
    Interval ends = {value_of(axis->type, axis_bits(axis, 0)),
                     value_of(axis->type, axis_bits(axis, axis->last_position))};
    return ends;
}

// Above last_position if the axis does not hold the pattern.
PORTABLE uint64_t axis_position(const Axis *axis, uint64_t bits) {
    if (axis->kind != AXIS_INTEGERS)
        return ordinal_of(axis->type, bits) - axis->first;
    double value = value_of(axis->type, bits);
    bool whole = fabs(value) <= 0x1p53 && value == rint(value) && bits != type_sign_bit(axis->type);
    return whole ? (uint64_t)(int64_t)value - axis->first : UINT64_MAX;
}

PORTABLE bool axis_holds(const Axis *axis, uint64_t bits) {
    return axis_position(axis, bits) <= axis->last_position;
}

PORTABLE bool axis_is_subnormal(const Axis *axis) {
    return axis->kind == AXIS_SPAN && bits_are_subnormal(axis->type, axis_bits(axis, 0)) &&
           bits_are_subnormal(axis->type, axis_bits(axis, axis->last_position)) &&
           !axis_holds(axis, 0);
}

// The value of the axis nearest to a finite number.
PORTABLE uint64_t axis_bits_near(const Axis *axis, double value) {
    uint64_t first = axis_bits(axis, 0);
    uint64_t last = axis_bits(axis, axis->last_position);
    if (value <= value_of(axis->type, first))
        return first;
    if (value >= value_of(axis->type, last))
        return last;
    if (type_is_float(axis->type))
        return bits_of(axis->type, axis->kind == AXIS_INTEGERS ? rint(value) + 0.0 : value);
    uint64_t whole = value < 0 ? (uint64_t)(int64_t)rint(value) : (uint64_t)rint(value);
    return whole & type_mask(axis->type);
}
