#include "cli/output.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool check_path(const char *path, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    if (!*path || g_file_test(path, G_FILE_TEST_IS_DIR))
        return fail_input(error, "--output '%s': name a file, not a folder", path);
    return access(g_file_test(path, G_FILE_TEST_EXISTS) ? path : folder, W_OK) == 0 ||
           fail_input(error, "--output '%s': %s", path, g_strerror(errno));
}

Format output_format(const Options *options) {
    const char *name = options_text(options, "format");
    const char *path = options_text(options, "output");
    Format format = path ? format_of_path(path) : FORMAT_TABLE;
    if (name)
        return format_parse(name, &format, NULL) ? format : FORMAT_TABLE;
    // JSON is the only one that merges.
    return options_has(options, "shard") && format == FORMAT_TABLE ? FORMAT_JSON : format;
}

bool output_choose(Output *output, const Options *options, const char *kind, GError **error) {
    const char *format = options_text(options, "format");
    const char *path = options_text(options, "output");
    *output = (Output){output_format(options), g_strcmp0(path, "-") == 0 ? NULL : path};
    return (!format || format_parse(format, &output->format, error)) &&
           (!kind || report_supports(kind, output->format, error)) &&
           (!output->path || check_path(output->path, error));
}

static bool write_stream(FILE *stream, const char *name, const char *text, GError **error) {
    return (stream && fputs(text, stream) != EOF && fflush(stream) == 0) ||
           fail_input(error, "cannot write to %s: %s", name, g_strerror(errno));
}

bool write_standard_output(const char *text, GError **error) {
    return write_stream(stdout, "standard output", text, error);
}

static bool write_file(const char *path, const char *text, GError **error) {
    // A device or a pipe is written to, since replacing it would remove it.
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        FILE *stream = fopen(path, "w");
        bool written = write_stream(stream, path, text, error);
        if (stream)
            fclose(stream);
        return written;
    }
    g_autofree char *link_target = realpath(path, NULL);
    return g_file_set_contents(link_target ? link_target : path, text, -1, error);
}

bool output_write_text(const Output *output, const char *text, GError **error) {
    return output->path ? write_file(output->path, text, error)
                        : write_standard_output(text, error);
}

bool output_write(const Output *output, const json_t *document, GError **error) {
    if (!report_supports(text_at(document, "kind"), output->format, error))
        return false;
    bool has_colour = !output->path && isatty(STDOUT_FILENO) && !g_getenv("NO_COLOR") &&
                      g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    g_autoptr(GString) text = report_render(document, output->format, has_colour);
    return output_write_text(output, text->str, error);
}
