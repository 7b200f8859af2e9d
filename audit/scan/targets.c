// Chooses the targets that a unit is compiled for: one for each version of the user's code.
#include "scan/units.h"

#include "compile/nvcc.h"
#include "compile/toolkit.h"

const char **scan_options_of(const UnitBuild *build, const char *const *extra) {
    const char **for_host = NULL; // they only define macros, such as __FAST_MATH__
    FOR_EACH (flag, build->unit->float_flags)
        if (g_str_has_prefix(flag, "-Xcompiler="))
            APPEND(for_host, flag);
    return LIST_JOINED(build->options, for_host, TEXTS(build_arch_option(build), "-lineinfo"),
                       extra);
}

// Every macro that tells of the target has one of these in its name.
static bool may_ask_for_target(const char *text) {
    return text_matches("ARCH|TARGET|NV_|__CUDA|##", text);
}

// The host's headers speak of their own kind of target.
static bool file_may_ask_for_target(const char *path) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return false;
    return may_ask_for_target(text) &&
           (!path_is_within(path, "/usr") ||
            text_matches("__CUDA_ARCH|NV_IF_|NV_DISPATCH|PTX_ARCH", text));
}

// A digest of all the code but the toolkit's, or NULL if it cannot be preprocessed. Sets `asks` if
// another target might give another digest.
static const char *digest_of(const UnitBuild *build, bool *asks) {
    const char **options = scan_options_of(build, (const char *[]){"--use_fast_math", NULL});
    g_autofree char *text = nvcc_preprocess_file(build->unit->file, options, NULL);
    *asks |= !text || may_ask_for_target(text_join(" ", build->unit->definitions));
    if (!text)
        return NULL;
    const char *toolkit = toolkit_include_dir();
    g_autoptr(GArray) passages = passages_of(text, build->unit->folder);
    g_autoptr(GHashTable) read = g_hash_table_new(NULL, NULL);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA1);
    FOR_EACH_ELEMENT (const Passage, passage, passages) {
        if (toolkit && path_is_within(passage->file, toolkit) &&
            !path_is_within(build->unit->file, toolkit))
            continue;
        if (!*asks && g_hash_table_add(read, (gpointer)passage->file))
            *asks = file_may_ask_for_target(passage->file);
        g_checksum_update(checksum, (const guchar *)passage->text, (gssize)passage->length);
    }
    return text_keep(g_checksum_get_string(checksum));
}

// From compute_100 on, the compiler forgets the line of code that it moves out of a loop, so the
// newest target below that is preferred.
size_t *representatives_of(UnitBuild **builds) {
    enum { FIRST_THAT_LOSES_LINES = 100 };
    size_t count = list_length(builds);
    const char **digests = NULL;
    bool asks = false;
    for (size_t b = 0; count > 1 && b < count; b++)
        APPEND(digests, b == 0 || asks ? digest_of(builds[b], &asks) : digests[0]);
    size_t *chosen = g_new0(size_t, count);
    for (size_t b = 0; b < list_length(digests); b++) {
        chosen[b] = b;
        bool is_first = true;
        for (size_t other = 0; digests[b] && other < list_length(digests); other++) {
            if (g_strcmp0(digests[b], digests[other]) != 0)
                continue;
            if (is_first || builds[other]->compiled_for.number < FIRST_THAT_LOSES_LINES)
                chosen[b] = other;
            is_first = false;
        }
    }
    return chosen;
}
