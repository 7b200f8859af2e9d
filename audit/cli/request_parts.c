// Small parts of a request that several commands read: --shard, --skip, --type and a piped -p.
#include "cli/request.h"

#include "core/number.h"
#include "shard/shard.h"

#include <inttypes.h>

bool read_shard(const Options *options, Request *request, GError **error) {
    const char *text = options_text(options, "shard");
    if (!text)
        return true;
    g_auto(GStrv) parts = g_strsplit(text, "/", -1);
    guint64 index = 0;
    guint64 count = 0;
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_unsigned(parts[1], 10, 1, MAX_SHARDS, &count, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 0, count - 1, &index, NULL))
        return fail_input(error,
                          "--shard '%s': write I/N, with I from 0 to N - 1 and N at most %" PRIu64,
                          text, MAX_SHARDS);
    request->is_shard = true;
    request->shard = index;
    request->shard_count = count;
    return true;
}

bool read_skipped(const Options *options, Request *request, GError **error) {
    const char **names = options_list(options, "skip");
    Type type = request->subjects[0]->signature.arguments[0];
    const CatalogueRow **rows = NULL;
    for (const char **name = names; *name; name++)
        if (!catalogue_find(*name, &type, &rows, error))
            return false;
    Subject **all = g_steal_pointer(&request->subjects);
    FOR_EACH (subject, all)
        if (!FIND(row, rows, row == subject->row))
            APPEND(request->subjects, subject);
    return request->subjects || fail_input(error, "--skip leaves no function to audit");
}

bool read_float_type(const Options *options, const char *name, Type *type, GError **error) {
    const char *text = options_text(options, name);
    return !text || (type_parse(text, type, NULL) && type_is_float(*type)) ||
           fail_input(error, "--%s '%s': use f32, f64, f16 or bf16", name, text);
}

bool project_is_piped(const Options *options) {
    return g_strcmp0(options_text(options, "p"), "-") == 0;
}

bool read_stored_type(const Options *options, Type *type, GError **error) {
    const char *text = options_text(options, "out-type");
    return !text ||
           (type_parse(text, type, NULL) &&
            (type_is_float(*type) || (*type != TYPE_BOOL && type_bits(*type) < 64))) ||
           fail_input(error,
                      "--out-type '%s': use f16, bf16, f32, e4m3, e5m2, or an integer of up "
                      "to 32 bits such as i8",
                      text);
}
