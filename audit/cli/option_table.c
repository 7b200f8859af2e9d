#include "cli/options.h"

enum { ONCE, REPEATS };

// clang-format off
const Option option_table[] = {
    {"func", "NAME[,NAME]", GROUP_SUBJECT, REPEATS, "catalogue functions, by their CUDA names"},
    {"all", NULL, GROUP_SUBJECT, ONCE, "every catalogue function of the type"},
    {"expr", "TEXT", GROUP_SUBJECT, ONCE, "a C expression, whose free names are its arguments"},
    {"source", "FILE", GROUP_SUBJECT, ONCE, "your own CUDA file, with --entry or --expr"},
    {"entry", "NAME", GROUP_SUBJECT, ONCE, "a __device__ function of that file"},
    {"arg", "TYPE:NAME", GROUP_SUBJECT, REPEATS, "an argument of --expr in that file, such as int:n"},
    {"reference", "NAME", GROUP_SUBJECT, ONCE, "its double version (default: compare with the no-fma build)"},
    {"component", "x|y|z|w", GROUP_SUBJECT, ONCE, "just one component of a vector result"},
    {"I", "DIR", GROUP_SUBJECT, REPEATS, "an include path for that file"},
    {"D", "NAME[=VALUE]", GROUP_SUBJECT, REPEATS, "macros for that file, one or a list"},
    {"set", "NAME=V[,V...]", GROUP_SUBJECT, REPEATS, "the value that the host would give a __constant__ or __device__ variable"},
    {"build", "NAME", GROUP_SUBJECT, ONCE, "with -p, just one of the project's builds, as a result names it"},
    {"build-flags", "FLAGS", GROUP_SUBJECT, ONCE, "without -p, the nvcc flags that the file is built with"},
    {"timeout", "SECONDS", GROUP_SUBJECT, ONCE, "after which that file's code is taken to hang (default 4)"},
    {"out-type", "f16|bf16", GROUP_SUBJECT, ONCE, "judge the result in the type that it is stored in"},
    {"type", "TYPE", GROUP_SUBJECT | GROUP_LIST, ONCE, "f32 (default), f64, f16 or bf16"},

    {"at", "X[,Y...]", GROUP_POINTS, REPEATS, "an input; may be repeated"},

    {"range", "[ARG=]SPEC", GROUP_DOMAIN | GROUP_POINTS, REPEATS, "LO:HI, one value, int:LO:HI, all, or another argument"},
    {"inputs", "FILE", GROUP_DOMAIN | GROUP_POINTS, ONCE, "your own inputs, as CSV or .npy"},
    {"exhaustive", NULL, GROUP_DOMAIN, ONCE, "sweep every input of the ranges"},
    {"samples", "N", GROUP_DOMAIN, ONCE, "sweep a sample of N inputs (default 2^24)"},
    {"seed", "N", GROUP_DOMAIN, ONCE, "which sample (default 1)"},

    {"p", "BUILD_DIR", GROUP_SCAN | GROUP_SUBJECT, ONCE, "compile_commands.json, its folder, or a log of nvcc commands"},
    {"fail-on", "SEVERITY", GROUP_SCAN, ONCE, "exit 1 on a site that is an error, a warning or a note, or worse"},
    {"baseline", "FILE", GROUP_SCAN, ONCE, "accept the sites of this earlier scan, saved as JSON"},

    {"variants", "A,B", GROUP_BUILDS, REPEATS, "precise, fast (the default two), no-fma, ftz, approx-div, approx-sqrt, intrinsics, as-built (with -p)"},
    {"flags", "NAME=FLAGS", GROUP_BUILDS, REPEATS, "a variant of your own"},
    {"against", "VARIANT", GROUP_BUILDS, ONCE, "judge against that build's results, not the exact value"},
    {"compiler", "nvcc,nvrtc", GROUP_BUILDS, REPEATS, "one compiler or both"},
    {"arch", "sm_NN", GROUP_BUILDS | GROUP_SCAN, ONCE, "the target to compile for"},

    {"backend", "auto|gpu|emu", GROUP_MACHINE, ONCE, "auto takes a GPU if there is one, else its emulation"},
    {"device", "N", GROUP_MACHINE | GROUP_DOCTOR, ONCE, "which GPU (default 0)"},
    {"threads", "N", GROUP_MACHINE | GROUP_SCAN, ONCE, "CPU threads (default: all)"},
    {"nvcc", "PATH", GROUP_MACHINE | GROUP_DOCTOR | GROUP_SCAN, ONCE, "which nvcc, and so which toolkit"},

    {"search", NULL, GROUP_AUDIT, ONCE, "after a sample, search on for the largest ULP error"},
    {"search-inputs", "N", GROUP_AUDIT, ONCE, "how many inputs the search tries (default 2^32 on a GPU, 2^26 for doubles or without one)"},
    {"no-bench", NULL, GROUP_CHECK | GROUP_AUDIT, ONCE, "skip timing"},
    {"skip", "NAME[,NAME]", GROUP_AUDIT, REPEATS, "leave these functions out of --all"},
    {"digest-only", NULL, GROUP_AUDIT, ONCE, "sum the results' digest, and judge nothing"},

    {"max-ulp", "N", GROUP_LIMITS, ONCE, "fail on a result that is further than this from the exact value"},
    {"max-abs", "E", GROUP_LIMITS, ONCE, "the same, as an absolute error; within any one limit is enough"},
    {"max-rel", "E", GROUP_LIMITS, ONCE, "the same, as a relative error"},
    {"allow", "KINDS", GROUP_LIMITS, REPEATS, "exempt inputs with these findings, or with a subnormal_input"},
    {"deny", "KINDS", GROUP_LIMITS, REPEATS, "fail on these findings, whatever their size"},
    {"gate", "VARIANTS", GROUP_LIMITS, REPEATS, "the builds that the limits bind (default: all; with -p, as-built)"},
    {"within-documented", NULL, GROUP_GATE, ONCE, "fail where NVIDIA's documented bound is broken"},
    {"min-speedup", "R", GROUP_GATE | GROUP_TEXTURE, ONCE, "fail on a build less than R times as fast as precise; needs a GPU"},
    {"assert", "CONDITION", GROUP_GATE, ONCE, "fail where this is false of the result r and the arguments"},

    {"shard", "I/N", GROUP_SHARD, ONCE, "sweep only part I of N, counted from 0, to save and merge"},
    {"only", "NAME", GROUP_CHECK, REPEATS, "run only this gate; may be repeated"},
    {"baseline", "FILE", GROUP_CHECK, ONCE, "compare with this saved run: only a regression fails"},

    {"texel", "FORMAT", GROUP_TEXTURE, ONCE, "float (default), half, uchar, char, ushort, short or int, each also with 2 or 4 appended"},
    {"size", "W[xH]", GROUP_TEXTURE, ONCE, "in texels (default: that of --texels, else 256x256)"},
    {"memory", "pitch|array", GROUP_TEXTURE, ONCE, "pitched memory, or a CUDA array (default)"},
    {"pitch", "BYTES", GROUP_TEXTURE, ONCE, "of pitched memory (default: the least that is aligned)"},
    {"read", "element|normalized", GROUP_TEXTURE, ONCE, "the read mode (default element)"},
    {"filter", "point|linear", GROUP_TEXTURE, ONCE, "the filter mode (default point)"},
    {"address", "MODE", GROUP_TEXTURE, ONCE, "wrap, clamp (default), mirror or border"},
    {"normalized-coords", NULL, GROUP_TEXTURE, ONCE, "coordinates run from 0 to 1"},
    {"border", "V[,V...]", GROUP_TEXTURE, ONCE, "the border's value, for all channels or for each (default 0)"},
    {"texels", "V,V,...|FILE", GROUP_TEXTURE, ONCE, "the texels, row by row, or a PGM or .npy file (default: a seeded pattern)"},
    {"at", "U[,V...]", GROUP_TEXTURE, REPEATS, "fetch these coordinates in place of a sample"},
    {"samples", "N", GROUP_TEXTURE, ONCE, "judge N coordinates (default 2^20)"},
    {"seed", "N", GROUP_TEXTURE, ONCE, "which sample and pattern (default 1)"},
    {"no-bench", NULL, GROUP_TEXTURE, ONCE, "skip timing"},

    {"format", "FORMAT", GROUP_OUTPUT, ONCE, "table, json, csv, markdown, html, junit or sarif (default: by --output's extension, else table)"},
    {"output", "FILE", GROUP_OUTPUT, ONCE, "write there, only once the run has succeeded"},
    {"help", NULL, GROUP_OUTPUT, REPEATS, "show this text"},
    {"generate", "man|bash", GROUP_OUTPUT, ONCE, "write the man page, or the completion script for bash"},
    {"version", NULL, GROUP_OUTPUT, REPEATS, "show the version"},
    {0},
};
// clang-format on
