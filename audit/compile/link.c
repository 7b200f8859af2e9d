// Finds the units of the project that define what the user's file calls, and links their PTX to it.
#include "compile/linkage.h"
#include "compile/nvcc.h"
#include "core/strings.h"
#include "ptx/outline.h"
#include "ptx/text.h"

static UnitPtx piece_of(const LinkJob *job, const LinkUnit *unit) {
    return (UnitPtx){unit->file, unit->options[job->compiler], NULL};
}

static void read_exports(const LinkJob *job, LinkUnit *unit) {
    UnitPtx piece = piece_of(job, unit);
    g_auto(Compiled) compiled = {0};
    g_autoptr(GError) failure = NULL;
    g_autoptr(PtxOutline) outline =
        !unit->problem && compile_unit_text(job, &piece, "", unit->float_flags, &compiled, &failure)
            ? ptx_outline_read(compiled.ptx, &failure)
            : NULL;
    unit->exports = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (failure)
        unit->problem = text_keep(failure->message);
    for (guint s = 0; outline && s < outline->symbols->len; s++) {
        const PtxSymbol *symbol = outline->symbols->pdata[s];
        if (symbol->is_defined && symbol->linkage != PTX_LOCAL)
            g_hash_table_add(unit->exports, g_strdup(symbol->name));
    }
}

static bool fail_unread(const LinkUnit *unit, const char *name, GError **error) {
    return fail_measure(error, "it uses %s, which may be defined in %s. But %s", name, unit->file,
                        unit->problem);
}

// A unit that cannot be compiled may hold another definition of what its text names.
static bool check_no_rival(const LinkUnit *unit, const char *symbol, GError **error) {
    g_autofree char *text = NULL;
    if (!unit->problem || !g_file_get_contents(unit->file, &text, NULL, NULL))
        return true;
    g_autofree char *name = ptx_source_name(symbol);
    g_autofree char *head = g_strndup(name, strcspn(name, "<("));
    const char *word = head + strlen(head);
    while (word > head && !strchr(": ", word[-1]))
        word--;
    return !strstr(text, word) || fail_unread(unit, name, error);
}

static bool fail_undefined(const LinkJob *job, const char *symbol, GError **error) {
    g_autofree char *name = ptx_source_name(symbol);
    FOR_EACH (unit, job->linkage->units)
        if (unit->problem)
            return fail_unread(unit, name, error);
    return fail_measure(error, "it uses %s, which %s", name,
                        job->linkage->has_project
                            ? "no unit of the project that is built with -rdc=true or -dc defines"
                            : "its file does not define. Give -p BUILD_DIR, so that the unit "
                              "that does is linked");
}

static bool is_as_built(const Variant *variant) {
    return !variant->is_users_own && g_str_has_prefix(variant->name, "as-built");
}

static const Compiled *compile_unit(const LinkJob *job, const LinkUnit *unit, GError **error) {
    const Variant *variant = job->variant;
    UnitPtx piece = piece_of(job, unit);
    return compile_once(job, &piece, "", is_as_built(variant) ? unit->float_flags : variant->flags,
                        error);
}

// The code of one symbol and all that it reaches in its unit.
static char *code_of(const Compiled *compiled, const char *symbol) {
    g_autofree char *code = ptx_link(TEXTS(compiled->ptx), TEXTS(symbol), NULL, NULL);
    return text_replaced(code ? code : "", "(?m)^\\s*\\.(loc|file)\\s.*$|^\\.section(?s).*", "");
}

static const char *unit_in_words(const LinkUnit *unit) {
    return text_format("%s, with %s %s", unit->file, text_join(" ", unit->options[COMPILER_NVCC]),
                       text_join(" ", unit->float_flags));
}

static bool fail_ambiguous(const char *symbol, const LinkUnit *one, const LinkUnit *other,
                           GError **error) {
    g_autofree char *name = ptx_source_name(symbol);
    return fail_input(error,
                      "it uses %s, which the project defines in different ways. Give -p the "
                      "commands of just one program and configuration:\n  %s\n  %s",
                      name, unit_in_words(one), unit_in_words(other));
}

static const LinkUnit *find_definition(const LinkJob *job, const char *symbol, GError **error) {
    LinkUnit **units = job->linkage->units;
#pragma omp parallel for schedule(dynamic)
    for (size_t u = 0; u < list_length(units); u++)
        if (!units[u]->exports)
            read_exports(job, units[u]);
    const LinkUnit *found = NULL;
    g_autofree char *first_code = NULL;
    FOR_EACH (unit, units) {
        if (!check_no_rival(unit, symbol, error))
            return NULL;
        if (!g_hash_table_contains(unit->exports, symbol))
            continue;
        const Compiled *compiled = compile_unit(job, unit, error);
        if (!compiled)
            return NULL;
        g_autofree char *code = code_of(compiled, symbol);
        if (found && !g_str_equal(code, first_code)) {
            fail_ambiguous(symbol, found, unit, error);
            return NULL;
        }
        found = found ? found : unit;
        first_code = first_code ? first_code : g_steal_pointer(&code);
    }
    if (!found)
        fail_undefined(job, symbol, error);
    return found;
}

// ptxas is told once, for the whole module, whether it may fuse. PTX that forbids it says so
// itself, except in 16-bit arithmetic.
static bool check_flags(const LinkJob *job, const LinkUnit *unit, const char *ptx, GError **error) {
    FloatMode caller = variant_mode(job->variant);
    FloatMode callee = float_mode_of(unit->float_flags);
    if (!is_as_built(job->variant) || !memcmp(&caller, &callee, sizeof caller))
        return true;
    job->linkage->mixed = unit->file;
    return caller.fma == callee.fma || (caller.fma && !strstr(ptx, "f16")) ||
           fail_measure(
               error,
               "it calls into %s, which is built with another -fmad, and such a mix cannot "
               "be linked here. Gate the flags on both, as with --variants fast",
               unit->file);
}

static bool add_piece_for(LinkJob *job, const char *symbol, GError **error) {
    Compiled *own = job->compiled;
    if (is_wrapper(symbol)) {
        UnitPtx piece = {.ptx = wrappers_ptx(job->compiler, job->target.arch, error)};
        g_array_append_val(job->pieces, piece);
        return piece.ptx != NULL;
    }
    const LinkUnit *unit = find_definition(job, symbol, error);
    const Compiled *compiled = unit ? compile_unit(job, unit, error) : NULL;
    if (!compiled || !check_flags(job, unit, compiled->ptx, error))
        return false;
    UnitPtx piece = piece_of(job, unit);
    g_autofree char *text = unit_text(&piece, "");
    if (!check_nothing_dropped(compiled, text, unit->options[job->compiler], NULL, job->target.arch,
                               NULL, error))
        return false;
    piece.ptx = g_strdup(compiled->ptx);
    g_array_append_val(job->pieces, piece);
    g_autofree char *source = own->preprocessed;
    own->preprocessed = source ? g_strconcat(source, compiled->preprocessed, NULL) : NULL;
    return true;
}

// Sets `first_missing` to a symbol that no piece defines, or to NULL.
static char *join_pieces(const LinkJob *job, const char **first_missing, GError **error) {
    g_autofree const char **modules = g_new0(const char *, job->pieces->len + 1);
    for (guint p = 0; p < job->pieces->len; p++)
        modules[p] = g_array_index(job->pieces, UnitPtx, p).ptx;
    const char **missing = NULL;
    char *ptx = ptx_link(modules, job->roots, &missing, error);
    *first_missing = ITEM_AT(missing, 0);
    return ptx;
}

static bool add_pieces(LinkJob *job, GError **error) {
    for (const char *last = NULL, *missing;; last = missing) {
        g_autofree char *ptx = join_pieces(job, &missing, error);
        if (!missing)
            return ptx != NULL;
        if (g_strcmp0(missing, last) == 0) // the variant's flags took it out of its unit
            return fail_undefined(job, missing, error);
        if (!add_piece_for(job, missing, error))
            return false;
    }
}

static void piece_clear(gpointer piece) {
    g_free(((UnitPtx *)piece)->ptx);
}

bool link_unit(LinkJob job, const char *path, const char *const *options, GError **error) {
    Compiled *compiled = job.compiled;
    bool needs_cubin = job.target.needs_cubin;
    bool is_whole = compiled->cubin || (!needs_cubin && !strstr(compiled->ptx, ".extern"));
    if (is_whole && !*job.linkage->settings)
        return true;
    g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(UnitPtx));
    g_array_set_clear_func(pieces, piece_clear);
    job.pieces = pieces;
    job.target.needs_cubin = false;
    UnitPtx own = {path, options, g_strdup(compiled->ptx)};
    g_array_append_val(pieces, own);
    const char *missing = NULL;
    char *ptx = add_pieces(&job, error) && apply_settings(&job, error)
                    ? join_pieces(&job, &missing, error)
                    : NULL;
    if (!ptx)
        return false;
    g_free(compiled->ptx);
    compiled->ptx = ptx;
    g_clear_pointer(&compiled->cubin, g_bytes_unref);
    // Without nvcc there is no ptxas, and the driver compiles the PTX.
    if (needs_cubin && job.compiler == COMPILER_NVCC)
        compiled->cubin = nvcc_assemble(ptx, job.variant->flags, error);
    return compiled->cubin || !needs_cubin || job.compiler != COMPILER_NVCC;
}
