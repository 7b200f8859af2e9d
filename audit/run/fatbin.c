// Takes the PTX out of an executable or library, for kernels whose source is not to be had. NVIDIA
// does not document the container, so whatever does not read as expected is passed over.
#include "run/binaries.h"

#include <dlfcn.h>
#include <string.h>

#define FATBIN_START "\x50\xed\x55\xba\x01\x00\x10\x00" // the magic number, version 1, 16 bytes

enum { KIND_PTX = 1, PACKED_BY_LZ4 = 0x2000, PACKED_BY_ZSTD = 0x8000, MOST_BYTES = 1 << 30 };

typedef struct {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t size;
    uint32_t packed_size, options, isa, architecture, name, name_size;
    uint64_t flags, reserved, unpacked_size;
} FatbinEntry;

// Few programs need these libraries, so mathaudit starts without them.
static void *function_of(const char *library, const char *name) {
    void *handle = dlopen(library, RTLD_NOW);
    return handle ? dlsym(handle, name) : NULL;
}

static char *unpacked(const FatbinEntry *entry, const char *bytes) {
    if (!(entry->flags & (PACKED_BY_LZ4 | PACKED_BY_ZSTD)))
        return g_strndup(bytes, entry->size);
    if (entry->unpacked_size > MOST_BYTES || entry->packed_size > MIN(entry->size, MOST_BYTES))
        return NULL;
    g_autofree char *text = g_malloc0(entry->unpacked_size + 1);
    size_t size = 0;
    if (entry->flags & PACKED_BY_ZSTD) {
        size_t (*zstd)(void *, size_t, const void *, size_t) =
            function_of("libzstd.so.1", "ZSTD_decompress");
        size = zstd ? zstd(text, entry->unpacked_size, bytes, entry->packed_size) : 0;
    } else {
        int (*lz4)(const char *, char *, int, int) =
            function_of("liblz4.so.1", "LZ4_decompress_safe");
        size =
            lz4 ? (size_t)lz4(bytes, text, (int)entry->packed_size, (int)entry->unpacked_size) : 0;
    }
    return size == entry->unpacked_size ? g_steal_pointer(&text) : NULL;
}

static char *newest_ptx(const char *at, size_t left, unsigned newest) {
    FatbinEntry best = {0};
    const char *bytes = NULL;
    for (FatbinEntry entry; left >= sizeof entry;) {
        memcpy(&entry, at, sizeof entry);
        if (entry.header_size < sizeof entry || entry.header_size > left ||
            entry.size > left - entry.header_size)
            break;
        if (entry.kind == KIND_PTX && entry.architecture <= newest &&
            entry.architecture > best.architecture) {
            best = entry;
            bytes = at + entry.header_size;
        }
        at += entry.header_size + entry.size;
        left -= entry.header_size + entry.size;
    }
    return bytes ? unpacked(&best, bytes) : NULL;
}

char **binary_ptx(const BinaryFile *binary, unsigned newest) {
    enum { START_BYTES = sizeof FATBIN_START - 1, HEADER_BYTES = 16 };
    g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
    g_autoptr(GMappedFile) file = g_mapped_file_new(binary->path, false, NULL);
    const char *at = file ? g_mapped_file_get_contents(file) : NULL;
    const char *end = at ? at + g_mapped_file_get_length(file) : NULL;
    while (at && (at = memmem(at, (size_t)(end - at), FATBIN_START, START_BYTES)) &&
           end - at >= HEADER_BYTES) {
        uint64_t size = 0;
        memcpy(&size, at + START_BYTES, sizeof size);
        at += HEADER_BYTES;
        g_autofree char *text = newest_ptx(at, MIN(size, (size_t)(end - at)), newest);
        if (text && strstr(text, ".entry "))
            g_strv_builder_add(texts, text);
    }
    return g_strv_builder_end(texts);
}
