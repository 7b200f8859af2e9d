// The functions of CUDA that MPFR 4.1 lacks, each at one point. `out` does not hold `x`.
#pragma once

#include "reference/interval.h"

void enclose_sinpi(MpInterval *out, mpfr_srcptr x);
void enclose_cospi(MpInterval *out, mpfr_srcptr x);
void enclose_erfcx(MpInterval *out, mpfr_srcptr x);
void enclose_erfinv(MpInterval *out, mpfr_srcptr x);
void enclose_erfcinv(MpInterval *out, mpfr_srcptr x);
void enclose_bessel_i0(MpInterval *out, mpfr_srcptr x);
void enclose_bessel_i1(MpInterval *out, mpfr_srcptr x);
