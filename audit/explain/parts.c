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

static const char **flags_of(const Variant *model, Parts parts) {
    const char **flags = NULL;
    FOR_EACH (flag, model->flags)
        if ((parts & PARTS_HOST) && is_for_host(model, flag))
            APPEND(flags, flag);
    Parts implied = parts & PARTS_INTRINSICS ? PARTS_FAST & ~PARTS_INTRINSICS : PARTS_PRECISE;
    FOR_EACH_PART (part, (parts ^ implied) & PARTS_FAST) {
        int row = __builtin_ctz(part);
        APPEND(flags, parts & part ? table[row].on : table[row].off);
    }
    return flags;
}

const char *parts_flags(const Variant *model, Parts parts) {
    return text_join(" ", flags_of(model, parts));
}

Variant *variant_of_parts(const Variant *model, Parts parts) {
    const char **others = float_flags_dropped(model->flags);
    const char **kept = NULL;
    FOR_EACH (flag, others)
        if (!is_for_host(model, flag))
            APPEND(kept, flag);
    const char *own = parts_flags(model, parts);
    return RECORD(Variant, *own ? text_format("'%s'", own) : "default-flags",
                  LIST_JOINED(kept, flags_of(model, parts)), .is_users_own = true);
}
