// What lets one header compile as host C and as device C++.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if defined(__FAST_MATH__) || (defined(__USE_FAST_MATH__) && __USE_FAST_MATH__)
#error "The auditor's own arithmetic must not be compiled with fast math."
#endif

#ifdef __CUDACC__
#define PORTABLE static __device__ __forceinline__
#else
#define PORTABLE static inline __attribute__((always_inline, unused))
#endif

// Compiles a host loop once for each vector instruction set; the loader picks one.
#if defined(__x86_64__) && defined(__SANITIZE_ADDRESS__) && !defined(__clang__)
// Instrumented loops are slow to compile, and AVX-512 gains them nothing.
#define VECTORIZED __attribute__((target_clones("arch=x86-64-v3", "default")))
#elif defined(__x86_64__) && !defined(__clang__) && !defined(__CUDACC__)
#define VECTORIZED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define VECTORIZED
#endif
