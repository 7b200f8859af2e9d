// What a shard saves beyond a whole result: chiefly its tally, as lines of hexadecimal words.
#include "shard/shard.h"

#include "core/range.h"
#include "ptx/text.h"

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
} TallyText;

static void walk_word(TallyText *words, uint64_t *value) {
    if (!words->in) {
        g_string_append_printf(words->out, "%s%" PRIx64, words->out->len ? " " : "", *value);
        return;
    }
    size_t length = strspn(words->in, "0123456789abcdef");
    words->is_malformed |= length == 0 || length > 16;
    *value = words->is_malformed ? 0 : g_ascii_strtoull(words->in, NULL, 16);
    words->in += length + (words->in[length] == ' ');
}

static void walk_bits(TallyText *words, Type type, uint64_t *bits) {
    walk_word(words, bits);
    words->is_malformed |= *bits > type_mask(type);
}

static void walk_witness(TallyText *words, const Signature *signature, Witness *witness) {
    uint64_t error = double_bits(witness->error);
    walk_word(words, &witness->rank);
    for (int a = 0; a < signature->arity; a++)
        walk_bits(words, signature->arguments[a], &witness->input.bits[a]);
    walk_bits(words, signature->result, &witness->got);
    walk_bits(words, signature->result, &witness->want);
    walk_word(words, &error);
    witness->error = double_of_bits(error);
    words->is_malformed |= witness->rank == 0;
}

static void walk_cell(TallyText *words, const Signature *signature, Cell *cell) {
    walk_word(words, &cell->count);
    for (int a = 0; a < signature->arity; a++) {
        uint64_t low = ~cell->inverted_low[a];
        walk_bits(words, signature->arguments[a], &low);
        walk_bits(words, signature->arguments[a], &cell->high[a]);
        cell->inverted_low[a] = ~low;
        words->is_malformed |= low > cell->high[a];
    }
    walk_witness(words, signature, &cell->witness);
}

static void walk_binade(TallyText *words, const Signature *signature, uint64_t *index,
                        Binade *binade) {
    uint64_t mask = 0;
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        mask |= (uint64_t)(binade->worst[metric].rank != 0) << metric;
    for (int mark = 0; mark < LOCATED_MARK_COUNT; mark++)
        mask |= (uint64_t)(binade->cells[mark].count != 0) << (METRIC_COUNT + mark);
    walk_word(words, index);
    walk_word(words, &binade->inputs);
    walk_word(words, &mask);
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        if (mask >> metric & 1)
            walk_witness(words, signature, &binade->worst[metric]);
    for (int mark = 0; mark < LOCATED_MARK_COUNT; mark++) {
        if (mask >> (METRIC_COUNT + mark) & 1)
            walk_cell(words, signature, &binade->cells[mark]);
        words->is_malformed |= binade->cells[mark].count > binade->inputs;
    }
}

static void walk_totals(TallyText *words, Tally *tally) {
    walk_word(words, &tally->digest);
    for (int mark = LOCATED_MARK_COUNT; mark < MARK_COUNT; mark++)
        walk_word(words, &tally->counts[mark]);
}

// A shard's verdict rests on words that nobody can check by eye.
static const char *checksum_of(const SavedTally *saved) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)saved->totals, -1);
    FOR_EACH (binade, saved->binades)
        g_checksum_update(checksum, (const guchar *)binade, -1);
    return text_format("%.16s", g_checksum_get_string(checksum));
}

static SavedTally *save_tally(const Tally *tally) {
    g_autofree Tally *copy = g_memdup2(tally, tally_size(tally));
    g_autoptr(GString) line = g_string_new(NULL);
    walk_totals(&(TallyText){.out = line}, copy);
    SavedTally *saved = RECORD(SavedTally, TALLY_LAYOUT, .totals = text_keep(line->str));
    for (uint64_t b = 0; b < (uint64_t)tally_binade_count(copy); b++) {
        if (copy->binades[b].inputs == 0)
            continue;
        walk_binade(&(TallyText){.out = g_string_truncate(line, 0)}, &copy->signature, &b,
                    &copy->binades[b]);
        APPEND(saved->binades, text_keep(line->str));
    }
    saved->checksum = checksum_of(saved);
    return saved;
}

bool tally_merge_saved(Tally *into, const SavedTally *saved) {
    if (!saved || saved->layout != TALLY_LAYOUT || !text_equal(checksum_of(saved), saved->checksum))
        return false;
    g_autofree Tally *tally = tally_new(&into->signature, into->lead);
    TallyText words = {.in = saved->totals};
    walk_totals(&words, tally);
    FOR_EACH (line, saved->binades) {
        if (words.is_malformed || *words.in)
            return false;
        words.in = line;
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

Shard *shard_new(const Result *result, uint64_t index, uint64_t count, const Sweep *sweep,
                 const SweptBuild *swept) {
    const Domain *domain = sweep->domain;
    const Build *build = swept->runner->build;
    const char *const *names = build->subject->argument_names;
    bool is_file = result->inputs_file;
    Shard *shard = RECORD(Shard, index, count,
                          is_file ? g_ascii_strtoull(result->domain_size, NULL, 10) : domain->count,
                          is_file || domain->exhaustive, .tally = save_tally(swept->tally),
                          .assertion = swept->asserted ? save_tally(swept->asserted) : NULL);
    for (int a = 0; a < domain->signature.arity; a++)
        APPEND(shard->axes, RECORD(ShardAxis, text_take(range_echo(&domain->axes[a], names))));
    if (!build->is_prebuilt) {
        g_autofree char *fingerprint =
            ptx_fingerprint(build->ptx, build_symbol(build, "subject"), NULL);
        shard->code = text_take(g_strndup(fingerprint, 16));
    }
    return shard;
}
