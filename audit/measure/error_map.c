// A coarse picture of error and findings over two free arguments. It is a small sample of its own,
// the same in every shard, and counts in no figure, digest or gate.
#include "measure/measurement.h"

#include "core/integer_judge.h"
#include "core/number.h"
#include "sweep/sweep.h"

enum { CELL_SAMPLES = 16, MOST_CELLS_A_SIDE = 32, PART_ROWS = 256 };

#define NOTHING '-'

// Cells start at these magnitudes, which crowd around 1 as the inputs of real programs do.
static const double rungs[] = {0, 1e-20, 1e-10, 1e-5, 1e-3, 0.1,  0.5,
                               1, 2,     10,    100,  1e5,  1e10, 1e20};

// One argument's finite values, cut into cells. A cell ends where the next starts.
typedef struct {
    int argument;
    const Axis *axis;
    int cells;
    uint64_t starts[MOST_CELLS_A_SIDE + 1]; // positions on the axis; the last is the highest value
} MapSide;

static uint64_t position_near(const Axis *axis, double value) {
    return axis_position(axis, axis_bits_near(axis, value));
}

// A range that holds few rungs has each step between them divided evenly.
static void divide(MapSide *side, const uint64_t *cuts, int steps) {
    uint64_t parts = 1;
    while (2 * parts * (uint64_t)steps <= MOST_CELLS_A_SIDE)
        parts *= 2;
    for (int s = 0; s < steps; s++) {
        unsigned __int128 length = (unsigned __int128)(cuts[s + 1] - cuts[s]) + (s + 1 == steps);
        for (uint64_t part = 0; part < parts; part++) {
            uint64_t start = cuts[s] + (uint64_t)(length * part / parts);
            if (side->cells == 0 || start > side->starts[side->cells - 1])
                side->starts[side->cells++] = start;
        }
    }
    side->starts[side->cells] = cuts[steps];
}

static MapSide side_of(const Domain *domain, int argument) {
    const Axis *axis = &domain->axes[argument];
    Type type = axis->type;
    double largest = type_is_float(type) ? value_of(type, type_infinity_bits(type) - 1) : DBL_MAX;
    uint64_t last = position_near(axis, largest);
    uint64_t cuts[2 * G_N_ELEMENTS(rungs) + 1] = {position_near(axis, -largest)};
    int steps = 0;
    for (int r = 1 - (int)G_N_ELEMENTS(rungs); r < (int)G_N_ELEMENTS(rungs); r++) {
        uint64_t cut = position_near(axis, r < 0 ? -rungs[-r] : rungs[r]);
        if (cut > cuts[steps] && cut < last)
            cuts[++steps] = cut;
    }
    cuts[++steps] = last;
    MapSide side = {.argument = argument, .axis = axis};
    divide(&side, cuts, steps);
    return side;
}

// Whole numbers take their own paths through functions such as pow, and chance never meets them.
static uint64_t draw(const MapSide *side, int cell, uint64_t random, bool is_whole) {
    uint64_t start = side->starts[cell];
    uint64_t size = side->starts[cell + 1] - start + (cell + 1 == side->cells);
    uint64_t bits = axis_bits(side->axis, start + multiply_high(random, size));
    uint64_t whole = position_near(side->axis, rint(value_of(side->axis->type, bits)));
    return is_whole && whole - start < size ? axis_bits(side->axis, whole) : bits;
}

// Cell after cell, row after row.
static Batch draw_inputs(const Domain *domain, const MapSide *sides, uint64_t seed) {
    Batch batch = batch_new(&domain->signature,
                            (size_t)sides[0].cells * (size_t)sides[1].cells * CELL_SAMPLES);
    for (size_t row = 0; row < batch.count; row++) {
        int cell = (int)(row / CELL_SAMPLES);
        int places[] = {cell % sides[0].cells, cell / sides[0].cells};
        Input input = {{0}};
        for (size_t s = 0; s < 2; s++)
            input.bits[sides[s].argument] =
                draw(&sides[s], places[s], random_at(seed, 2 * row + s), row >> s & 1);
        complete_input(domain, &input);
        batch_set(&domain->signature, &batch, row, &input);
    }
    return batch;
}

// The two cheap references only: the few inputs that would need MPFR are left out of the picture.
static void estimate_targets(const Reference *exact, const Signature *signature, const Batch *batch,
                             Target *targets) {
    Type type = signature->result;
#pragma omp parallel for schedule(dynamic)
    for (size_t first = 0; first < batch->count; first += PART_ROWS) {
        Batch part = batch_part(signature, batch, first, MIN(PART_ROWS, batch->count - first));
        double values[PART_ROWS];
        double radii[PART_ROWS];
        reference_estimate(exact, &part, values, radii);
        for (size_t row = 0; row < part.count; row++) {
            Input input = batch_get(signature, &part, row);
            targets[first + row] =
                reference_climb(exact, type, &input, (Estimate){values[row], radii[row]},
                                slack_tolerance(type), TIER_REFINED, &(Tier){TIER_NONE});
        }
    }
}

// Marks are in order of gravity, and the bins in order of error.
static void judge_cell(Type type, const Target *targets, const void *column, size_t first,
                       char *ulp, char *finding) {
    static const Criteria criteria = {.limits.max = {NO_LIMIT, NO_LIMIT, NO_LIMIT}};
    uint32_t marks = 0;
    bool measured = false;
    for (size_t row = first; row < first + CELL_SAMPLES; row++) {
        uint64_t got = column_get(type, column, row);
        Verdict verdict = judge_result(type, &criteria, &targets[row], got, (Circumstances){0});
        marks |= verdict.marks;
        measured |= verdict.errors[METRIC_ULP] >= 0 || !type_is_float(type);
    }
    guint bin = marks >> MARK_FIRST_BIN ? g_bit_storage(marks >> MARK_FIRST_BIN) : 0;
    *ulp = (char)(measured ? (G_CSET_DIGITS G_CSET_a_2_z)[bin] : NOTHING);
    *finding = (char)(marks & KIND_BITS ? '0' + __builtin_ctz(marks) : NOTHING);
}

static MapAxis axis_of_side(const MapSide *side, const Subject *subject) {
    MapAxis axis = {.name = text_keep(subject->argument_names[side->argument])};
    for (int e = 0; e <= side->cells; e++)
        APPEND(axis.edges, value_to_text(side->axis->type, axis_bits(side->axis, side->starts[e])));
    return axis;
}

static ErrorMap *map_new(const Subject *subject, const MapSide *sides, uint64_t seed,
                         const Target *targets, const void *column) {
    ErrorMap *map = RECORD(ErrorMap, CELL_SAMPLES, text_keep(number_decimal(TYPE_U64, seed).text),
                           .columns = axis_of_side(&sides[0], subject),
                           .rows = axis_of_side(&sides[1], subject));
    for (int kind = 0; kind < KIND_COUNT; kind++)
        APPEND(map->kinds, kind_name(kind_of_mark(subject->signature.result, (Mark)kind)));
    size_t first = 0;
    for (int row = 0; row < sides[1].cells; row++) {
        char ulp[MOST_CELLS_A_SIDE + 1] = "";
        char finding[MOST_CELLS_A_SIDE + 1] = "";
        for (int c = 0; c < sides[0].cells; c++, first += CELL_SAMPLES)
            judge_cell(subject->signature.result, targets, column, first, &ulp[c], &finding[c]);
        APPEND(map->ulp, text_keep(ulp));
        APPEND(map->findings, text_keep(finding));
    }
    return map;
}

bool add_error_maps(const Sweep *sweep, uint64_t seed, Result **results, GError **error) {
    const Domain *domain = sweep->domain;
    if (domain->free_count != 2 || !oracle_is_set(&sweep->oracle))
        return true;
    int second = domain->lead + 1;
    while (!axis_is_free(&domain->axes[second]))
        second++;
    MapSide sides[] = {side_of(domain, domain->lead), side_of(domain, second)};
    Batch batch = draw_inputs(domain, sides, seed);
    g_autofree Target *targets = g_new(Target, batch.count);
    g_autofree uint64_t *column = g_new(uint64_t, batch.count);
    bool sound = true;
    if (sweep->oracle.build)
        sound = oracle_targets(&sweep->oracle, &domain->signature, &batch, targets, error);
    else
        estimate_targets(sweep->oracle.exact, &domain->signature, &batch, targets);
    for (int b = 0; sound && b < sweep->swept_count; b++) {
        const Runner *runner = sweep->swept[b].runner;
        sound = runner_evaluate(runner, &batch, column, error);
        if (sound)
            results[b]->map = map_new(runner->build->subject, sides, seed, targets, column);
    }
    batch_clear(&batch);
    return sound;
}
