// What the lanes of a warp do together: shuffles, votes, matches and reductions.
#include "emu/block.h"

// Returns false if a lane read one that does not take part.
static bool shuffle(const uint32_t *members, const uint32_t *values, const uint32_t *sources,
                    uint32_t running, uint32_t present, uint32_t *out) {
    uint32_t missing = 0;
    for (size_t lane = 0; lane < CHUNK_LANES; lane++) {
        uint32_t source = sources[lane] % CHUNK_LANES;
        uint32_t is_there = (present & members[lane]) >> source & 1;
        missing |= (is_there ^ 1) << lane;
        out[lane] = present >> source & 1 ? values[source] : 0;
    }
    return !(missing & running);
}

static uint32_t combine(const RoutineStep *step, const Row *values, size_t lane, uint32_t members) {
    bool wide = type_bits(step->type) == 64 && step->op == OP_MATCH;
    uint64_t result = 0;
    for (uint32_t rest = members; rest; rest &= rest - 1) {
        size_t other = (size_t)__builtin_ctz(rest);
        uint64_t value = row_get(values, other, wide);
        if (step->op != OP_REDUX)
            result |= (uint64_t)(step->op == OP_BALLOT ? value != 0
                                                       : value == row_get(values, lane, wide))
                      << other;
        else
            result = rest == members ? value
                                     : (uint32_t)atomic_result((AtomicKind)step->bits, step->type,
                                                               result, value, 0);
    }
    return (uint32_t)result;
}

static const void *chunk_of(const Row *row, size_t chunk) {
    return row->data + chunk * row->stride;
}

void run_warp_step_among(Block *block, const Row operands[NODE_INPUTS], const Lanes *present) {
    Tile *tile = block->tile;
    const RoutineStep *step = tile_step(tile);
    if (!step->is_wanted)
        return;
    for (size_t chunk = tile->lanes.first; chunk < tile->lanes.end; chunk++) {
        uint32_t running = tile->lanes.chunks[chunk];
        uint32_t *out = (uint32_t *)tile->scratch + chunk * CHUNK_LANES;
        const uint32_t *members = chunk_of(&operands[0], chunk);
        const Row values = {chunk_of(&operands[1], chunk), 0};
        if (step->op == OP_ACTIVE || step->op == OP_BARRIER) {
            chunk_fill(out, step->op == OP_ACTIVE ? running : block->sums[chunk], false);
        } else if (step->op == OP_SHUFFLE) {
            if (running &&
                !shuffle(members, (const uint32_t *)values.data, chunk_of(&operands[2], chunk),
                         running, present->chunks[chunk], out))
                block_caveat(block, step->source,
                             "a shuffle reads a thread that does not take part, which gives 0 here "
                             "and anything on a GPU");
        } else {
            for (size_t lane = 0; lane < CHUNK_LANES; lane++)
                out[lane] =
                    lane && step->op != OP_MATCH && members[lane] == members[lane - 1]
                        ? out[lane - 1]
                        : combine(step, &values, lane, members[lane] & present->chunks[chunk]);
        }
    }
    tile_deliver(tile);
}

void run_warp_step(Block *block) {
    const Frame *top = block->tile->top;
    const Row operands[] = {*frame_operand(top, 0), *frame_operand(top, 1), *frame_operand(top, 2)};
    run_warp_step_among(block, operands, &block->tile->lanes);
}
