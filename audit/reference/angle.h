// Huge angles such as x/y, whose sine needs more of their bits than a ball has.
#pragma once

#include "reference/columns.h"

// The steps that an angle is worked out from, last first.
typedef struct {
    int count; // 0 unless they are few, and only add, multiply, divide and take roots
    const Step *steps[16];
    const double *constants;
} AngleFormula;

// That of the operand of `step`.
AngleFormula angle_formula(Code code, const Step *step);

// Works out an angle of about 2^exponent at length, and gives its part of a turn as a sum that is
// within TURN_ERROR. Fails where a value is zero or not finite, or too much cancels.
bool angle_in_turns(const AngleFormula *formula, Column *arguments, size_t row, double exponent,
                    double turns[2]);

#define TURN_ERROR 0x1p-90
