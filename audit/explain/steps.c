// Finds the inputs at which rounding errors do the most harm, and which a sample is sure to miss:
// those beside a step of the result, as of ceilf() or a comparison, and those beside a witness.
#include "explain/experiment.h"

#include "sweep/sweep.h"

// A build whose step is displaced is wrong right beside the true one, so a short reach will do.
enum { MOST_STEPS = 1 << 14, STEP_REACH = 2 };

// Two inputs that differ in one argument, by their positions on its axis, and the values there.
typedef struct {
    Input base;
    uint64_t ends[2];
    double values[2];
} Bracket;

// Narrows `inner` down to a step. The rest of `outer` may hold more.
typedef struct {
    Bracket outer;
    Bracket inner;
} Bisection;

typedef struct {
    const Domain *domain;
    const Oracle *oracle;
    int argument;
    GArray *probes;
    guint steps;
} StepSearch;

static Input moved(const Domain *domain, Input input, int argument, uint64_t position) {
    input.bits[argument] = axis_bits(&domain->axes[argument], position);
    for (int a = 0; a < domain->signature.arity; a++)
        input.bits[a] = input.bits[axis_root(domain->axes, a)];
    return input;
}

static void add_along(GArray *probes, const Domain *domain, const Input *centre, int argument,
                      uint64_t reach) {
    const Axis *axis = &domain->axes[argument];
    uint64_t middle = axis_position(axis, centre->bits[argument]);
    if (middle > axis->last_position)
        return;
    uint64_t below = MIN(reach, middle);
    for (uint64_t n = 0; n <= below + MIN(reach, axis->last_position - middle); n++) {
        Input input = moved(domain, *centre, argument, middle - below + n);
        g_array_append_val(probes, input);
    }
}

void add_neighbours(GArray *probes, const Domain *domain, const Input *centre, int reach) {
    for (int a = 0; a < domain->signature.arity; a++)
        if (axis_is_free(&domain->axes[a]))
            add_along(probes, domain, centre, a, (uint64_t)reach);
}

// The oracle's value at each input, or NULL. To steer by, the exact value needs no MPFR.
static double *values_at(const StepSearch *search, const GArray *inputs, GError **error) {
    const Signature *signature = &search->domain->signature;
    const Oracle *oracle = search->oracle;
    const Input *input = (const Input *)inputs->data;
    g_autofree Target *targets = g_new(Target, inputs->len + 1);
    Batch batch = batch_new(signature, inputs->len);
    for (guint row = 0; row < inputs->len; row++) {
        batch_set(signature, &batch, row, &input[row]);
        if (oracle->exact)
            targets[row] = reference_refine(oracle->exact, &input[row]);
    }
    bool sound = oracle->exact || oracle_targets(oracle, signature, &batch, targets, error);
    batch_clear(&batch);
    double *values = sound ? g_new(double, inputs->len + 1) : NULL;
    for (guint row = 0; sound && row < inputs->len; row++)
        values[row] = targets[row].want;
    return values;
}

// How far apart two values are, or 0 if a smooth function could make that move in one step.
static double jump(Type type, double a, double b) {
    if (!isfinite(a) || !isfinite(b))
        return is_same_value(a, b) ? 0 : INFINITY;
    double smooth =
        type_is_float(type) ? ldexp(fmax(fabs(a), fabs(b)), 6 - type_precision(type)) : 0;
    return fabs(a - b) > smooth ? fabs(a - b) : 0;
}

static void begin(const StepSearch *search, GArray *open, Bracket bracket) {
    if (jump(search->domain->signature.result, bracket.values[0], bracket.values[1]) > 0)
        g_array_append_vals(open, &(Bisection){bracket, bracket}, 1);
}

static uint64_t middle_of(const Bracket *bracket) {
    return bracket->ends[0] + (bracket->ends[1] - bracket->ends[0]) / 2;
}

static void move_end(Bracket *bracket, int end, uint64_t position, double value) {
    bracket->ends[end] = position;
    bracket->values[end] = value;
}

// Goes on in the half with the larger jump or, at a step, on both sides of it.
static void advance(StepSearch *search, Bisection bisection, double value, GArray *open) {
    Type type = search->domain->signature.result;
    Bracket *inner = &bisection.inner;
    if (inner->ends[1] - inner->ends[0] > 1) {
        double lower = jump(type, inner->values[0], value);
        double upper = jump(type, value, inner->values[1]);
        move_end(inner, lower >= upper, middle_of(inner), value);
        if (lower > 0 || upper > 0)
            g_array_append_val(open, bisection);
        return;
    }
    Input step = moved(search->domain, inner->base, search->argument, inner->ends[0]);
    add_along(search->probes, search->domain, &step, search->argument, STEP_REACH);
    search->steps++;
    for (int side = 0; side < 2 && search->steps + open->len < MOST_STEPS; side++) {
        Bracket rest = bisection.outer;
        move_end(&rest, !side, inner->ends[side], inner->values[side]);
        begin(search, open, rest);
    }
}

static bool bisect_all(StepSearch *search, GArray *open, GError **error) {
    while (open->len > 0 && search->steps < MOST_STEPS) {
        gsize count = 0;
        g_autofree Bisection *round = g_array_steal(open, &count);
        g_autoptr(GArray) middles = g_array_new(FALSE, FALSE, sizeof(Input));
        for (gsize b = 0; b < count; b++) {
            const Bracket *inner = &round[b].inner;
            Input middle = moved(search->domain, inner->base, search->argument, middle_of(inner));
            g_array_append_val(middles, middle);
        }
        g_autofree double *values = values_at(search, middles, error);
        if (!values)
            return false;
        for (gsize b = 0; b < count; b++)
            advance(search, round[b], values[b], open);
    }
    return true;
}

static uint64_t position_of(const StepSearch *search, const Input *input) {
    return axis_position(&search->domain->axes[search->argument], input->bits[search->argument]);
}

static int by_position(gconstpointer a, gconstpointer b, gpointer search) {
    return (position_of(search, a) > position_of(search, b)) -
           (position_of(search, a) < position_of(search, b));
}

// Each input of the sample is moved along the axis as far as the next, so the brackets cover it.
static bool search_axis(StepSearch *search, GArray *sample, GError **error) {
    g_array_sort_with_data(sample, by_position, search);
    const Input *sorted = (const Input *)sample->data;
    uint64_t last = search->domain->axes[search->argument].last_position;
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(Input));
    for (guint s = 0; s < sample->len; s++) {
        uint64_t from = s > 0 ? position_of(search, &sorted[s]) : 0;
        uint64_t to = s + 1 < sample->len ? position_of(search, &sorted[s + 1]) : last;
        Input pair[] = {moved(search->domain, sorted[s], search->argument, from),
                        moved(search->domain, sorted[s], search->argument, to)};
        g_array_append_vals(ends, pair, 2);
    }
    g_autofree double *values = values_at(search, ends, error);
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(Bisection));
    for (guint e = 0; values && e < ends->len; e += 2) {
        const Input *pair = &g_array_index(ends, Input, e);
        begin(search, open,
              (Bracket){pair[0],
                        {position_of(search, &pair[0]), position_of(search, &pair[1])},
                        {values[e], values[e + 1]}});
    }
    return values && bisect_all(search, open, error);
}

bool add_steps(GArray *probes, const Domain *domain, const Oracle *oracle, GError **error) {
    g_autoptr(GArray) sample = g_array_copy(probes);
    for (int a = 0; a < domain->signature.arity; a++)
        if (axis_is_free(&domain->axes[a]) &&
            !search_axis(&(StepSearch){domain, oracle, a, probes, 0}, sample, error))
            return false;
    return true;
}
