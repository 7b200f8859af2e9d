// Tests of audit/shadow/ that run on the emulator and on a GPU alike.
#pragma once

#include "shadow/snapshot.h"
#include "support/test.h"

enum { SUITE_BLOCKS = 3, SUITE_THREADS = 128 };

typedef struct {
    const float *in;
    float *out;
    int count;
} SuiteArguments;

typedef struct {
    const ShadowDevice *device;
    void *(*load)(const char *ptx);
    void *(*variable)(void *module, const char *name);
    bool (*launch)(void *module, const char *kernel, SuiteArguments *arguments, GError **error);
} SuiteMachine;

int shadow_suite_run(const SuiteMachine *given);

// The PTX of the suite's kernels, as precise or changed.
const char *shadow_suite_ptx(bool is_changed);
