// The parameters of a build's two kernels. Includes nothing, since NVRTC reads it too.
#ifndef MATHAUDIT_ABI_H
#define MATHAUDIT_ABI_H

enum {
    MA_ARGUMENTS = 8,
    MA_PACK = 4,             // rows that a thread loads or stores at once
    MA_PACKS_PER_THREAD = 8, // of the evaluating kernel
    MA_BLOCK = 256,
    MA_WARP = 32,
    MA_LINE = MA_WARP * MA_PACK, // rows that a warp loads or stores at once
    MA_STRIP = 32 * MA_LINE,     // consecutive inputs that one warp evaluates
};

// Most floats are tiny or huge, and there the bits of a function's results are constant or count
// up. Lines of a strip whose results are first + row * step are not stored.
struct ma_strip {
    unsigned first;
    unsigned step;
    unsigned stored;  // a bit for each line
    unsigned settled; // 0; the judge's to use
};

// An array in the layout of core/batch.h or, without one, the patterns first + row * step.
struct ma_column {
    const void *values;
    unsigned long long first;
    unsigned step;
};

struct ma_tile {
    struct ma_column arguments[MA_ARGUMENTS];
    void *results; // with room for a whole last pack
    unsigned count;
    unsigned component;
    // If set, the results have 32 bits, no column has an array, and the tile is made of whole
    // strips, each beginning `strip_pitch` inputs after the last.
    struct ma_strip *strips;
    unsigned strip_pitch;
};

// Arrays here hold each type at its own width. Thread t reads pack `t & masks[a]` of argument a.
struct ma_timing {
    const void *arguments[MA_ARGUMENTS];
    unsigned masks[MA_ARGUMENTS];
    void *results;
    unsigned rounds;
    unsigned zero; // 0, which the compiler cannot know
};

#endif
