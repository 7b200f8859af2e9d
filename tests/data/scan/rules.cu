// Which rule and severity an operation gets. Each line ends with the sites that it should have.
#define NAMED(line) kernel_##line
#define KERNEL(line) __global__ void NAMED(line)(float *out, float x, float y, int n, unsigned u)
#define CASE(expression) KERNEL(__LINE__) { *out = (expression); }

CASE(powf(x, y))                        // expect pow-negative-base:error
CASE(powf(x, -1.0f))                    // expect pow-negative-base:error
CASE(powf(x, -2.0f))                    // expect pow-negative-base:error
CASE(powf(-fabsf(x), 2.0f))             // expect pow-negative-base:error
CASE(powf(fmaxf(x, -1.0f), 2.0f))       // expect pow-negative-base:error
CASE(powf(fminf(x, 1.0f), 2.0f))        // expect pow-negative-base:error
CASE(powf(x * y, 2.0f))                 // expect pow-negative-base:error
CASE(powf(x * x - 1.0f, 2.0f))          // expect pow-negative-base:error
CASE(powf(x > y ? x : 0.0f, 2.0f))      // expect pow-negative-base:error
CASE(powf(x < 0.0f ? x : 1.0f, 2.0f))   // expect pow-negative-base:error
CASE(powf(-2.0f, y))                    // expect pow-negative-base:error
CASE(powf((float)n, y))                 // expect pow-negative-base:error
CASE(powf((float)(int)u, y))            // expect pow-negative-base:error
CASE(powf(fabsf(x), y) + powf(y, 2.0f)) // expect pow-negative-base:error
CASE(powf(x, 2.2f))                     // expect pow-negative-base:warning
CASE(powf(fabsf(x), 2.2f))              // expect pow-negative-base:note
CASE(powf(fmaxf(x, 0), y))              // expect pow-negative-base:note
CASE(powf(fminf(fmaxf(x, 0), 1), y))    // expect pow-negative-base:note
CASE(powf(x > 0.0f ? x : 0.0f, y))      // expect pow-negative-base:note
CASE(powf(x < 0.0f ? 0.0f : x, y))      // expect pow-negative-base:note
CASE(powf(__saturatef(x), y))           // expect pow-negative-base:note
CASE(powf(expf(x), y))                  // expect pow-negative-base:note exp-range:warning
CASE(powf(sqrtf(x), y))                 // expect pow-negative-base:note approx-sqrt:note
CASE(powf(x * x, y))                    // expect pow-negative-base:note
CASE(powf((x - y) * (x - y), y))        // expect pow-negative-base:note
CASE(powf(x * x + y * y + 1.0f, 3.0f))  // expect pow-negative-base:note
CASE(powf(10000.0f, y))                 // expect pow-negative-base:note
CASE(powf(2.0f, y))                     // expect pow-negative-base:note
CASE(powf((float)u, y))                 // expect pow-negative-base:note

CASE(exp2f(y * log2f(x))) // expect log-near-one:warning
CASE(expf(y * logf(x)))   // expect log-near-one:warning exp-range:warning
CASE(powf(x, y) + logf(x)) // expect pow-negative-base:error log-near-one:warning
CASE(log10f(x))           // expect log-near-one:warning
CASE(exp10f(x))           // expect exp-range:warning
CASE(expf(-x))            // expect exp-range:warning
CASE(tanf(x))             // expect trig-range:warning
CASE(sinf(x) / cosf(x))   // expect trig-range:warning
CASE(tanhf(x))            // expect tanh-precision:warning
CASE(sqrtf(x))            // expect approx-sqrt:note
CASE(1.0f / sqrtf(x))     // expect approx-sqrt:note
CASE(hypotf(x, y))        // expect approx-sqrt:note

CASE(x / y)                  // expect approx-div:note
CASE(1.0f / x)               // expect approx-div:note
CASE(1.0f / erfcf(x))        // expect approx-div:note
CASE(roundf(x / y))          // expect approx-div:note
CASE((int)(x / y + 0.5f))    // expect approx-div:note
CASE((int)(x / y))           // expect approx-div:warning
CASE(floorf(x / 3.0f))       // expect approx-div:warning
CASE(ceilf(x / y))           // expect approx-div:warning
CASE((unsigned)(x / y * n))  // expect approx-div:warning
CASE(x / 4.0f)
CASE(n / (int)u)

CASE(__sinf(x))                      // expect hand-intrinsic:note
CASE(__expf(x))                      // expect hand-intrinsic:note
CASE(__logf(x))                      // expect hand-intrinsic:note
CASE(__fdividef(x, y))               // expect hand-intrinsic:note
CASE(__powf(fabsf(x), y))            // expect hand-intrinsic:note
CASE(__powf(x, y))                   // expect hand-intrinsic:warning
CASE(__expf(x) + expf(y))            // expect hand-intrinsic:note exp-range:warning
CASE(__fdividef(x, y) + y / (x + 1)) // expect hand-intrinsic:note approx-div:note

// These use approximate instructions in both builds, and refine the result.
CASE(cbrtf(x))
CASE(fmodf(x, y))
CASE(tgammaf(x))
CASE(erfcinvf(x))
CASE(erfcxf(x))
CASE(coshf(x))
CASE(atan2f(x, y))
CASE(exp2f(x) + rsqrtf(y))
CASE(log1pf(x) + expm1f(y))
CASE(sinpif(x) + cospif(y))
CASE(__fdiv_rn(x, y) + __fsqrt_rn(x))

__global__ void assembly(float *out, float x) {
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(*out) : "f"(x)); // expect hand-intrinsic:note
}

__global__ void sum_of_squares(float *out, const float *in, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += in[i] * in[i];
    *out = powf(sum, 3.0f); // expect pow-negative-base:note
}
