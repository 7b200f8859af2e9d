// The user's own inputs, from a CSV or .npy file, streamed in constant memory.
#pragma once

#include "core/batch.h"
#include "core/error.h"

#include <gio/gio.h>

typedef struct {
    Signature signature;
    const char *names[MAX_ARGUMENTS]; // must outlive the file
    bool optional[MAX_ARGUMENTS];     // the file may go without a column for these
} InputColumns;

typedef struct InputFile InputFile;

// The content tells the format. Every error gives the file's name.
InputFile *input_file_open(const char *path, const InputColumns *columns, GError **error);
InputFile *input_file_from_stream(GInputStream *stream, const char *name,
                                  const InputColumns *columns, GError **error);

bool input_file_has_column(const InputFile *file, int argument);

// Reads up to `capacity` rows and sets batch->count, which is 0 once the file has ended. The
// columns of absent arguments are left alone. Use no result before the end has been reached: some
// faults, such as an ambiguous decimal mark, show only there. A file with no rows is an error.
bool input_file_read(InputFile *file, Batch *batch, size_t capacity, GError **error);

void input_file_close(InputFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(InputFile, input_file_close)
