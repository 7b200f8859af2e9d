// The usual way to audit a function on a CPU, as a yardstick for the emulator: compare libm's expf
// with exp, one input at a time. Prints results judged per second of CPU time.
#include "core/floats.h"

#include <stdio.h>
#include <time.h>

// Coprime to 2^32, so the inputs are spread over every binade.
enum { STRIDE = 13 };

int main(void) {
    clock_t start = clock();
    double worst = 0;
    uint64_t count = 0;
    for (uint64_t bits = 0; bits <= UINT32_MAX; bits += STRIDE, count++) {
        float x = float_of_bits((uint32_t)bits);
        double exact = exp((double)x);
        double error =
            fabs((double)expf(x) - exact) * power_of_two(23 - spacing_exponent(TYPE_F32, exact));
        worst = error > worst && error < INFINITY ? error : worst;
    }
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    printf("{\"per_second\": %.4g, \"max_ulp\": %.4g}\n", (double)count / seconds, worst);
    return 0;
}
