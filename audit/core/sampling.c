#include "core/sampling.h"

#include <glib.h>
#include <gmp.h>
#include <stdlib.h>

char *axes_size_text(const Axis *axes, int arity) {
    mpz_t size;
    mpz_init_set_ui(size, 1);
    for (int a = 0; a < arity; a++)
        mpz_addmul_ui(size, size, axes[a].last_position);
    char *text = mpz_get_str(g_malloc(mpz_sizeinbase(size, 10) + 2), 10, size);
    mpz_clear(size);
    return text;
}

uint64_t axes_size(const Axis *axes, int arity) {
    g_autofree char *text = axes_size_text(axes, arity);
    return g_ascii_strtoull(text, NULL, 10);
}

static Interval value_interval(const Axis *axis, Interval typical) {
    double low = axis_ends(axis).low;
    double high = axis_ends(axis).high;
    if (axis->given && isfinite(low) && isfinite(high))
        return (Interval){low, high};
    // Negative inputs are always tried, so the typical range is mirrored.
    double reach = fmax(fabs(typical.low), fabs(typical.high));
    if (isfinite(low) && low >= reach)
        return (Interval){low, low + reach};
    if (isfinite(high) && high <= -reach)
        return (Interval){high - reach, high};
    return (Interval){fmax(low, -reach), fmin(high, reach)};
}

static int compare_bits(const void *a, const void *b) {
    uint64_t left = *(const uint64_t *)a;
    uint64_t right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

// A piece starts at each binade and, in a sample, at each notable value, which is so always taken.
static void cut_pieces(Domain *domain) {
    const Axis *axis = &domain->axes[domain->lead];
    uint64_t fraction = type_min_normal_bits(axis->type) - 1;
    uint64_t low = axis_bits(axis, 0);
    uint64_t high = axis_bits(axis, axis->last_position);
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (uint64_t binade = 0; binade <= type_mask(axis->type) / (fraction + 1); binade++) {
        uint64_t start = binade * (fraction + 1);
        g_array_append_val(starts, start);
    }
    uint64_t lowest_pattern = high & type_sign_bit(axis->type) ? high : low;
    if (!((low ^ high) & type_sign_bit(axis->type)))
        g_array_append_val(starts, lowest_pattern);
    if (!domain->exhaustive)
        g_array_append_vals(starts, domain->notables[domain->lead],
                            (guint)domain->notable_count[domain->lead]);
    g_array_sort(starts, compare_bits);

    for (guint i = 0; i < starts->len; i++) {
        uint64_t start = g_array_index(starts, uint64_t, i);
        uint64_t last = i + 1 < starts->len ? g_array_index(starts, uint64_t, i + 1) - 1
                                            : type_mask(axis->type);
        if (last + 1 == start || !axis_holds(axis, start))
            continue;
        if (!axis_holds(axis, last))
            last = start & type_sign_bit(axis->type) ? low : high;
        domain->pieces[domain->piece_count++] =
            (Piece){.first_bits = start, .size = last - start + 1};
    }
}

// Half of a sample is uniform in bit pattern, and half in value.
static double piece_share(const Domain *domain, const Piece *piece) {
    const Axis *axis = &domain->axes[domain->lead];
    Interval interval = domain->by_value[domain->lead];
    double from = value_of(axis->type, piece->first_bits);
    double to = value_of(axis->type, piece->first_bits + piece->size - 1);
    double overlap =
        fmin(fmax(from, to), interval.high) / 2 - fmax(fmin(from, to), interval.low) / 2;
    bool overlaps = isfinite(from) && isfinite(to) && overlap > 0;
    double by_value = overlaps ? overlap / (interval.high / 2 - interval.low / 2) : 0;
    return (by_value + (double)piece->size / ((double)axis->last_position + 1)) / 2;
}

static uint64_t grant(Piece *piece, uint64_t wanted, uint64_t left) {
    uint64_t granted = MIN(MIN(wanted, left), piece->size - piece->count);
    piece->count += granted;
    return left - granted;
}

static void share_out(Domain *domain) {
    Piece *end = domain->pieces + domain->piece_count;
    uint64_t left = domain->count;
    for (int n = 0; n < domain->notable_count[domain->lead]; n++)
        for (Piece *piece = domain->pieces; piece < end; piece++)
            if (piece->first_bits == domain->notables[domain->lead][n])
                left = grant(piece, 1, left);
    // Both ends of every piece, unless that would crowd out the sample.
    for (Piece *piece = domain->pieces; piece < end; piece++)
        if (domain->count >= 8 * (uint64_t)domain->piece_count)
            left = grant(piece, 2 - piece->count, left);
    while (left > 0) {
        double open = 0;
        for (Piece *piece = domain->pieces; piece < end; piece++)
            open += piece->count < piece->size ? piece_share(domain, piece) : 0;
        // Fractions carry over to the next piece, so a small sample still spans the range.
        double scale = (double)left / open;
        double owed = 0.5;
        for (Piece *piece = domain->pieces; piece < end; piece++) {
            owed += piece->count < piece->size ? piece_share(domain, piece) * scale : 0;
            left = grant(piece, (uint64_t)owed, left);
            owed -= floor(owed);
        }
    }
}

static void plan_pieces(Domain *domain) {
    domain->kind = DOMAIN_PIECES;
    cut_pieces(domain);
    if (!domain->exhaustive)
        share_out(domain);
    int kept = 0;
    uint64_t index = 0;
    for (int p = 0; p < domain->piece_count; p++) {
        Piece piece = domain->pieces[p];
        piece.count = domain->exhaustive ? piece.size : piece.count;
        piece.first_index = index;
        index += piece.count;
        if (piece.count > 0)
            domain->pieces[kept++] = piece;
    }
    domain->piece_count = kept;
}

// Crosses as many notable values as fit in a quarter of the sample.
static void plan_scatter(Domain *domain) {
    domain->kind = DOMAIN_SCATTER;
    for (int most = MAX_NOTABLES; most > 0; most--) {
        double crossed = 1;
        for (int a = 0; a < domain->signature.arity; a++) {
            domain->crossed_notables[a] = MIN(most, domain->notable_count[a]);
            crossed *= axis_is_free(&domain->axes[a]) ? domain->crossed_notables[a] : 1;
        }
        if (most == 1 || crossed <= (double)domain->count / 4) {
            domain->crossed_count = (uint64_t)crossed;
            return;
        }
    }
}

static Domain *domain_over(const Signature *signature, const Axis *axes, uint64_t count,
                           uint64_t seed) {
    Domain *domain = g_new0(Domain, 1);
    domain->signature = *signature;
    domain->kind = DOMAIN_PRODUCT;
    domain->seed = mix(seed);
    domain->product_size = axes_size(axes, signature->arity);
    domain->count = MIN(count, domain->product_size);
    domain->exhaustive = domain->count == domain->product_size;
    for (int a = signature->arity - 1; a >= 0; a--) {
        domain->axes[a] = axes[a];
        domain->free_count += axis_is_free(&axes[a]);
        domain->lead = axis_is_free(&axes[a]) ? a : domain->lead;
    }
    return domain;
}

Domain *domain_new_even(const Signature *signature, const Axis *axes, uint64_t count) {
    return domain_over(signature, axes, count, DEFAULT_SEED);
}

Domain *domain_new(const Signature *signature, const Axis *axes, const Interval *typical,
                   uint64_t count, uint64_t seed) {
    Domain *domain = domain_over(signature, axes, count, seed);
    for (int a = 0; a < signature->arity; a++) {
        if (!axis_is_free(&axes[a]))
            continue;
        domain->notable_count[a] = notable_values(&axes[a], domain->notables[a], MAX_NOTABLES);
        domain->by_value[a] = value_interval(&axes[a], typical[a]);
    }
    const Axis *lead = &axes[domain->lead];
    if (domain->free_count == 1 && lead->kind == AXIS_SPAN && type_is_float(lead->type))
        plan_pieces(domain);
    else if (!domain->exhaustive)
        plan_scatter(domain);
    return domain;
}
