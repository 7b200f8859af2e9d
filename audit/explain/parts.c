#include "explain/parts.h"

static const struct {
    const char *name;
    const char *on;
    const char *off;
} table[] = {
    {"intrinsics", "--use_fast_math", NULL},
    {"ftz", "--ftz=true", "--ftz=false"},
    {"div", "--prec-div=false", "--prec-div=true"},
    {"sqrt", "--prec-sqrt=false", "--prec-sqrt=true"},
    {"fma", "--fmad=true", "--fmad=false"},
    {"host", NULL, NULL},
};

static bool is_for_host(const Variant *variant, const char *flag) {
    return !variant->is_users_own && g_str_has_prefix(flag, "-Xcompiler=");
}

Parts parts_of(const Variant *variant) {
    FloatMode mode = variant_mode(variant);
    return (mode.intrinsics ? PARTS_INTRINSICS : 0) | (mode.ftz ? PARTS_FTZ : 0) |
           (mode.approx_div ? PARTS_DIV : 0) | (mode.approx_sqrt ? PARTS_SQRT : 0) |
           (mode.fma ? PARTS_FMA : 0) |
           (*variant->flags && is_for_host(variant, *variant->flags) ? PARTS_HOST : 0);
}

const char *part_name(Parts part) {
    return table[__builtin_ctz(part)].name;
}

static void add_flags(GStrvBuilder *flags, const Variant *model, Parts parts) {
    for (char **flag = model->flags; *flag && (parts & PARTS_HOST); flag++)
        if (is_for_host(model, *flag))
            g_strv_builder_add(flags, *flag);
    Parts implied = parts & PARTS_INTRINSICS ? PARTS_FAST & ~PARTS_INTRINSICS : PARTS_PRECISE;
    FOR_EACH_PART (part, (parts ^ implied) & PARTS_FAST) {
        int row = __builtin_ctz(part);
        g_strv_builder_add(flags, parts & part ? table[row].on : table[row].off);
    }
}

char *parts_flags(const Variant *model, Parts parts) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    add_flags(builder, model, parts);
    g_auto(GStrv) flags = g_strv_builder_end(builder);
    return g_strjoinv(" ", flags);
}

Variant *variant_of_parts(const Variant *model, Parts parts) {
    g_auto(GStrv) others = float_flags_dropped((const char *const *)model->flags);
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    for (char **flag = others; *flag; flag++)
        if (!is_for_host(model, *flag))
            g_strv_builder_add(flags, *flag);
    add_flags(flags, model, parts);
    g_autofree char *own = parts_flags(model, parts);
    Variant *variant = g_new(Variant, 1);
    *variant = (Variant){.name = *own ? g_strdup_printf("'%s'", own) : g_strdup("default-flags"),
                         .flags = g_strv_builder_end(flags),
                         .is_users_own = true};
    return variant;
}
