#include "compile/nvcc_option.h"

#include <glib.h>
#include <string.h>

typedef struct {
    const char *short_name;
    const char *long_name;
    NvccOptionKind kind;
    bool has_value;
} Spelling;

// From `nvcc --help` of CUDA 13.0. Options that have no value and no bearing on device code are
// listed only where they could be taken for a one-letter option with its value attached.
static const Spelling spellings[] = {
    {"-I", "--include-path", NVCC_INCLUDE, true},
    {"-isystem", "--system-include", NVCC_INCLUDE, true},
    {"-include", "--pre-include", NVCC_INCLUDE, true},
    {"-D", "--define-macro", NVCC_DEFINITION, true},
    {"-U", "--undefine-macro", NVCC_DEFINITION, true},

    {"-std", "--std", NVCC_LANGUAGE, true},
    {"-ccbin", "--compiler-bindir", NVCC_LANGUAGE, true},
    {"-allow-unsupported-compiler", "--allow-unsupported-compiler", NVCC_LANGUAGE, false},
    {"-expt-relaxed-constexpr", "--expt-relaxed-constexpr", NVCC_LANGUAGE, false},
    {"-expt-extended-lambda", "--expt-extended-lambda", NVCC_LANGUAGE, false},
    {"-extended-lambda", "--extended-lambda", NVCC_LANGUAGE, false},
    {"-ftemplate-depth", "--ftemplate-depth", NVCC_LANGUAGE, true},
    {"-noeh", "--no-exceptions", NVCC_LANGUAGE, false},
    {"-nohdinitlist", "--no-host-device-initializer-list", NVCC_LANGUAGE, false},
    {"-nohdmoveforward", "--no-host-device-move-forward", NVCC_LANGUAGE, false},
    {"-default-stream", "--default-stream", NVCC_LANGUAGE, true},
    {"-static-global-template-stub", "--static-global-template-stub", NVCC_LANGUAGE, true},
    {"-restrict", "--restrict", NVCC_LANGUAGE, false},
    {"-rdc", "--relocatable-device-code", NVCC_LANGUAGE, true},
    {"-dc", "--device-c", NVCC_LANGUAGE, false},
    {"-ewp", "--extensible-whole-program", NVCC_LANGUAGE, false},

    {"-arch", "--gpu-architecture", NVCC_ARCHITECTURE, true},
    {"-code", "--gpu-code", NVCC_ARCHITECTURE, true},
    {"-gencode", "--generate-code", NVCC_ARCHITECTURE, true},

    {"-use_fast_math", "--use_fast_math", NVCC_FLOAT, false},
    {"-ftz", "--ftz", NVCC_FLOAT, true},
    {"-prec-div", "--prec-div", NVCC_FLOAT, true},
    {"-prec-sqrt", "--prec-sqrt", NVCC_FLOAT, true},
    {"-fmad", "--fmad", NVCC_FLOAT, true},

    {"-G", "--device-debug", NVCC_DEBUG, false},
    {"-dopt", "--dopt", NVCC_DEBUG, true},

    {"-Xcompiler", "--compiler-options", NVCC_FOR_HOST, true},
    {"-Xptxas", "--ptxas-options", NVCC_FOR_PTXAS, true},
    {"-optf", "--options-file", NVCC_OPTIONS_FILE, true},
    {"-x", "--x", NVCC_INPUT_TYPE, true},

    {"-E", "--preprocess", NVCC_NO_CODE, false},
    {"-M", "--generate-dependencies", NVCC_NO_CODE, false},
    {"-MM", "--generate-nonsystem-dependencies", NVCC_NO_CODE, false},
    {"-dlink", "--device-link", NVCC_NO_CODE, false},
    {"-V", "--version", NVCC_NO_CODE, false},

    {"-o", "--output-file", NVCC_OTHER, true},
    {"-odir", "--output-directory", NVCC_OTHER, true},
    {"-MF", "--dependency-output", NVCC_OTHER, true},
    {"-MT", "--dependency-target-name", NVCC_OTHER, true},
    {"-l", "--library", NVCC_OTHER, true},
    {"-L", "--library-path", NVCC_OTHER, true},
    {"-O", "--optimize", NVCC_OTHER, true},
    {"-Ofc", "--Ofast-compile", NVCC_OTHER, true},
    {"-t", "--threads", NVCC_OTHER, true},
    {"-e", "--entries", NVCC_OTHER, true},
    {"-arbin", "--archiver-binary", NVCC_OTHER, true},
    {"-cudart", "--cudart", NVCC_OTHER, true},
    {"-cudadevrt", "--cudadevrt", NVCC_OTHER, true},
    {"-ldir", "--libdevice-directory", NVCC_OTHER, true},
    {"-target-dir", "--target-directory", NVCC_OTHER, true},
    {"-opt-info", "--optimization-info", NVCC_OTHER, true},
    {"-ftemplate-backtrace-limit", "--ftemplate-backtrace-limit", NVCC_OTHER, true},
    {"-Xlinker", "--linker-options", NVCC_OTHER, true},
    {"-Xarchive", "--archive-options", NVCC_OTHER, true},
    {"-Xnvlink", "--nvlink-options", NVCC_OTHER, true},
    {"-Xcudafe", "--cudafe-options", NVCC_OTHER, true},
    {"-Xcicc", "--cicc-options", NVCC_OTHER, true},
    {"-Xfatbin", "--fatbin-options", NVCC_OTHER, true},
    {"-device-entity-has-hidden-visibility", "--device-entity-has-hidden-visibility", NVCC_OTHER,
     true},
    {"-split-compile", "--split-compile", NVCC_OTHER, true},
    {"-split-compile-extended", "--split-compile-extended", NVCC_OTHER, true},
    {"-fdevice-time-trace", "--fdevice-time-trace", NVCC_OTHER, true},
    {"-keep-dir", "--keep-dir", NVCC_OTHER, true},
    {"-time", "--time", NVCC_OTHER, true},
    {"-run-args", "--run-args", NVCC_OTHER, true},
    {"-maxrregcount", "--maxrregcount", NVCC_OTHER, true},
    {"-Werror", "--Werror", NVCC_OTHER, true},
    {"-diag-error", "--diag-error", NVCC_OTHER, true},
    {"-diag-suppress", "--diag-suppress", NVCC_OTHER, true},
    {"-diag-warn", "--diag-warn", NVCC_OTHER, true},
    {"-hls", "--host-linker-script", NVCC_OTHER, true},
    {"-brief-diag", "--brief-diagnostics", NVCC_OTHER, true},
    {"-jtd", "--jump-table-density", NVCC_OTHER, true},
    {"-device-stack-protector", "--device-stack-protector", NVCC_OTHER, true},
    {"-compress-mode", "--compress-mode", NVCC_OTHER, true},
    {"-frandom-seed", "--frandom-seed", NVCC_OTHER, true},
    {"-sanitize", "--sanitize", NVCC_OTHER, true},
    {"-lineinfo", "--generate-line-info", NVCC_OTHER, false},
};

static bool is_named(const char *word, size_t length, const char *name) {
    return strlen(name) == length && strncmp(word, name, length) == 0;
}

NvccOption nvcc_option_at(const char *const *words) {
    const char *word = words[0];
    if (word[0] != '-')
        return (NvccOption){NVCC_FILE, word, NULL, 1};
    size_t length = strcspn(word, "=");
    const Spelling *attached = NULL;
    for (const Spelling *s = spellings; s < spellings + G_N_ELEMENTS(spellings); s++) {
        if (is_named(word, length, s->short_name) || is_named(word, length, s->long_name)) {
            if (word[length] == '=')
                return (NvccOption){s->kind, s->short_name, word + length + 1, 1};
            const char *value = s->has_value ? words[1] : NULL;
            return (NvccOption){s->kind, s->short_name, value, value ? 2 : 1};
        }
        if (s->has_value && is_named(word, 2, s->short_name))
            attached = s;
    }
    return attached ? (NvccOption){attached->kind, attached->short_name, word + 2, 1}
                    : (NvccOption){NVCC_UNKNOWN, word, NULL, 1};
}

const char *nvcc_word(const char *name, const char *value) {
    return text_take(g_strconcat(name, !value || strlen(name) == 2 ? "" : "=", value, NULL));
}

const char **nvcc_split_list(const char *value) {
    const char **items = EMPTY_LIST;
    g_autoptr(GString) item = g_string_new(NULL);
    bool quoted = false;
    for (const char *c = value;; c++) {
        if (*c == '\\' && c[1]) {
            g_string_append_c(item, *++c);
        } else if (*c && (*c != ',' || quoted)) {
            quoted ^= *c == '"';
            g_string_append_c(item, *c);
        } else {
            if (item->len)
                APPEND(items, text_keep(item->str));
            g_string_truncate(item, 0);
            if (!*c)
                return items;
        }
    }
}
