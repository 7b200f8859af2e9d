// A subject compiled one way. Prebuilt or compiled at run time, every build has the same shape.
#pragma once

#include "compile/nvrtc.h"
#include "compile/variant.h"
#include "subject/subject.h"

typedef enum { COMPILER_NVCC, COMPILER_NVRTC, COMPILER_COUNT } Compiler;

const char *compiler_name(Compiler compiler);

typedef struct {
    int arch;            // 90 for sm_90
    char suffix[2];      // "a" for sm_90a
    bool needs_cubin;    // otherwise PTX is enough: for the emulator, or for the driver to compile
    bool takes_prebuilt; // whether the units linked into the program may serve
} BuildTarget;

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

// Compiles with line information. `options` and `variant` may be NULL.
bool compile_text(Compiler compiler, const char *text, const BuildTarget *target,
                  const char *const *options, const Variant *variant, Compiled *compiled,
                  GError **error);

// `target`, unless the subject's project builds it for another.
BuildTarget subject_target(const Subject *subject, const BuildTarget *target);

// Fails if nvcc left out code that the function `root` reaches, or for NULL any code, when it made
// `compiled` of `source`: see compile/diagnostics.h.
bool check_nothing_dropped(const Compiled *compiled, const char *source, char **options,
                           char **flags, int arch, const char *root, GError **error);

// Whether nvcc built this into the program.
bool build_is_prebuilt(const Subject *subject, const Variant *variant, const BuildTarget *target);

// Compiles, in parallel, builds whose subject, variant and compiler are set. Those without a
// subject are passed over. Builds may share code, so clear them together.
bool builds_compile(Build *builds, size_t count, const BuildTarget *target, GError **error);

void build_clear(Build *build);

// "ma_evaluate_F32_expf" for the role "evaluate"; kernels/harness.cuh has the roles.
char *build_symbol(const Build *build, const char *role);
