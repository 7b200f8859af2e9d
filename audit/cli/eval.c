// `mathaudit eval`: gives each build's value at chosen inputs.
#include "cli/command.h"
#include "cli/request.h"
#include "measure/file_inputs.h"
#include "measure/measure.h"

// Every row is in the document, which is held whole. An audit streams instead.
enum { MOST_ROWS = 250000 };

static bool check_request(const Request *request, GError **error) {
    const Subject *first = request->subjects[0];
    if (subjects_of_first_build(request) > 1 && !request->has_rivals)
        return fail_input(error, "eval takes one result at a time, such as %s", first->selector);
    for (size_t s = 1; s < list_length(request->subjects); s++) {
        const Subject *other = request->subjects[s];
        if (request->has_rivals ? !check_same_signature(first, "", other, "", NULL)
                                : !g_str_equal(other->name, first->name) ||
                                      !g_str_equal(other->definition, first->definition))
            return fail_input(
                error,
                "the project's builds give %s different types, and eval takes one at a "
                "time: give --build '%s' or --build '%s'",
                first->name, first->built.name, other->built.name);
    }
    return !(request->compilers[COMPILER_NVCC] && request->compilers[COMPILER_NVRTC]) ||
           fail_input(error, "eval takes one compiler at a time");
}

static bool read_file(const Request *request, const Subject *subject, Batch *batch,
                      GError **error) {
    enum { ROWS_AT_ONCE = 4096 };
    const Signature *signature = &subject->signature;
    *batch = batch_new(signature, MOST_ROWS + ROWS_AT_ONCE);
    batch->count = 0;
    g_auto(RowReader) reader = {0};
    if (!row_reader_open(&reader, request, subject, error))
        return false;
    while (batch->count <= MOST_ROWS) {
        Batch rest = batch_part(signature, batch, batch->count, 0);
        if (!row_reader_read(&reader, &rest, ROWS_AT_ONCE, error))
            return false;
        if (rest.count == 0)
            return true;
        batch->count += rest.count;
    }
    return fail_input(error,
                      "%s has more than %d rows, which is the most that eval lists. Without "
                      "'eval', any number of rows is audited",
                      request->inputs, MOST_ROWS);
}

static bool read_points(const Options *options, const Request *request, Batch *batch,
                        GError **error) {
    const Subject *subject = request->subjects[0];
    const char *const *texts = options_texts(options, "at");
    if (request->inputs)
        return *texts ? fail_input(error, "give either --at or --inputs")
                      : read_file(request, subject, batch, error);
    if (options_has(options, "range"))
        return fail_input(error, "eval takes --range only to supply a column that --inputs lacks: "
                                 "give the values with --at");
    *batch = batch_new(&subject->signature, g_strv_length((char **)texts));
    for (size_t row = 0; row < batch->count; row++) {
        Input input;
        if (!point_parse(texts[row], subject, &input, error))
            return false;
        batch_set(&subject->signature, batch, row, &input);
    }
    return batch->count > 0 ||
           fail_input(error, "eval needs an input: give --at X[,Y...] or --inputs FILE");
}

static Document *run(const Options *options, Status *status, GError **error) {
    if (!machine_configure(options, error))
        return NULL;
    g_autoptr(Request) request = request_of_options(options, error);
    if (!request || !check_request(request, error))
        return NULL;
    Batch points = {0};
    g_autoptr(Backend) backend =
        read_points(options, request, &points, error) ? backend_of_options(options, error) : NULL;
    Document *document = backend ? eval_run(request, backend, &points, error) : NULL;
    batch_clear(&points);
    if (document && FIND(point, document->eval->points, point->faults))
        *status = STATUS_NOT_MEASURED;
    return document;
}

const Command eval_command = {
    .name = "eval",
    .usage = "eval SUBJECT --at X[,Y...] [OPTIONS]",
    .summary = "Gives each build's value at chosen inputs.",
    .examples = "  mathaudit eval --func powf --at -0.5,2\n"
                "  mathaudit eval --func sinf --at 1e-10 --at 0x1p20 --format json\n",
    .groups = GROUP_SUBJECT | GROUP_POINTS | GROUP_BUILDS | GROUP_MACHINE,
    .run = run,
};
