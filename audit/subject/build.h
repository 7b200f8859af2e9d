// A subject compiled one way. Prebuilt or compiled at run time, every build has the same shape.
#pragma once

#include "compile/compiler.h"
#include "subject/subject.h"

typedef struct {
    const Subject *subject;
    const Variant *variant;
    Compiler compiler;
    const void *image; // for the GPU
    size_t image_size; // 0 if it is prebuilt
    const char *ptx;   // for the emulator
    bool is_prebuilt;
    Compiled compiled;
} Build;

// `target`, unless the subject's project builds it for another.
BuildTarget subject_target(const Subject *subject, const BuildTarget *target);

// Whether nvcc built this into the program.
bool build_is_prebuilt(const Subject *subject, const Variant *variant, const BuildTarget *target);

// Compiles, in parallel, builds whose subject, variant and compiler are set. Those without a
// subject are passed over. Builds may share code, so clear them together.
bool builds_compile(Build *builds, size_t count, const BuildTarget *target, GError **error);

void build_clear(Build *build);

// "ma_evaluate_F32_expf" for the role "evaluate"; kernels/harness.cuh has the roles.
const char *build_symbol(const Build *build, const char *role);
