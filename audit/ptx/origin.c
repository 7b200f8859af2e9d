#include "ptx/origin.h"

#include "core/strings.h"

#include <string.h>

guint place_hash(gconstpointer place) {
    const Place *p = place;
    return g_direct_hash(p->file) * 31 + (guint)p->line;
}

gboolean place_equal(gconstpointer a, gconstpointer b) {
    const Place *p = a;
    const Place *q = b;
    return p->file == q->file && p->line == q->line;
}

typedef struct {
    const char *path;
    bool is_system;
} File;

struct Locator {
    const Provenance *provenance;
    PtxModule *module;
    GHashTable *files; // of File, by number
    const char *text;
    const char *counted; // how far lines have been counted
    int line;
};

static bool is_in_system_folder(const Provenance *provenance, const char *path,
                                const char *folder) {
    g_autofree char *real = folder ? resolved_path(".", folder) : NULL;
    return real && path_is_within(path, real) && !path_is_within(provenance->file, real);
}

bool is_system_header(const Provenance *provenance, const char *path) {
    for (const char *const *include = provenance->includes; include && *include; include++)
        if (g_str_has_prefix(*include, "-isystem=") &&
            is_in_system_folder(provenance, path, strchr(*include, '=') + 1))
            return true;
    if (text_matches("/mathaudit/(precise|safe|swizzle|tex|vec)\\.cuh$", path))
        return g_strcmp0(path, provenance->file) != 0;
    // Any compiler's C++ library, and any toolkit's headers, wherever they are installed.
    return is_in_system_folder(provenance, path, provenance->toolkit) ||
           is_in_system_folder(provenance, path, "/usr/include") ||
           text_matches("/include/c\\+\\+/|/targets/\\w+-linux/include/", path);
}

Locator *locator_new(const Provenance *provenance, PtxModule *module, const char *text) {
    Locator *locator = g_new(Locator, 1);
    *locator = (Locator){.provenance = provenance,
                         .module = module,
                         .files = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                         .text = text,
                         .counted = text,
                         .line = 1};
    return locator;
}

void locator_free(Locator *locator) {
    g_hash_table_unref(locator->files);
    g_free(locator);
}

// nvcc ran in a temporary folder, and took the relative names of #line directives from there.
static const char *without_temporary_folder(const char *name) {
    const char *folder = strstr(name, "/mathaudit-");
    size_t length = strlen("/mathaudit-XXXXXX/");
    bool is_ours = folder && strlen(folder) > length && folder[length - 1] == '/' &&
                   !g_file_test(name, G_FILE_TEST_EXISTS);
    return is_ours ? folder + length : name;
}

static const File *file_of(Locator *locator, int number) {
    File *file = g_hash_table_lookup(locator->files, GINT_TO_POINTER(number));
    if (file)
        return file;
    file = g_new0(File, 1);
    g_hash_table_insert(locator->files, GINT_TO_POINTER(number), file);
    const char *name = ptx_file_name(locator->module, number);
    if (!name)
        return file;
    g_autofree char *path =
        resolved_path(locator->provenance->folder, without_temporary_folder(name));
    file->path = g_intern_string(path);
    file->is_system = is_system_header(locator->provenance, path);
    return file;
}

// Leaves the place empty if the compiler gave the user's code no line.
static Origin origin_of(Locator *locator, const PtxFunction *function,
                        const PtxLocation *location) {
    const File *innermost = location ? file_of(locator, location->file) : NULL;
    Origin origin = {.library = innermost && innermost->is_system ? innermost->path : NULL};
    for (; location; location = location->inlined_at) {
        const File *file = file_of(locator, location->file);
        origin.in_safe_form |=
            file->is_system && g_str_has_suffix(file->path, "/mathaudit/safe.cuh");
        if (!file->path || file->is_system)
            continue;
        if (location->line <= 0)
            break;
        if (origin.place.file) {
            origin.caller = (Place){file->path, location->line};
            continue;
        }
        origin.place = (Place){file->path, location->line};
        origin.function = location->inlined_at  ? ptx_inlined_name(locator->module, location)
                          : function->is_kernel ? NULL
                                                : function->name;
    }
    return origin;
}

static Place place_in_ptx(Locator *locator, const char *at) {
    if (at < locator->counted) {
        locator->counted = locator->text;
        locator->line = 1;
    }
    for (; locator->provenance->is_ptx_file && locator->counted < at; locator->counted++)
        locator->line += *locator->counted == '\n';
    return (Place){g_intern_string(locator->provenance->file), locator->line};
}

// The last resort, for a function with no line of the user's in it.
static Place place_outside(Locator *locator, const PtxInstruction *instruction) {
    const PtxLocation *last = ptx_outermost(instruction->location);
    const char *path = last && last->line > 0 ? file_of(locator, last->file)->path : NULL;
    return path ? (Place){path, last->line} : place_in_ptx(locator, instruction->text);
}

static void take_place(Origin *origin, const Origin *from) {
    origin->place = from->place;
    origin->caller = from->caller;
    origin->function = from->function;
    origin->is_guess = true;
}

// Code that was moved or merged has line 0. It belongs with the statement that uses its result.
static void place_by_readers(const PtxBody *body, const Flow *flow, Origin *origins) {
    for (int i = body->count - 1; i >= 0; i--) {
        const PtxInstruction *instruction = &body->instructions[i];
        if (!instruction->count || !instruction->location || instruction->location->line > 0)
            continue;
        bool placed = origins[i].place.file != NULL;
        // Readers come last first, so the earliest is the one that stays.
        for (const Link *r = flow_readers(flow, instruction->operands); r && !placed; r = r->next) {
            const Origin *reader = &origins[r->instruction - body->instructions];
            if (reader->place.file)
                take_place(&origins[i], reader);
        }
    }
}

static bool is_in_assembly(const char *from, const char *to, bool was_inside) {
    const char *mark = g_strrstr_len(from, to - from, " inline asm");
    return mark ? mark - from >= 5 && memcmp(mark - 5, "begin", 5) == 0 : was_inside;
}

Origin *locator_origins(Locator *locator, const PtxFunction *function, const Flow *flow) {
    const PtxBody *body = function->body;
    Origin *origins = g_new0(Origin, (gsize)body->count + 1);
    for (int i = 0; i < body->count; i++) {
        const PtxInstruction *now = &body->instructions[i];
        bool same = i > 0 && now->location == now[-1].location;
        origins[i] = same ? origins[i - 1] : origin_of(locator, function, now->location);
        origins[i].in_assembly = is_in_assembly(i ? now[-1].text : function->body_text, now->text,
                                                i && origins[i - 1].in_assembly);
    }
    place_by_readers(body, flow, origins);
    // After a line 0 the compiler does not repeat where a header's code was inlined.
    const Origin *last_known = NULL;
    for (int i = 0; i < body->count; i++) {
        if (origins[i].place.file)
            last_known = &origins[i];
        else if (last_known)
            take_place(&origins[i], last_known);
        else
            origins[i].place = place_outside(locator, &body->instructions[i]);
    }
    return origins;
}

const Origin *origin_of_use(const PtxBody *body, const Flow *flow, const Origin *origins,
                            const PtxInstruction *instruction) {
    enum { MAX_STEPS = 4 };
    const Place *own = &origins[instruction - body->instructions].place;
    for (int step = 0; step < MAX_STEPS; step++) {
        const Link *earliest = flow_readers(flow, instruction->operands);
        if (!earliest)
            break;
        while (earliest->next)
            earliest = earliest->next;
        instruction = earliest->instruction;
        const Origin *origin = &origins[instruction - body->instructions];
        if (!place_equal(&origin->place, own))
            return origin;
    }
    return NULL;
}

char *describe_place(const PtxModule *module, const PtxInstruction *instruction) {
    const PtxLocation *location = instruction ? instruction->location : NULL;
    GString *place = g_string_new(NULL);
    for (; location; location = location->inlined_at) {
        const char *file = ptx_file_name(module, location->file);
        // An option such as --expr stands for a file, and what calls it is only the harness.
        const char *option = file ? g_strrstr(file, "--") : NULL;
        if (option && (option == file || option[-1] == '/') && !strpbrk(option, "/.")) {
            if (!place->len)
                g_string_append_printf(place, "%s:%d", option, location->line);
            break;
        }
        if (file && location->line)
            g_string_append_printf(place, "%s%s:%d", place->len ? ", inlined at " : "", file,
                                   location->line);
    }
    if (!place->len)
        g_string_append(place, "an unknown line");
    return g_string_free(place, false);
}
