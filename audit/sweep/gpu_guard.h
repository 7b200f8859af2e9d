// Runs code that may never return in a child process. A trap ruins a CUDA context for good, and
// only the end of its process stops a kernel, so this process launches such code only on inputs
// that the child has survived.
#pragma once

#include "sweep/sweep.h"

// The one argument that makes this program the child. CUDA and OpenMP do not survive a bare fork.
#define GUARD_ARGUMENT "--gpu-child"

typedef struct Guard Guard;

// Until it is freed, standard output is discarded: CUDA writes the code's printf() there.
Guard *guard_new(int device_index);
void guard_free(Guard *guard);

// As runner_attempt(). Any thread may call it.
bool guard_attempt(Guard *guard, const Runner *runner, const Batch *batch, void *results,
                   Fault *fault, GError **error);

// Runs each build of the sweep over its chunk. Fails, naming the input, if one does not return.
bool guard_rehearse(Guard *guard, const Sweep *sweep, GError **error);

// The child's main(). Its standard input is a socket to the parent.
int guard_serve(void);
