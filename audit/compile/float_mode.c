#include "compile/float_mode.h"

#include "compile/nvcc_option.h"

#include "core/strings.h"

#include <string.h>

enum { FTZ, PREC_DIV, PREC_SQRT, FMAD, SWITCHES };

static const struct {
    const char *name;
    bool by_default;
    bool under_fast_math;
} switches[SWITCHES] = {
    [FTZ] = {"-ftz", false, true},
    [PREC_DIV] = {"-prec-div", true, false},
    [PREC_SQRT] = {"-prec-sqrt", true, false},
    [FMAD] = {"-fmad", true, true},
};

typedef struct {
    bool fast_math;
    bool on[SWITCHES];
    bool given[SWITCHES][2]; // which values were asked for at some point
} Settings;

static Settings settings_of(const char *const *flags) {
    Settings settings = {0};
    FOR_EACH_OPTION (option, flags) {
        settings.fast_math |= strcmp(option.name, "-use_fast_math") == 0;
        for (int s = 0; s < SWITCHES; s++) {
            if (option.value && strcmp(option.name, switches[s].name) == 0) {
                settings.on[s] =
                    strcmp(option.value, "true") == 0 || strcmp(option.value, "1") == 0;
                settings.given[s][settings.on[s]] = true;
            }
        }
    }
    for (int s = 0; s < SWITCHES; s++) {
        if (!settings.given[s][false] && !settings.given[s][true])
            settings.on[s] =
                settings.fast_math ? switches[s].under_fast_math : switches[s].by_default;
    }
    return settings;
}

FloatMode float_mode_of(const char *const *flags) {
    Settings settings = settings_of(flags);
    return (FloatMode){.intrinsics = settings.fast_math,
                       .ftz = settings.on[FTZ],
                       .approx_div = !settings.on[PREC_DIV],
                       .approx_sqrt = !settings.on[PREC_SQRT],
                       .fma = settings.on[FMAD]};
}

#define PTXAS_FMAD "--?fmad[= ,]+"

bool ptxas_may_fuse(const char *const *flags) {
    bool fuses = float_mode_of(flags).fma;
    for (NvccOption option; fuses && *flags; flags += option.words) {
        option = nvcc_option_at(flags);
        fuses = option.kind != NVCC_FOR_PTXAS || !option.value ||
                !g_regex_match_simple(PTXAS_FMAD "(false|0)", option.value, 0, 0);
    }
    return fuses;
}

const char **float_flags_dropped(const char *const *flags) {
    const char **kept = EMPTY_LIST;
    FOR_EACH_OPTION (option, flags) {
        if (option.kind == NVCC_FOR_PTXAS && option.value) {
            const char *rest =
                text_take(text_replaced(option.value, PTXAS_FMAD "(true|false|0|1)", ""));
            if (rest[strspn(rest, ", ")])
                kept = LIST_JOINED(kept, TEXTS("-Xptxas", rest));
        } else if (option.kind != NVCC_FLOAT) {
            for (int i = 0; i < option.words; i++)
                APPEND(kept, flags[i]);
        }
    }
    return kept;
}

const char **float_flags_overridden(const char *const *flags) {
    static const char *const truth[] = {"false", "true"};
    Settings settings = settings_of(flags);
    const char **notes = EMPTY_LIST;
    for (int s = 0; s < SWITCHES; s++) {
        const char *name = switches[s].name;
        bool on = settings.on[s];
        if (settings.given[s][!on])
            APPEND(notes, text_format("-%s=%s overrides an earlier -%s=%s", name, truth[on], name,
                                      truth[!on]));
        if (settings.fast_math && on != switches[s].under_fast_math)
            APPEND(notes,
                   text_format("-%s=%s overrides that part of --use_fast_math", name, truth[on]));
    }
    return notes;
}
