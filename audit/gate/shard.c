#include "gate/shard.h"

#include "core/range.h"
#include "ptx/fingerprint.h"

#include <inttypes.h>

// A binade is one string of hexadecimal words: its number, its inputs, a mask of the witnesses and
// cells that it has, and then those. Marks are numbered as in core/criteria.h.
enum { TALLY_LAYOUT = 1 };

_Static_assert(LOCATED_MARK_COUNT == 11 && MARK_FIRST_BIN == 12 && MARK_COUNT == 32,
               "saved tallies number the marks: a change needs a new TALLY_LAYOUT");

// One walk over a tally both writes and reads, so the two cannot drift apart.
typedef struct {
    GString *out;   // when writing
    const char *in; // when reading
    bool is_malformed;
} Words;

static void word(Words *words, uint64_t *value) {
    if (!words->in) {
        g_string_append_printf(words->out, "%s%" PRIx64, words->out->len ? " " : "", *value);
        return;
    }
    size_t length = strspn(words->in, "0123456789abcdef");
    words->is_malformed |= length == 0 || length > 16;
    *value = words->is_malformed ? 0 : g_ascii_strtoull(words->in, NULL, 16);
    words->in += length + (words->in[length] == ' ');
}

static void pattern(Words *words, Type type, uint64_t *bits) {
    word(words, bits);
    words->is_malformed |= *bits > type_mask(type);
}

static void walk_witness(Words *words, const Signature *signature, Witness *witness) {
    uint64_t error = double_bits(witness->error);
    word(words, &witness->rank);
    for (int a = 0; a < signature->arity; a++)
        pattern(words, signature->arguments[a], &witness->input.bits[a]);
    pattern(words, signature->result, &witness->got);
    pattern(words, signature->result, &witness->want);
    word(words, &error);
    witness->error = double_of_bits(error);
    words->is_malformed |= witness->rank == 0;
}

static void walk_cell(Words *words, const Signature *signature, Cell *cell) {
    word(words, &cell->count);
    for (int a = 0; a < signature->arity; a++) {
        uint64_t low = ~cell->inverted_low[a];
        pattern(words, signature->arguments[a], &low);
        pattern(words, signature->arguments[a], &cell->high[a]);
        cell->inverted_low[a] = ~low;
        words->is_malformed |= low > cell->high[a];
    }
    walk_witness(words, signature, &cell->witness);
}

static void walk_binade(Words *words, const Signature *signature, uint64_t *index, Binade *binade) {
    uint64_t mask = 0;
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        mask |= (uint64_t)(binade->worst[metric].rank != 0) << metric;
    for (int mark = 0; mark < LOCATED_MARK_COUNT; mark++)
        mask |= (uint64_t)(binade->cells[mark].count != 0) << (METRIC_COUNT + mark);
    word(words, index);
    word(words, &binade->inputs);
    word(words, &mask);
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        if (mask >> metric & 1)
            walk_witness(words, signature, &binade->worst[metric]);
    for (int mark = 0; mark < LOCATED_MARK_COUNT; mark++) {
        if (mask >> (METRIC_COUNT + mark) & 1)
            walk_cell(words, signature, &binade->cells[mark]);
        words->is_malformed |= binade->cells[mark].count > binade->inputs;
    }
}

static void walk_totals(Words *words, Tally *tally) {
    word(words, &tally->digest);
    for (int mark = LOCATED_MARK_COUNT; mark < MARK_COUNT; mark++)
        word(words, &tally->counts[mark]);
}

static json_t *finish_writing(Words *words) {
    return text_taken(g_string_free(words->out, FALSE));
}

// A shard's verdict rests on words that nobody can check by eye.
static char *checksum_of(const json_t *value) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)text_at(value, "totals"), -1);
    JSON_FOR_EACH (binade, value, "binades")
        if (json_is_string(binade))
            g_checksum_update(checksum, (const guchar *)json_string_value(binade), -1);
    return g_strndup(g_checksum_get_string(checksum), 16);
}

static json_t *tally_value(const Tally *tally) {
    g_autofree Tally *copy = g_memdup2(tally, tally_size(tally));
    Words words = {.out = g_string_new(NULL)};
    walk_totals(&words, copy);
    json_t *value =
        json_pack("{s:i, s:o}", "layout", TALLY_LAYOUT, "totals", finish_writing(&words));
    json_t *binades = put_array(value, "binades");
    for (uint64_t b = 0; b < (uint64_t)tally_binade_count(copy); b++) {
        if (copy->binades[b].inputs == 0)
            continue;
        words.out = g_string_new(NULL);
        walk_binade(&words, &copy->signature, &b, &copy->binades[b]);
        json_array_append_new(binades, finish_writing(&words));
    }
    put(value, "checksum", text_taken(checksum_of(value)));
    return value;
}

bool tally_merge_value(Tally *into, const json_t *value) {
    g_autofree char *checksum = checksum_of(value);
    if (count_at(value, "layout") != TALLY_LAYOUT ||
        !g_str_equal(checksum, text_at(value, "checksum")))
        return false;
    g_autofree Tally *tally = tally_new(&into->signature, into->lead);
    Words words = {.in = text_at(value, "totals")};
    walk_totals(&words, tally);
    JSON_FOR_EACH (line, value, "binades") {
        if (words.is_malformed || *words.in || !json_is_string(line))
            return false;
        words.in = json_string_value(line);
        uint64_t index = 0;
        Binade binade = {0};
        walk_binade(&words, &tally->signature, &index, &binade);
        if (index >= (uint64_t)tally_binade_count(tally))
            return false;
        tally->binades[index] = binade;
    }
    if (words.is_malformed || *words.in)
        return false;
    tally_merge(into, tally);
    return true;
}

static char *code_checksum(const Build *build) {
    g_autofree char *root = build_symbol(build, "subject");
    g_autofree char *fingerprint = ptx_fingerprint(build->ptx, root, NULL);
    return g_strndup(fingerprint, 16);
}

void put_shard(json_t *result, uint64_t index, uint64_t count, const Sweep *sweep,
               const SweptBuild *swept) {
    const Domain *domain = sweep->domain;
    const Build *build = swept->runner->build;
    const char *const *names = (const char *const *)build->subject->argument_names;
    bool is_file = member_at(result, "inputs_file");
    json_t *shard = put_object(result, "shard");
    put(shard, "index", count_value(index));
    put(shard, "count", count_value(count));
    put(shard, "total_inputs",
        count_value(is_file ? g_ascii_strtoull(text_at(result, "domain_size"), NULL, 10)
                            : domain->count));
    put(shard, "exhaustive", json_boolean(is_file || domain->exhaustive));
    put(shard, "code", build->is_prebuilt ? NULL : text_taken(code_checksum(build)));
    json_t *axes = put_array(shard, "axes");
    for (int a = 0; a < domain->signature.arity; a++)
        json_array_append_new(
            axes, json_pack("{s:o}", "range", text_taken(range_echo(&domain->axes[a], names))));
    put(shard, "tally", tally_value(swept->tally));
    put(shard, "assertion", swept->asserted ? tally_value(swept->asserted) : NULL);
}
