// The one place that runs nvcc. Every function here may be called from any thread.
#pragma once

#include "compile/nvrtc.h"

// Finds nvcc and asks for its version, or says where it was looked for.
bool nvcc_open(GError **error);

// Such as "13.0.88", or NULL if nvcc_open() fails.
const char *nvcc_version(void);

// Whether this nvcc generates code for compute_NN.
bool nvcc_supports(int architecture);

// The numbers of the targets of -arch=`word`, or for NULL of no -arch at all, and then 0. With no
// GPU to ask, "native" may be any. The list is never freed.
const int *nvcc_architectures_of(const char *word, GError **error);

// The device code of the file, preprocessed: see passages_of().
char *nvcc_preprocess_file(const char *path, const char *const *options, GError **error);

// The twin of nvrtc_compile(). `options` hold -arch=sm_NN, for PTX and a cubin, or
// -arch=compute_NN, for PTX alone. The value of -D, -U, -I, -isystem, -include or -Xcompiler is
// one literal item: no shell sees it, and commas do not split it. NVCC_PREPEND_FLAGS and
// NVCC_APPEND_FLAGS are ignored. A source that does not compile is bad input.
bool nvcc_compile(const char *source_text, const char *const *options, Compiled *compiled,
                  GError **error);

// As above, for a file. It is read where it lies, and nothing is written beside it.
bool nvcc_compile_file(const char *path, const char *const *options, Compiled *compiled,
                       GError **error);

// The same, with the file's own name in the symbols of static and anonymous things, as the user's
// build has it.
bool nvcc_compile_unit(const char *path, const char *const *options, Compiled *compiled,
                       GError **error);

// Runs nvcc here with these very words, as the user would. Its temporary files go in `folder`.
bool nvcc_run(const char *const *words, const char *folder, GError **error);

// Makes a cubin of PTX, for its own target, as a compilation with these flags would.
GBytes *nvcc_assemble(const char *ptx, const char *const *flags, GError **error);

// A private temporary folder, by its absolute path. While any is open, SIGINT, SIGTERM and SIGHUP
// wait for the last to close.
char *scratch_open(GError **error);

// Whether such a signal is waiting, so that long work should give up.
bool scratch_is_interrupted(void);

// Takes back the signal, for a caller that has given up and has something to show. Another is
// fatal.
void scratch_forget_interruption(void);

// Removes the folder with all that it holds, and frees the path.
void scratch_close(char *folder);

// For g_autoptr(Scratch) folder = scratch_open(error).
typedef char Scratch;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, scratch_close)

// A part of the preprocessor's output that came from one file.
typedef struct {
    const char *file; // absolute and interned
    int line;         // of its start
    bool is_quiet;    // compilers give no warning here, as in a system header
    const char *text; // whole lines
    size_t length;
} Passage;

// An array of Passage, which point into `text`. Relative names start from `folder`.
GArray *passages_of(const char *text, const char *folder);
