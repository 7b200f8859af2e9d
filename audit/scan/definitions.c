// The device functions that a unit's own files define. nvcc compiles only those that a kernel
// uses, so this is how a scan knows what it has not seen.
#include "scan/occurrences.h"

#include "compile/nvcc.h"
#include "subject/words.h"

// The text of the user's files. `places` gets the place of each of its lines.
static char *own_text(const GArray *passages, const Provenance *provenance, GArray *places) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) own = g_hash_table_new(NULL, NULL);
    GString *text = g_string_new(NULL);
    FOR_EACH_ELEMENT (const Passage, passage, passages) {
        gpointer file = (gpointer)passage->file;
        if (g_hash_table_add(seen, file) && !is_system_header(provenance, file))
            g_hash_table_add(own, file);
        if (!g_hash_table_contains(own, file))
            continue;
        g_string_append_len(text, passage->text, (gssize)passage->length);
        Place place = {passage->file, passage->line};
        for (size_t c = 0; c < passage->length; c++) {
            if (passage->text[c] != '\n' && c + 1 < passage->length)
                continue;
            g_array_append_val(places, place);
            place.line++;
        }
    }
    return g_string_free(text, false);
}

// __device__ and __global__ have become __attribute__((device)) and __attribute__((global)).
static bool marks_device_code(const Word *word) {
    return word_is(word, "__attribute__") && word_is(word + 1, "(") && word_is(word + 2, "(") &&
           (word_is(word + 3, "device") || word_is(word + 3, "global"));
}

// The brace that opens the body, or NULL for a declaration or a variable.
static const Word *body_after(const Word *word, const Word **name) {
    bool has_parameters = false;
    while (word->length > 0 && !word_is(word, ";") && !word_is(word, "{")) {
        if (word_is(word, "__attribute__") && word_is(word + 1, "(")) {
            word = word_past_brackets(word + 1);
            continue;
        }
        if (!*name && word_is_name(word) && (word_is(word + 1, "(") || word_is(word, "operator")))
            *name = word;
        has_parameters |= word_is(word, "(");
        word = word_is(word, "(") ? word_past_brackets(word) : word + 1;
    }
    return has_parameters && word_is(word, "{") ? word : NULL;
}

// A constructor's initialisers may have braces too, as in `a{0}, b{1} {}`.
static const Word *end_of_body(const Word *brace) {
    const Word *end = word_past_brackets(brace);
    while (true) {
        if (word_is(end, ",") && word_is_name(end + 1) && word_is(end + 2, "{"))
            end += 2;
        if (!word_is(end, "{"))
            return end;
        end = word_past_brackets(end);
    }
}

static bool was_compiled(const Inventory *inventory, const Definition *definition) {
    for (Place at = definition->place; at.line <= definition->last_line; at.line++)
        if (inventory_line(inventory, at)->is_listed)
            return true;
    return false;
}

GArray *definitions_of(const GArray *passages, const Provenance *provenance,
                       const Inventory *inventory) {
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(Place));
    g_autofree char *text = own_text(passages, provenance, places);
    g_autoptr(GArray) words = words_of(text);
    GArray *definitions = g_array_new(false, false, sizeof(Definition));
    for (const Word *word = (const Word *)words->data; word->length > 0; word++) {
        const Word *name = NULL;
        const Word *body = marks_device_code(word) ? body_after(word, &name) : NULL;
        if (!body)
            continue;
        const Word *end = end_of_body(body);
        g_autofree char *spelling = name ? words_text(name, name + 1) : g_strdup("lambda");
        Definition definition = {g_array_index(places, Place, word->line - 1),
                                 g_array_index(places, Place, end[-1].line - 1).line,
                                 g_intern_string(spelling), NULL};
        g_autofree char *code = was_compiled(inventory, &definition) ? NULL : words_text(word, end);
        definition.code = g_intern_string(code);
        g_array_append_val(definitions, definition);
        word = end - 1;
    }
    return definitions;
}
