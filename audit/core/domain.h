// A domain maps an index to an input, so the GPU makes its own inputs, any shard runs alone, and
// memory does not grow with the sweep. Plain data, compiled for host and device.
#pragma once

#include "core/axis.h"
#include "core/batch.h"
#include "core/judge.h"

enum {
    MAX_NOTABLES = 160,
    MAX_BINADES = 4096,
    MAX_CENTRES = 256,
    NEAR_ZOOMS = 36,
    MAX_PIECES = MAX_BINADES + MAX_NOTABLES,
};

typedef enum {
    DOMAIN_PIECES,  // one free floating argument: distinct inputs, in order of their bits
    DOMAIN_PRODUCT, // distinct inputs, spread evenly over the product of the axes
    DOMAIN_SCATTER, // notable values crossed, then random draws, which may repeat
    DOMAIN_NEAR,    // random draws around some centres, for a search
} DomainKind;

// `count` inputs out of `size` consecutive patterns of one binade.
typedef struct {
    uint64_t first_index;
    uint64_t count;
    uint64_t first_bits;
    uint64_t size;
} Piece;

typedef struct {
    Signature signature;
    Axis axes[MAX_ARGUMENTS];
    int lead; // the first free argument; its binades group the tallies
    int free_count;
    DomainKind kind;
    uint64_t count;
    bool exhaustive;
    uint64_t seed;
    uint64_t product_size;

    uint64_t crossed_count;
    int crossed_notables[MAX_ARGUMENTS]; // how many of each argument's notable values are crossed
    int notable_count[MAX_ARGUMENTS];
    uint64_t notables[MAX_ARGUMENTS][MAX_NOTABLES];
    Interval by_value[MAX_ARGUMENTS]; // where draws that are uniform in value fall

    int centre_count;
    Input centres[MAX_CENTRES];
    // How far draws stray from them: from 0 for a few binades, to NEAR_ZOOMS for a third of the
    // argument's bits. For a double, each step halves the reach.
    int widest;
    int narrowest;

    int piece_count;
    Piece pieces[MAX_PIECES];
} Domain;

PORTABLE uint64_t multiply_high(uint64_t a, uint64_t b) {
#ifdef __CUDACC__
    return __umul64hi(a, b);
#else
    return (uint64_t)((unsigned __int128)a * b >> 64);
#endif
}

// SplitMix64's stream, entered at any point.
PORTABLE uint64_t random_at(uint64_t seed, uint64_t index) {
    return mix(seed + (index + 1) * UINT64_C(0x9e3779b97f4a7c15));
}

PORTABLE uint64_t input_hash(const Input *input) {
    uint64_t hash = 0;
    for (int a = 0; a < MAX_ARGUMENTS; a++)
        hash = mix(hash + input->bits[a]);
    return hash;
}

// One number from stratum `index` of `count` that divide [0, size). The first and the last stratum
// give the two ends, so that neighbouring pieces meet.
PORTABLE uint64_t stratified(uint64_t size, uint64_t count, uint64_t index, uint64_t random) {
    if (index == 0 || count == size)
        return index;
    if (index == count - 1)
        return size - 1;
    uint64_t width = size / count;
    uint64_t wider = size % count; // so many strata, at the start, are wider by one
    uint64_t start = index * width + (index < wider ? index : wider);
    return start + multiply_high(random, width + (index < wider));
}

PORTABLE int piece_at(const Domain *domain, uint64_t index) {
    int low = 0;
    for (int high = domain->piece_count; high - low > 1;) {
        int middle = (low + high) / 2;
        if (domain->pieces[middle].first_index <= index)
            low = middle;
        else
            high = middle;
    }
    return low;
}

PORTABLE uint64_t piece_bits(const Piece *piece, uint64_t seed, uint64_t index) {
    return piece->first_bits + stratified(piece->size, piece->count, index - piece->first_index,
                                          random_at(seed, index));
}

PORTABLE uint64_t draw_by_bits(const Axis *axis, uint64_t random) {
    bool every_pattern = axis->last_position == UINT64_MAX;
    return axis_bits(axis, every_pattern ? random : multiply_high(random, axis->last_position + 1));
}

PORTABLE uint64_t draw_by_value(const Axis *axis, Interval interval, uint64_t random) {
    double share = (double)(int64_t)(random >> 11) * 0x1p-53;
    return axis_bits_near(axis, interval.low * (1 - share) + interval.high * share);
}

// The first or the last pattern of a random binade.
PORTABLE uint64_t draw_edge(const Axis *axis, uint64_t random) {
    uint64_t bits = draw_by_bits(axis, random);
    uint64_t fraction = type_is_float(axis->type) ? type_min_normal_bits(axis->type) - 1 : 0;
    uint64_t edge = random & 1 ? bits | fraction : bits & ~fraction;
    return axis_holds(axis, edge) ? edge : bits;
}

typedef enum { DRAW_BY_BITS, DRAW_BY_VALUE, DRAW_NOTABLE, DRAW_EDGE, DRAW_LEAD } Draw;

// So many consecutive inputs are drawn in one way, which keeps warps and branch predictors in step.
enum { SCATTER_BLOCK = 32 };

// Of 32 blocks, 12 are uniform in bit pattern and 12 in value. In 6, one argument is drawn and the
// others are notable; in one it is an edge of a binade instead; in one the arguments are equal.
PORTABLE Draw scatter_draw(const Domain *domain, int argument, uint64_t index) {
    uint64_t block = index / SCATTER_BLOCK;
    uint64_t choice = random_at(~domain->seed, block);
    int style = (int)(block * 13 % 32);
    if (style < 24)
        return style < 12 ? DRAW_BY_BITS : DRAW_BY_VALUE;
    Draw uniform = choice & 1 ? DRAW_BY_VALUE : DRAW_BY_BITS;
    if (style == 31)
        return argument != domain->lead &&
                       domain->axes[argument].type == domain->axes[domain->lead].type
                   ? DRAW_LEAD
                   : uniform;
    int nth = 0;
    for (int a = 0; a < argument; a++)
        nth += axis_is_free(&domain->axes[a]);
    if (nth != (int)multiply_high(choice, (uint64_t)domain->free_count))
        return DRAW_NOTABLE;
    return style == 30 ? DRAW_EDGE : uniform;
}

// `axis` is the argument's own, and `lead` is the pattern that the lead argument drew.
PORTABLE uint64_t scatter_bits(const Domain *domain, int argument, const Axis *axis, Draw draw,
                               uint64_t index, uint64_t lead) {
    uint64_t random = random_at(domain->seed, index * MAX_ARGUMENTS + (uint64_t)argument);
    if (draw == DRAW_BY_VALUE)
        return draw_by_value(axis, domain->by_value[argument], random);
    if (draw == DRAW_NOTABLE)
        return domain
            ->notables[argument][multiply_high(random, (uint64_t)domain->notable_count[argument])];
    if (draw == DRAW_EDGE)
        return draw_edge(axis, random);
    return draw == DRAW_LEAD && axis_holds(axis, lead) ? lead : draw_by_bits(axis, random);
}

PORTABLE void scatter(const Domain *domain, uint64_t index, Input *input) {
    for (int a = 0; a < domain->signature.arity; a++)
        if (axis_is_free(&domain->axes[a]))
            input->bits[a] =
                scatter_bits(domain, a, &domain->axes[a], scatter_draw(domain, a, index), index,
                             input->bits[domain->lead]);
}

// Moves each argument of a centre by a random number of steps. Each block of inputs has a reach of
// its own, since the peak's width is not known.
PORTABLE void draw_near(const Domain *domain, uint64_t index, Input *input) {
    uint64_t choice = random_at(~domain->seed, index / SCATTER_BLOCK);
    *input = domain->centres[multiply_high(choice, (uint64_t)domain->centre_count)];
    for (int a = 0; a < domain->signature.arity; a++) {
        const Axis *axis = &domain->axes[a];
        if (!axis_is_free(axis))
            continue;
        bool floats = type_is_float(axis->type) && axis->kind == AXIS_SPAN;
        int precision =
            type_is_float(axis->type) ? type_precision(axis->type) : type_bits(axis->type) - 2;
        int shortest = floats ? precision / 3 : 0;
        // Half of the blocks give all arguments one reach, and the rest give each its own.
        uint64_t scale = random_at(choice, choice & 1 ? (uint64_t)a : 0);
        int zooms = domain->narrowest - domain->widest + 1;
        int zoom = domain->widest + (int)multiply_high(scale, (uint64_t)zooms);
        uint64_t reach = UINT64_C(1)
                         << (precision + 1 - zoom * (precision + 1 - shortest) / NEAR_ZOOMS);
        uint64_t centre = axis_position(axis, input->bits[a]);
        uint64_t low = centre > reach ? centre - reach : 0;
        uint64_t high = axis->last_position - centre > reach ? centre + reach : axis->last_position;
        uint64_t random = random_at(domain->seed, index * MAX_ARGUMENTS + (uint64_t)a);
        input->bits[a] = axis_bits(axis, low + multiply_high(random, high - low + 1));
    }
}

// The last argument varies fastest, so neighbouring indices share the lead's binade.
PORTABLE void cross(const Domain *domain, uint64_t rest, Input *input) {
    for (int a = domain->signature.arity - 1; a >= 0; a--) {
        if (!axis_is_free(&domain->axes[a]))
            continue;
        bool notable = domain->kind == DOMAIN_SCATTER;
        uint64_t size =
            notable ? (uint64_t)domain->crossed_notables[a] : domain->axes[a].last_position + 1;
        uint64_t position = rest % size;
        input->bits[a] =
            notable ? domain->notables[a][position] : axis_bits(&domain->axes[a], position);
        rest /= size;
    }
}

// Sets the arguments that are fixed or tied.
PORTABLE void complete_input(const Domain *domain, Input *input) {
    for (int a = 0; a < domain->signature.arity; a++) {
        if (axis_is_free(&domain->axes[a]))
            continue;
        int root = axis_root(domain->axes, a);
        input->bits[a] = axis_is_free(&domain->axes[root]) ? input->bits[root]
                                                           : axis_bits(&domain->axes[root], 0);
    }
}

PORTABLE Input domain_input(const Domain *domain, uint64_t index) {
    Input input = {{0}};
    if (domain->kind == DOMAIN_PIECES)
        input.bits[domain->lead] =
            piece_bits(&domain->pieces[piece_at(domain, index)], domain->seed, index);
    else if (domain->kind == DOMAIN_PRODUCT)
        cross(
            domain,
            stratified(domain->product_size, domain->count, index, random_at(domain->seed, index)),
            &input);
    else if (domain->kind == DOMAIN_NEAR)
        draw_near(domain, index, &input);
    else if (index < domain->crossed_count)
        cross(domain, index, &input);
    else
        scatter(domain, index, &input);
    complete_input(domain, &input);
    return input;
}

// Whether the digest is the one over a single argument, mix(input << 32 | result).
PORTABLE bool domain_has_short_key(const Domain *domain) {
    return domain->free_count <= 1 && type_bits(domain->axes[domain->lead].type) <= 32 &&
           type_bits(domain->signature.result) <= 32;
}

// Whether each piece can be tallied as a RunTally.
PORTABLE bool domain_has_runs(const Domain *domain) {
    return domain->kind == DOMAIN_PIECES && domain->axes[domain->lead].type == TYPE_F32 &&
           domain->signature.result == TYPE_F32;
}

// The input's part of a digest term.
PORTABLE uint64_t domain_input_key(const Domain *domain, const Batch *inputs, size_t row) {
    const Type *types = domain->signature.arguments;
    if (domain_has_short_key(domain))
        return column_get(types[domain->lead], inputs->columns[domain->lead], row) << 32;
    uint64_t key = 0;
    for (int a = 0; a < domain->signature.arity; a++)
        key = random_at(key ^ column_get(types[a], inputs->columns[a], row), 0);
    return key;
}

PORTABLE Circumstances circumstances_of(const Signature *signature, const Criteria *criteria,
                                        const Input *input) {
    int bounded = criteria->documented.argument;
    Circumstances circumstances = {value_of(signature->arguments[bounded], input->bits[bounded]),
                                   false};
    for (int a = 0; a < signature->arity; a++)
        circumstances.subnormal |= bits_are_subnormal(signature->arguments[a], input->bits[a]);
    return circumstances;
}
