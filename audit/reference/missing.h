// The functions of CUDA that MPFR 4.1 lacks, each at one point. `out` does not hold `x`.
#pragma once

#include "reference/interval.h"

void enclose_sinpi(Interval *out, mpfr_srcptr x);
void enclose_cospi(Interval *out, mpfr_srcptr x);
void enclose_erfcx(Interval *out, mpfr_srcptr x);
void enclose_erfinv(Interval *out, mpfr_srcptr x);
void enclose_erfcinv(Interval *out, mpfr_srcptr x);
void enclose_bessel_i0(Interval *out, mpfr_srcptr x);
void enclose_bessel_i1(Interval *out, mpfr_srcptr x);
