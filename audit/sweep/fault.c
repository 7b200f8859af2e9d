#include "sweep/fault.h"

#include "core/number.h"

// On a GPU each fault costs a new process, and anywhere a hang costs the whole timeout.
enum { MOST_FAULTS_ON_GPU = 8, MOST_FAULTS_EMULATED = 1024, MOST_HANGS = 2, MOST_LISTED = 16 };

static const char *const fault_names[] = {[FAULT_TRAP] = "trap",
                                          [FAULT_ASSERT] = "assert",
                                          [FAULT_MEMORY] = "memory",
                                          [FAULT_HANG] = "hang"};

const char *fault_kind_name(FaultKind kind) {
    return fault_names[kind];
}

char *fault_in_words(const FaultRecord *record) {
    const Subject *subject = record->subject;
    const Signature *signature = &subject->signature;
    g_autoptr(GString) point = g_string_new(NULL);
    for (int a = 0; a < signature->arity; a++)
        g_string_append_printf(point, "%s%s = %s", a > 0 ? ", " : "", subject->argument_names[a],
                               number_decimal(signature->arguments[a], record->input.bits[a]).text);
    return g_strdup_printf("%s, %s build: the code did not return at %s: %s", subject->name,
                           record->variant->name, point->str, record->fault.detail);
}

bool fail_fault(const Runner *runner, const Batch *batch, const Fault *fault, GError **error) {
    const Build *build = runner->build;
    FaultRecord record = {build->subject, build->variant,
                          batch_get(&build->subject->signature, batch, fault->row), *fault};
#pragma omp critical(first_fault)
    if (!runner->backend->first_fault.variant)
        runner->backend->first_fault = record;
    g_autofree char *words = fault_in_words(&record);
    return fail_measure(error, "%s. %s", words,
                        fault->kind == FAULT_HANG
                            ? "Leave that input out, or raise --timeout if it is only slow"
                            : "If that input cannot occur, leave it out");
}

bool runner_returns_at(const Runner *runner, const Input *input, uint64_t *result) {
    const Signature *signature = &runner->build->subject->signature;
    Batch batch = batch_new(signature, 1);
    batch_set(signature, &batch, 0, input);
    Fault fault = {0};
    uint64_t column = 0;
    bool returns = runner_attempt(runner, &batch, &column, &fault, NULL) && !fault.kind;
    *result = column_get(signature->result, &column, 0);
    batch_clear(&batch);
    return returns;
}

bool check_returns(const Runner *runners, size_t count, const Batch *batch, GError **error) {
    g_autofree uint64_t *results = g_new(uint64_t, batch->count);
    for (size_t r = 0; r < count; r++)
        if (runners[r].build->subject->path && !runner_evaluate(&runners[r], batch, results, error))
            return false;
    return true;
}

static int compare_inputs(const void *a, const void *b) {
    const uint64_t *left = ((const Input *)a)->bits;
    const uint64_t *right = ((const Input *)b)->bits;
    int first = 0;
    while (first < MAX_ARGUMENTS - 1 && left[first] == right[first])
        first++;
    return (left[first] > right[first]) - (left[first] < right[first]);
}

// Tries each build in turn, and leaves `runner` at the first that does not return.
static bool try_input(const Sweep *sweep, const Input *input, const Runner **runner, Fault *fault,
                      GError **error) {
    Batch batch = batch_new(&sweep->domain->signature, 1);
    batch_set(&sweep->domain->signature, &batch, 0, input);
    bool sound = true;
    for (int b = 0; sound && !fault->kind && b < sweep_runner_count(sweep); b++) {
        *runner = sweep_runner(sweep, b);
        uint64_t result = 0;
        sound = runner_attempt(*runner, &batch, &result, fault, error);
    }
    batch_clear(&batch);
    return sound;
}

static OutsideFault *outside_fault(const Sweep *sweep, const Runner *runner, const Input *input,
                                   const Fault *fault) {
    bool is_reference = runner->build->subject != sweep->swept[0].runner->build->subject;
    return RECORD(OutsideFault, fault_names[fault->kind],
                  runner->build->subject->version ? "earlier"
                  : is_reference                  ? "user"
                                                  : text_keep(runner->build->variant->name),
                  point_to_texts(&sweep->domain->signature, input), text_keep(fault->detail));
}

bool screen_inputs(const Sweep *sweep, GArray *inputs, OutsideFaults **faults, GError **error) {
    const Runner *runner = sweep->swept[0].runner;
    *faults = NULL;
    if (!runner->build->subject->path)
        return true;
    guint most = runner->backend->is_hardware ? MOST_FAULTS_ON_GPU : MOST_FAULTS_EMULATED;
    OutsideFault **listed = NULL;
    g_array_sort(inputs, compare_inputs);
    guint tried = 0;
    guint kept = 0;
    for (int hangs = 0; tried < inputs->len && tried - kept < most && hangs < MOST_HANGS; tried++) {
        Input input = g_array_index(inputs, Input, tried);
        Fault fault = {0};
        if (!try_input(sweep, &input, &runner, &fault, error))
            return false;
        hangs += fault.kind == FAULT_HANG;
        if (!fault.kind)
            g_array_index(inputs, Input, kept++) = input;
        else if (list_length(listed) < MOST_LISTED)
            APPEND(listed, outside_fault(sweep, runner, &input, &fault));
    }
    if (kept < tried)
        *faults = RECORD(OutsideFaults, tried - kept, inputs->len - tried, listed);
    g_array_set_size(inputs, kept);
    return true;
}
