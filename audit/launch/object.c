// Finds the source file of a registered module in the symbol table of the program or library that
// holds it. The linker puts each object's local symbols after one that names its file.
#include "launch/names.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>

static const char *file_in(const char *start, const Elf64_Shdr *sections, const Elf64_Shdr *table,
                           uint64_t address) {
    const char *file = NULL;
    const Elf64_Sym *symbols = (const void *)(start + table->sh_offset);
    for (size_t i = 0; i < table->sh_info; i++) {
        if (ELF64_ST_TYPE(symbols[i].st_info) == STT_FILE)
            file = start + sections[table->sh_link].sh_offset + symbols[i].st_name;
        else if (ELF64_ST_TYPE(symbols[i].st_info) == STT_OBJECT && symbols[i].st_value == address)
            return file;
    }
    return NULL;
}

char *source_stem_at(const void *image, const char **binary) {
    Dl_info info;
    struct link_map *object = NULL;
    if (!dladdr1(image, &info, (void **)&object, RTLD_DL_LINKMAP))
        return NULL;
    const char *path = *object->l_name ? object->l_name : "/proc/self/exe";
    *binary = text_take(realpath(path, NULL));
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, false, NULL);
    if (!mapped)
        return NULL;
    const char *start = g_mapped_file_get_contents(mapped);
    const Elf64_Ehdr *header = (const void *)start;
    const Elf64_Shdr *sections = (const void *)(start + header->e_shoff);
    if (header->e_shoff + header->e_shnum * sizeof *sections > g_mapped_file_get_length(mapped))
        return NULL;
    const char *file = NULL;
    for (int s = 0; s < header->e_shnum && !file; s++)
        if (sections[s].sh_type == SHT_SYMTAB)
            file = file_in(start, sections, &sections[s], (uintptr_t)image - object->l_addr);
    // nvcc hands the host compiler tmpxft_PID_N-M_STEM.compute_NN.cudafe1.cpp, or a part of that.
    g_autoptr(GRegex) extras = g_regex_new(
        "^tmpxft_[^-]*-\\d+_|(\\.compute_\\w+)?\\.cudafe1\\.cpp$", G_REGEX_RAW, 0, NULL);
    return file ? g_regex_replace_literal(extras, file, -1, 0, "", 0, NULL) : NULL;
}
