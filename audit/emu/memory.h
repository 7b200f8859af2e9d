// The memory that a function can reach: read-only tables, and each lane's own locals.
// The top bits of an address name the object, in every space alike, so each access is checked.
#pragma once

#include "emu/lanes.h"

#include <glib.h>

enum { MAX_LOCAL_BYTES = 32 << 10, MAX_TABLE_BYTES = 256 << 20, MAX_CALL_DEPTH = 200 };
enum { MAX_CALL_WORDS = 1024 }; // of parameters, at 32 bits each

typedef struct {
    char *name;
    uint8_t *bytes; // with a zero after them
    size_t size;
} Table;

void table_free(gpointer table);

// Word w of lane l is words[w * TILE_LANES + l], so that one address in all lanes is a row.
typedef struct {
    uint32_t *words;
    size_t size;
} Locals;

typedef struct {
    const GPtrArray *tables;
    Locals stack[MAX_CALL_DEPTH];
    size_t depth;
} Memory;

typedef struct {
    const Row *base;
    uint64_t offset;
    size_t bytes;
} Access;

uint64_t table_address(size_t table);
uint64_t locals_address(size_t depth);

// Both fail on a bad address in any running lane. A load that gives every lane the same value
// sets `uniform` and leaves it in `bits`; any other fills the row `out`.
bool memory_load(const Memory *memory, Access access, const Lanes *lanes, void *out, bool *uniform,
                 uint64_t *bits);
bool memory_store(const Memory *memory, Access access, const Lanes *lanes, const Row *values);

// Why an access to this address failed.
char *memory_explain(const Memory *memory, uint64_t address, size_t bytes, bool is_store);

// The text at an address in a table, or "".
const char *memory_string(const Memory *memory, uint64_t address);
