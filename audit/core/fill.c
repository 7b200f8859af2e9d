// Many of a domain's inputs at once, as domain_input() gives them but column by column.
#include "core/sampling.h"

#include <glib.h>

VECTORIZED static void fill_counting(uint32_t *column, uint32_t first, uint32_t step,
                                     uint32_t count) {
    for (uint32_t row = 0; row < count; row++)
        column[row] = first + row * step;
}

static void fill_column(Type type, void *column, uint64_t first, uint32_t step, size_t count) {
    if (type_bits(type) <= 32)
        fill_counting(column, (uint32_t)first, step, (uint32_t)count);
    else
        for (size_t row = 0; row < count; row++)
            column_set(type, column, row, first + row * step);
}

static void fill_from_piece(const Domain *domain, uint64_t first, Batch *batch) {
    const Piece piece = domain->pieces[piece_at(domain, first)];
    const uint64_t seed = domain->seed;
    Type type = domain->axes[domain->lead].type;
    void *lead = batch->columns[domain->lead];
    size_t count = batch->count = MIN(batch->count, piece.first_index + piece.count - first);
    if (piece.count == piece.size)
        fill_column(type, lead, piece_bits(&piece, seed, first), 1, count);
    else
        for (size_t row = 0; row < count; row++)
            column_set(type, lead, row, piece_bits(&piece, seed, first + row));
}

PORTABLE void scatter_column(const Domain *domain, int argument, Axis axis, uint64_t first,
                             const Batch *batch) {
    const size_t count = batch->count;
    void *column = batch->columns[argument];
    const void *lead = batch->columns[domain->lead];
    for (size_t row = 0; row < count;) {
        Draw draw = scatter_draw(domain, argument, first + row);
        size_t end = MIN(count, row + SCATTER_BLOCK - (first + row) % SCATTER_BLOCK);
        for (; row < end; row++)
            column_set(axis.type, column, row,
                       scatter_bits(domain, argument, &axis, draw, first + row,
                                    draw == DRAW_LEAD ? column_get(axis.type, lead, row) : 0));
    }
}

VECTORIZED static void fill_scattered(const Domain *domain, uint64_t first, const Batch *batch) {
    for (int a = 0; a < domain->signature.arity; a++) {
        Axis axis = domain->axes[a];
        if (!axis_is_free(&axis))
            continue;
        if (axis.type == TYPE_F32 && axis.kind == AXIS_SPAN) // with the common case folded in
            scatter_column(domain, a,
                           (Axis){TYPE_F32, AXIS_SPAN, axis.first, axis.last_position, 0, false},
                           first, batch);
        else
            scatter_column(domain, a, axis, first, batch);
    }
}

static void fill_fixed_and_tied(const Domain *domain, const Batch *batch) {
    Input fixed = {{0}};
    complete_input(domain, &fixed);
    for (int a = 0; a < domain->signature.arity; a++) {
        const Axis *axis = &domain->axes[a];
        if (axis->kind == AXIS_TIED && axis_is_free(&domain->axes[axis->tied_to]))
            memcpy(batch->columns[a], batch->columns[axis->tied_to],
                   batch->count * column_width(axis->type));
        else if (!axis_is_free(axis))
            fill_column(axis->type, batch->columns[a], fixed.bits[a], 0, batch->count);
    }
}

void domain_fill(const Domain *domain, uint64_t first, size_t count, Batch *batch) {
    batch->count = count;
    if (domain->kind == DOMAIN_PIECES) {
        fill_from_piece(domain, first, batch);
    } else if (domain->kind == DOMAIN_SCATTER && first >= domain->crossed_count) {
        fill_scattered(domain, first, batch);
    } else {
        for (size_t row = 0; row < count; row++) {
            Input input = domain_input(domain, first + row);
            batch_set(&domain->signature, batch, row, &input);
        }
    }
    fill_fixed_and_tied(domain, batch);
}
