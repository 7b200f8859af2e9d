#include "plan/eval.h"
#include "cli/command.h"
#include "cli/machine.h"
#include "cli/request.h"

static bool check_request(const Request *request, GError **error) {
    if (request->subjects->len > 1)
        return fail_input(error, "eval takes one function at a time, such as --func %s",
                          ((const Subject *)request->subjects->pdata[0])->name);
    return !(request->compilers[COMPILER_NVCC] && request->compilers[COMPILER_NVRTC]) ||
           fail_input(error, "eval takes one compiler at a time");
}

static bool read_points(const Options *options, const Subject *subject, Batch *batch,
                        GError **error) {
    const char *const *texts = options_texts(options, "at");
    *batch = batch_new(&subject->signature, g_strv_length((char **)texts));
    for (size_t row = 0; row < batch->count; row++) {
        Input input;
        if (!point_parse(texts[row], subject, &input, error))
            return false;
        batch_set(&subject->signature, batch, row, &input);
    }
    return batch->count > 0 || fail_input(error, "eval needs an input: give --at X[,Y...]");
}

static json_t *run(const Options *options, Status *status G_GNUC_UNUSED, GError **error) {
    if (!machine_configure(options, error))
        return NULL;
    g_autoptr(Request) request = request_of_options(options, error);
    if (!request || !check_request(request, error))
        return NULL;
    Batch points = {0};
    g_autoptr(Backend) backend = read_points(options, request->subjects->pdata[0], &points, error)
                                     ? backend_of_options(options, error)
                                     : NULL;
    json_t *document = backend ? eval_run(request, backend, &points, error) : NULL;
    batch_clear(&points);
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
