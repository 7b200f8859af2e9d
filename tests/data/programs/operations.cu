// Each form that the flag gives an operation, on a line that names it and whose result is stored.
// With limits of 0 ULP, every one of these lines has to be made precise, bit for bit.
#include "harness.h"

__global__ void operations(const float *in, float *out) {
    int at = 0;
    auto next = [&] { return in[threadIdx.x + at++]; };
    auto keep = [&](float value) { out[at * 64 + threadIdx.x] = value; };
    float y = next();
    keep(powf(next(), y));     // powf
    keep(powf(next(), 2.0f));  // powf
    keep(powf(next(), -1.0f)); // powf
    keep(powf(2.5f, next()));  // powf
    keep(expf(-next()));       // expf
    keep(exp10f(next()));      // exp10f
    keep(logf(next()) + y);    // logf
    keep(y - log10f(next()));  // log10f
    keep(log2f(next()));       // log2f
    keep(sinf(next()));        // sinf
    keep(cosf(next()));        // cosf
    keep(tanf(next()));        // tanf
    keep(tanhf(next()));       // tanhf
    keep(next() / y + 1);      // div
    keep(1 / next());          // rcp
    keep(sqrtf(next()));       // sqrtf
    keep(1 / sqrtf(next()));   // rsqrt
    keep(next() * 1e-39f);     // mul
    keep(rsqrtf(next()) + __expf(y) + exp2f(y));
}

int main() {
    float *out = zeros<float>(32 * 64);
    operations<<<1, 64>>>(ramp(128, 0.3f, 4), out);
    return report(out, 32 * 64);
}
