#include "input/inputs.h"

#include "input/csv.h"
#include "input/npy.h"

struct InputFile {
    char *name;
    GInputStream *stream;
    InputColumns columns;
    CsvRows *csv; // NULL for a .npy file
    NpyRows npy;
    bool has_rows;
};

static const struct {
    const char *magic;
    const char *advice;
} OTHER_FORMATS[] = {
    {"PK\x03\x04", "a zip archive, such as .npz or .xlsx: save it as CSV, or with numpy.save"},
    {"\xd0\xcf\x11\xe0", "an .xls workbook: save it as CSV"},
    {"\x1f\x8b", "compressed with gzip: unpack it first"},
};

static bool open_rows(InputFile *file, GError **error) {
    if (stream_starts_with(file->stream, NPY_MAGIC))
        return npy_rows_open(&file->npy, file->stream, &file->columns, error);
    for (size_t i = 0; i < G_N_ELEMENTS(OTHER_FORMATS); i++)
        if (stream_starts_with(file->stream, OTHER_FORMATS[i].magic))
            return fail_input(error, "the file is %s", OTHER_FORMATS[i].advice);
    file->csv = csv_rows_open(file->stream, &file->columns, error);
    return file->csv != NULL;
}

InputFile *input_file_from_stream(GInputStream *stream, const char *name,
                                  const InputColumns *columns, GError **error) {
    g_autoptr(InputFile) file = g_new0(InputFile, 1);
    file->name = g_filename_display_name(name);
    file->columns = *columns;
    file->stream = stream_peekable(stream, error);
    if (file->stream && open_rows(file, error))
        return g_steal_pointer(&file);
    return null_within(error, "%s: ", file->name);
}

InputFile *input_file_open(const char *path, const InputColumns *columns, GError **error) {
    g_autoptr(GInputStream) stream = stream_open(path, error);
    return stream ? input_file_from_stream(stream, path, columns, error) : NULL;
}

bool input_file_has_column(const InputFile *file, int argument) {
    const ColumnLayout *layout = file->csv ? csv_rows_layout(file->csv) : &file->npy.layout;
    return layout->column[argument] != NO_COLUMN;
}

bool input_file_read(InputFile *file, Batch *batch, size_t capacity, GError **error) {
    batch->count = 0;
    bool read = file->csv ? csv_rows_read(file->csv, &file->columns, batch, capacity, error)
                          : npy_rows_read(&file->npy, &file->columns, batch, capacity, error);
    file->has_rows |= batch->count > 0;
    if (read && !file->has_rows)
        read = fail_input(error, "the file holds no inputs: add a row for each");
    if (!read)
        g_prefix_error(error, "%s: ", file->name);
    return read;
}

void input_file_close(InputFile *file) {
    if (!file)
        return;
    if (file->csv)
        csv_rows_close(file->csv);
    if (file->stream)
        g_object_unref(file->stream);
    g_free(file->name);
    g_free(file);
}
