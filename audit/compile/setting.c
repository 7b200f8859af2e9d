#include "compile/setting.h"

#include "core/embedded.h"
#include "core/number.h"
#include "ptx/outline.h"
#include "ptx/text.h"

#define NAME "(?:::)?[A-Za-z_]\\w*(?:<[^=]*?>)?(?:::[A-Za-z_]\\w*(?:<[^=]*?>)?)*"

extern const Embedded layout_text;

// Braces, as in a C initialiser, only group the values.
static bool add_setting(Setting ***settings, const char *text, GError **error) {
    g_auto(GStrv) parts =
        g_regex_split_simple("\\A(?:::)?(" NAME ")\\s*=\\s*(?:(\\w+):)?[\\s{]*(.*?)[\\s{},;]*\\z",
                             text, G_REGEX_DOTALL, 0);
    if (g_strv_length(parts) < 4 || !*parts[3])
        return fail_input(error,
                          "--set '%s': write NAME=VALUE, or for an array or a struct all its "
                          "numbers in order, as in weights=0.25,0.5,0.25",
                          text);
    if (FIND(other, *settings, g_str_equal(other->name, parts[1])))
        return fail_input(error, "--set gives %s twice: keep one", parts[1]);
    Setting *setting =
        APPEND(*settings, RECORD(Setting, text_keep(parts[1]),
                                 list_take(g_regex_split_simple("[\\s{},]+", parts[3], 0, 0)),
                                 TYPE_COUNT, NULL));
    return !*parts[2] || type_parse(parts[2], &setting->type, error);
}

Setting **settings_parse(const char *const *texts, GError **error) {
    Setting **settings = EMPTY_LIST;
    for (; *texts; texts++) {
        g_autofree char *text = g_strstrip(g_utf8_make_valid(*texts, -1));
        g_auto(GStrv) each = g_regex_split_simple("[\\s,;]+(?=" NAME "\\s*=)", text, 0, 0);
        if (!*each && !add_setting(&settings, text, error))
            return NULL;
        for (char **one = each; *one; one++)
            if (!add_setting(&settings, *one, error))
                return NULL;
    }
    return settings;
}

char *setting_probe(const char *name) {
    return g_strdup_printf("#define MA_VARIABLE ::%s\n#line 1 \"mathaudit layout\"\n%s", name,
                           layout_text.data);
}

typedef struct {
    guint offset;
    Type type;
} Member;

static guint width_of(Type type) {
    return (guint)(type_bits(type) + 7) / 8;
}

// The codes of kernels/layout.cuh.
static Type type_of_code(guint code) {
    enum { FLOATING = 129, UNSIGNED = 161, SIGNED = 193 };
    static const Type floating[] = {TYPE_F16, TYPE_BF16, TYPE_F32, TYPE_F64};
    for (guint f = 0; f < G_N_ELEMENTS(floating); f++)
        if (code == FLOATING + 2 * f)
            return floating[f];
    for (Type type = TYPE_U8; type <= TYPE_I64; type++)
        if (code == (type_is_signed_integer(type) ? SIGNED : UNSIGNED) + 2 * width_of(type))
            return type;
    return code == 1 ? TYPE_BOOL : TYPE_COUNT;
}

static bool fail_opaque(const Setting *setting, GError **error) {
    return fail_input(error,
                      "its type has constructors or bit-fields, which hide its layout. State the "
                      "type of the numbers that fill it, as in --set %s=float:1,2,3",
                      setting->name);
}

// Lists the numbers of one element of the variable, and sets `size` to that of the element.
static bool read_members(const Setting *setting, const char *probe, GArray *members, guint *size,
                         GError **error) {
    enum { IS_CONST, IS_OPAQUE };
    g_autoptr(GByteArray) traits = ptx_initial_bytes(probe, "mathaudit_traits", error);
    g_autoptr(GByteArray) codes =
        traits ? ptx_initial_bytes(probe, "mathaudit_codes", error) : NULL;
    if (!codes)
        return false;
    if (traits->data[IS_CONST])
        return fail_input(error, "it is const, so its value is compiled into the code");
    if (traits->data[IS_OPAQUE] && setting->type == TYPE_COUNT)
        return fail_opaque(setting, error);
    *size = setting->type == TYPE_COUNT ? codes->len : width_of(setting->type);
    if (setting->type != TYPE_COUNT)
        g_array_append_vals(members, &(Member){0, setting->type}, 1);
    for (guint at = 0, end = 0; setting->type == TYPE_COUNT && at < codes->len; at++) {
        if (!codes->data[at])
            continue;
        Type type = type_of_code(codes->data[at]);
        if (type == TYPE_COUNT || at < end || at + width_of(type) > codes->len)
            return fail_opaque(setting, error);
        g_array_append_vals(members, &(Member){at, type}, 1);
        end = at + width_of(type);
    }
    return members->len > 0 ||
           fail_input(error, "it holds only pointers, and no host code runs to allocate memory");
}

bool setting_fill(const Setting *setting, const char *probe, GByteArray *bytes, GError **error) {
    g_autoptr(GArray) members = g_array_new(false, false, sizeof(Member));
    guint size = 1;
    if (!read_members(setting, probe, members, &size, error))
        return false;
    if (bytes->len % size)
        return fail_input(error, "its %u bytes do not divide into parts of %u", bytes->len, size);
    guint count = bytes->len / size * members->len;
    guint given = (guint)list_length(setting->values);
    if (given != count)
        return fail_input(error, "it holds %u number%s, and %u %s given", count,
                          count == 1 ? "" : "s", given, given == 1 ? "is" : "are");
    for (guint v = 0; v < count; v++) {
        Member member = g_array_index(members, Member, v % members->len);
        uint64_t bits = 0;
        if (!number_parse(setting->values[v], member.type, &bits, error))
            return false;
        bits = GUINT64_TO_LE(bits);
        guint offset = v / members->len * size + member.offset;
        memcpy(bytes->data + offset, &bits, width_of(member.type));
    }
    return true;
}

char *host_name_of(const char *symbol) {
    g_autofree char *name = ptx_source_name(symbol);
    bool is_users = !strstr(symbol, "_ZZ") && !strchr(name, '$') &&
                    !g_regex_match_simple(
                        "^(__(cudart|unnamed|const|nv|internal)_|cuda::|thrust::)", name, 0, 0) &&
                    g_regex_match_simple("\\A" NAME "\\z", name, 0, 0);
    return is_users ? g_steal_pointer(&name) : NULL;
}
