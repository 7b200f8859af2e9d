// nvcc leaves the name of a temporary file in the symbol table of each object, and the linker keeps
// it. The name holds the source's and the compiler's process number, so it marks one compilation.
#include "run/binaries.h"

#include <elf.h>
#include <string.h>

#define MARK_START "tmpxft_"
#define MARK_END ".cudafe1.cpp"

static bool is_elf(const char *bytes, size_t size) {
    return size > SELFMAG && memcmp(bytes, ELFMAG, SELFMAG) == 0;
}

static GMappedFile *map_elf(const char *path) {
    GMappedFile *file = path && g_file_test(path, G_FILE_TEST_IS_REGULAR)
                            ? g_mapped_file_new(path, false, NULL)
                            : NULL;
    if (file && !is_elf(g_mapped_file_get_contents(file), g_mapped_file_get_length(file)))
        g_clear_pointer(&file, g_mapped_file_unref);
    return file;
}

// NULL unless it has device code.
static BinaryFile *binary_read(const char *path) {
    g_autoptr(GMappedFile) file = map_elf(path);
    const char *at = file ? g_mapped_file_get_contents(file) : NULL;
    const char *end = file ? at + g_mapped_file_get_length(file) : NULL;
    if (!file || !memmem(at, (size_t)(end - at), ".nvFatBinSegment", strlen(".nvFatBinSegment")))
        return NULL;
    BinaryFile *binary = RECORD(BinaryFile, text_take(resolved_path(".", path)), NULL);
    for (; (at = memmem(at, (size_t)(end - at), MARK_START, strlen(MARK_START))); at++)
        if (!at[-1] && memchr(at, '\0', (size_t)(end - at)) && g_str_has_suffix(at, MARK_END))
            APPEND(binary->marks, text_keep(at));
    return binary;
}

// By exact names, since a user's own may be called libtorch_ops.so.
bool binary_is_vendors(const char *path) {
    static const char names[] = "/lib(cu(blas|fft|rand|solver|sparse)(Lt|Mg|w)?|"
                                "cudnn(_(adv|cnn|ops|graph|heuristic|engines)\\w*)?|"
                                "npp(c|s|i[a-z]{1,3})|nccl|nvrtc|nvJitLink|"
                                "torch(_cpu|_python|_cuda|_cuda_linalg|_nvshmem)?)"
                                "(-[0-9a-f]{8})?\\.so[.\\d]*$";
    return g_regex_match_simple(names, path, G_REGEX_RAW, 0);
}

void binaries_add(BinaryFile ***binaries, const char *path) {
    BinaryFile *binary = binary_is_vendors(path) ? NULL : binary_read(path);
    if (binary && !FIND(known, *binaries, text_equal(known->path, binary->path)))
        APPEND(*binaries, binary);
}

bool binary_has_kernel(const BinaryFile *binary, const char *name) {
    g_autoptr(GMappedFile) file = map_elf(binary->path);
    return file && memmem(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), name,
                          strlen(name) + 1);
}

static void add_with_libraries(BinaryFile ***binaries, const char *path) {
    g_autoptr(GMappedFile) file = map_elf(path);
    if (!file)
        return;
    binaries_add(binaries, path);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *listing = NULL;
    g_spawn_sync(NULL, (char *[]){"ldd", absolute, NULL}, NULL,
                 G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &listing, NULL, NULL,
                 NULL);
    g_autoptr(GRegex) library =
        g_regex_new("^\\t(?:.* => )?(.*/.*) \\(0x", G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(library, listing ? listing : "", 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *found = g_match_info_fetch(match, 1);
        binaries_add(binaries, found);
    }
}

BinaryFile **binaries_of_command(const char *executable, const char *const *arguments) {
    BinaryFile **binaries = NULL;
    add_with_libraries(&binaries, executable);
    for (; *arguments; arguments++)
        add_with_libraries(&binaries, *arguments);
    return binaries;
}

// A mark reads tmpxft_0000a1b2_00000000-6_STEM.cudafe1.cpp, with .compute_NN if there are several.
static bool has_stem_of(const char *mark, const char *source) {
    const char *name = strrchr(source, '/') + 1;
    const char *dot = strrchr(name, '.');
    g_autofree char *stem = g_regex_escape_string(name, dot ? (int)(dot - name) : -1);
    g_autofree char *pattern =
        g_strconcat("^\\w+-\\d+_", stem, "(\\.compute_\\w+)?\\.cudafe1", NULL);
    return g_regex_match_simple(pattern, mark, G_REGEX_RAW, 0);
}

static bool object_has_mark(const Unit *unit, const char *mark) {
    const BinaryFile *object = has_stem_of(mark, unit->file) ? binary_read(unit->output) : NULL;
    return object && object->marks && g_strv_contains(object->marks, mark);
}

UnitPresence unit_presence(BinaryFile **binaries, Unit **units, const Unit *unit,
                           const BinaryFile **holder) {
    UnitPresence presence = UNIT_UNSEEN;
    FOR_EACH (binary, binaries)
        FOR_EACH (mark, binary->marks) {
            if (!has_stem_of(mark, unit->file))
                continue;
            const Unit *owner = object_has_mark(unit, mark) ? unit : NULL;
            owner = owner ? owner : FIND(other, units, object_has_mark(other, mark));
            if (!owner || owner == unit) {
                *holder = binary;
                return UNIT_PRESENT;
            }
            presence = g_str_equal(owner->file, unit->file) ? UNIT_ABSENT : presence;
        }
    return presence;
}
