// Writes a command's output safely: it refuses an --output that would overwrite an input, and
// replaces a file whole or not at all.
#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// The open descriptor that a path such as /dev/stdout stands for, or -1.
static int descriptor_of(const char *path) {
    static const char *const streams[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    for (int descriptor = 0; descriptor < (int)G_N_ELEMENTS(streams); descriptor++)
        if (g_str_equal(path, streams[descriptor]))
            return descriptor;
    guint64 number = 0;
    bool is_numbered =
        (g_str_has_prefix(path, "/dev/fd/") || g_str_has_prefix(path, "/proc/self/fd/")) &&
        g_ascii_string_to_unsigned(strrchr(path, '/') + 1, 10, 0, INT_MAX, &number, NULL);
    return is_numbered ? (int)number : -1;
}

// Where a chain of links ends, though nothing may be there yet. A descriptor's name ends it too.
static char *end_of_links(const char *path) {
    enum { MOST_LINKS = 40 };
    char *end = g_strdup(path);
    for (int link = 0; link < MOST_LINKS && descriptor_of(end) < 0; link++) {
        g_autofree char *target = g_file_read_link(end, NULL);
        if (!target)
            break;
        g_autofree char *folder = g_path_get_dirname(end);
        g_free(end);
        end = g_build_filename(g_path_is_absolute(target) ? "" : folder, target, NULL);
    }
    return end;
}

// `input` may be NULL, or "-" for standard input.
static bool is_same_file(const char *output, const char *input) {
    struct stat written;
    struct stat read;
    return output && input && !g_str_equal(output, "-") && stat(output, &written) == 0 &&
           S_ISREG(written.st_mode) &&
           stat(g_str_equal(input, "-") ? "/dev/stdin" : input, &read) == 0 &&
           written.st_dev == read.st_dev && written.st_ino == read.st_ino;
}

bool output_spares_file(const Options *command_line, const char *input, const char *role,
                        GError **error) {
    const char *path = options_text(command_line, "output");
    g_autofree char *database = g_build_filename(input, "compile_commands.json", NULL);
    return (!is_same_file(path, input) && !is_same_file(path, database)) ||
           fail_input(
               error,
               "--output '%s' would overwrite what this run reads as %s ('%s'): name another file",
               path, role, input);
}

bool output_spares_inputs(const Options *command_line, const Options *options, GError **error) {
    const char **files = options_files(options);
    FOR_EACH (file, files)
        if (!output_spares_file(command_line, file, "its input", error))
            return false;
    for (const Option *option = option_table; option->name; option++) {
        if (!option_takes_path(option) || g_str_equal(option->name, "output") ||
            g_str_equal(option->name, "baseline"))
            continue;
        g_autofree char *role = g_strconcat(option_dashes(option->name), option->name, NULL);
        for (const char *const *file = options_texts(options, option->name); *file; file++)
            if (!output_spares_file(command_line, *file, role, error))
                return false;
    }
    return true;
}

// Only the compiler knows which headers and units a run reads, and no format is source code.
static bool check_not_source(const char *path, GError **error) {
    g_autofree char *end = end_of_links(path);
    return descriptor_of(end) >= 0 || !g_file_test(end, G_FILE_TEST_IS_REGULAR) ||
           !g_regex_match_simple("\\.(cuh?|[ch](c|h|pp|xx|\\+\\+)?|in[cl]|[it]pp|def|ptx|rsp)$",
                                 end, G_REGEX_CASELESS, 0) ||
           fail_input(error, "--output '%s' would overwrite source code: name another file", path);
}

static bool check_baseline(const Output *output, const Options *options, GError **error) {
    bool is_partial =
        options_has(options, "only") || (options_has(options, "p") && *options->operands);
    return !output->is_baseline || (output->format == FORMAT_JSON && !is_partial) ||
           fail_input(error,
                      "--output '%s' would overwrite the baseline with %s: name another file",
                      output->path,
                      is_partial ? "a run of only a part of it" : "a format other than JSON");
}

static bool check_path(const char *path, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    if (!*path || g_file_test(path, G_FILE_TEST_IS_DIR))
        return fail_input(error, "--output '%s': name a file, not a folder", path);
    return descriptor_of(path) >= 0 ||
           access(g_file_test(path, G_FILE_TEST_EXISTS) ? path : folder, W_OK) == 0 ||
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
    *output = (Output){output_format(options), g_strcmp0(path, "-") == 0 ? NULL : path,
                       is_same_file(path, options_text(options, "baseline")),
                       options_has(options, "details")};
    return (!format || format_parse(format, &output->format, error)) &&
           (!kind || report_supports(kind, output->format, error)) &&
           (!output->path ||
            (check_path(path, error) && output_spares_inputs(options, options, error) &&
             check_not_source(path, error) && check_baseline(output, options, error)));
}

static bool write_stream(FILE *stream, const char *name, const char *text, GError **error) {
    return (stream && fputs(text, stream) != EOF && fflush(stream) == 0) ||
           fail_input(error, "cannot write to %s: %s", name, g_strerror(errno));
}

bool write_standard_output(const char *text, GError **error) {
    return write_stream(stdout, "standard output", text, error);
}

// Closes the descriptor, which may be -1 with errno set.
static bool write_descriptor(int descriptor, const char *name, const char *text, GError **error) {
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    bool written = write_stream(stream, name, text, error);
    if (stream)
        fclose(stream);
    return written;
}

static volatile sig_atomic_t held_signal;

static void hold_signal(int number) {
    held_signal = number;
}

static bool replace_file(const char *path, const char *text, GError **error) {
    struct stat old;
    bool exists = stat(path, &old) == 0;
    g_autofree char *temporary = g_strconcat(path, ".XXXXXX", NULL);
    int descriptor = g_mkstemp_full(temporary, O_WRONLY, exists ? 0600 : 0666);
    // A file that may be written can lie in a folder that may not.
    if (descriptor < 0 && exists && errno == EACCES)
        return write_descriptor(open(path, O_WRONLY | O_TRUNC), path, text, error);
    if (descriptor < 0)
        return write_descriptor(descriptor, path, text, error);
    // Whoever may not give the file its old group must not hand that group's rights to their own.
    bool has_group = exists && (fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
                                fchown(descriptor, (uid_t)-1, old.st_gid) == 0);
    if (exists)
        fchmod(descriptor, old.st_mode & (has_group ? 0777 : 0707));
    bool replaced = write_descriptor(dup(descriptor), path, text, error) &&
                    ((fsync(descriptor) == 0 && rename(temporary, path) == 0) ||
                     fail_input(error, "cannot write to %s: %s", path, g_strerror(errno)));
    close(descriptor);
    if (!replaced)
        unlink(temporary);
    return replaced;
}

// A signal waits until the temporary file is gone. Blocking it would only send it to another
// thread.
static bool replace_undisturbed(const char *path, const char *text, GError **error) {
    static const int signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGALRM,
                                  SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};
    struct sigaction before[G_N_ELEMENTS(signals)];
    for (size_t s = 0; s < G_N_ELEMENTS(signals); s++)
        sigaction(signals[s],
                  &(struct sigaction){.sa_handler = hold_signal, .sa_flags = SA_RESTART},
                  &before[s]);
    bool replaced = replace_file(path, text, error);
    for (size_t s = 0; s < G_N_ELEMENTS(signals); s++)
        sigaction(signals[s], &before[s], NULL);
    if (held_signal && held_signal != SIGXFSZ) // which is a failed write, and reported as one
        raise(held_signal);
    return replaced;
}

static bool write_file(const char *path, const char *text, GError **error) {
    g_autofree char *end = end_of_links(path);
    // Opening /dev/stdout anew would start at the beginning of a file that the shell appends to.
    if (descriptor_of(end) >= 0)
        return write_descriptor(dup(descriptor_of(end)), path, text, error);
    // A device or a pipe is written to, since replacing it would remove it.
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return write_descriptor(open(path, O_WRONLY), path, text, error);
    return replace_undisturbed(end, text, error);
}

bool output_write_text(const Output *output, const char *text, GError **error) {
    return output->path ? write_file(output->path, text, error)
                        : write_standard_output(text, error);
}

bool output_write(const Output *output, const Document *document, GError **error) {
    if (!report_supports(document_kind_names[document->kind], output->format, error))
        return false;
    bool has_colour = !output->path && isatty(STDOUT_FILENO) && !g_getenv("NO_COLOR") &&
                      g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    g_autoptr(GString) text =
        report_render(document, output->format,
                      (has_colour ? IN_COLOUR : 0) | (output->shows_details ? IN_DETAIL : 0));
    return output_write_text(output, text->str, error);
}
