#include "compile/build.h"

#include "compile/diagnostics.h"
#include "compile/linkage.h"
#include "compile/nvcc.h"
#include "compile/nvcc_option.h"
#include "compile/wrappers.h"
#include "core/embedded.h"

extern const Embedded precise_unit;
extern const Embedded precise_unit_ptx;
extern const Embedded fast_unit;
extern const Embedded fast_unit_ptx;

const char *compiler_name(Compiler compiler) {
    return compiler == COMPILER_NVCC ? "nvcc" : "nvrtc";
}

// Code for another architecture than the device's stays PTX, which the driver compiles on.
BuildTarget subject_target(const Subject *subject, const BuildTarget *target) {
    const AsBuilt *built = &subject->built;
    BuildTarget own =
        !built->arch || built->arch == target->arch ? *target : (BuildTarget){.arch = built->arch};
    own.suffix[0] = built->arch_suffix[0];
    own.takes_prebuilt &= !*own.suffix;
    return own;
}

bool build_is_prebuilt(const Subject *subject, const Variant *variant, const BuildTarget *target) {
    return subject->row && subject_target(subject, target).takes_prebuilt &&
           (g_str_equal(variant->name, "precise") || g_str_equal(variant->name, "fast"));
}

// A user writes lists as for nvcc, but the compilers are given one item at a time.
static void add_flags(GStrvBuilder *builder, Compiler compiler, const Variant *variant) {
    const char *const *flags = (const char *const *)variant->flags;
    for (NvccOption option; *flags; flags += option.words) {
        option = nvcc_option_at(flags);
        if (option.kind == NVCC_FOR_HOST && compiler == COMPILER_NVRTC && !variant->is_users_own)
            continue;
        bool is_list = option.value && strchr(option.value, ',') &&
                       (option.kind == NVCC_DEFINITION || option.kind == NVCC_INCLUDE ||
                        option.kind == NVCC_FOR_HOST);
        g_auto(GStrv) items = is_list ? nvcc_split_list(option.value) : NULL;
        for (char **item = items; item && *item; item++) {
            g_autofree char *word =
                g_strconcat(option.name, option.name[2] ? "=" : "", *item, NULL);
            g_strv_builder_add(builder, word);
        }
        for (int i = 0; !is_list && i < option.words; i++)
            g_strv_builder_add(builder, flags[i]);
    }
}

bool compile_text(Compiler compiler, const char *text, const BuildTarget *target,
                  const char *const *options, const Variant *variant, Compiled *compiled,
                  GError **error) {
    g_autofree char *arch = g_strdup_printf("-arch=%s_%d%s", target->needs_cubin ? "sm" : "compute",
                                            target->arch, target->suffix);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, arch);
    g_strv_builder_add(builder, "-lineinfo");
    for (; options && *options; options++)
        g_strv_builder_add(builder, *options);
    if (variant)
        add_flags(builder, compiler, variant);
    g_auto(GStrv) all = g_strv_builder_end(builder);
    if ((compiler == COMPILER_NVCC ? nvcc_compile : nvrtc_compile)(text, (const char *const *)all,
                                                                   compiled, error))
        return true;
    if (error)
        diagnostics_trim(*error);
    return false;
}

static void take_compiled(Build *build) {
    build->ptx = build->compiled.ptx;
    build->image_size = strlen(build->ptx) + 1;
    build->image = build->compiled.cubin
                       ? g_bytes_get_data(build->compiled.cubin, &build->image_size)
                       : build->ptx;
}

bool check_nothing_dropped(const Compiled *compiled, const char *source, char **options,
                           char **flags, int arch, const char *root, GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (; options && *options; options++)
        g_strv_builder_add(builder, *options);
    for (; flags && *flags; flags++)
        g_strv_builder_add(builder, *flags);
    g_strv_builder_add(builder, "-G");
    g_auto(GStrv) all = g_strv_builder_end(builder);
    const char *const *words = (const char *const *)all;
    if (!diagnostics_suspect_dropped_code(compiled, words))
        return true;
    Compiled unoptimised = {0};
    bool is_whole = compile_text(COMPILER_NVCC, source, &(BuildTarget){.arch = arch}, words, NULL,
                                 &unoptimised, error) &&
                    diagnostics_check_dropped_code(&unoptimised, root, error);
    compiled_clear(&unoptimised);
    return is_whole;
}

static bool compile_from_source(Build *build, const BuildTarget *target, GError **error) {
    g_autofree char *source = subject_source(build->subject);
    g_autofree char *root = build_symbol(build, "subject");
    if (!compile_text(build->compiler, source, target,
                      (const char *const *)build->subject->options[build->compiler], build->variant,
                      &build->compiled, error) ||
        (build->subject->path &&
         !check_nothing_dropped(&build->compiled, source, build->subject->options[build->compiler],
                                build->variant->flags, target->arch, root, error))) {
        const Subject *subject = build->subject;
        bool mixes_types = subject->expr && type_bits(subject->expr->type) == 16;
        g_prefix_error(error, "%s, %s build%s: ", subject->name, build->variant->name,
                       mixes_types ? " (16-bit values do not mix with literals: write "
                                     "__float2half(0.5f), or compute in float with --out-type)"
                                   : "");
        if (subject->built.name)
            g_prefix_error(error, "%s: ", subject->built.name);
        return false;
    }
    take_compiled(build);
    return true;
}

// What is linked later is first compiled to PTX alone. Otherwise ptxas tells whether it has to be.
static bool compile_users_file(Build *build, const BuildTarget *target, GError **error) {
    const Subject *subject = build->subject;
    BuildTarget unlinked = *target;
    unlinked.needs_cubin = false;
    bool may_be_whole = target->needs_cubin && subject->linkage->settings->len == 0 &&
                        !options_are_relocatable(subject->options[build->compiler]) &&
                        !options_are_relocatable(build->variant->flags);
    if (may_be_whole && compile_from_source(build, target, NULL))
        return true;
    compiled_clear(&build->compiled);
    return compile_from_source(build, &unlinked, error);
}

// Code that calls a precise wrapper stays PTX, which the driver compiles on.
static bool compile_and_link(Build *build, const BuildTarget *target, GError **error) {
    if (build->subject->linkage)
        return compile_users_file(build, target, error);
    GError *failure = NULL;
    if (!compile_from_source(build, target, &failure) && lacks_wrapper(failure->message)) {
        g_clear_error(&failure);
        compile_from_source(
            build, &(BuildTarget){.arch = target->arch, .suffix = {target->suffix[0]}}, &failure);
    }
    if (!failure && lacks_wrapper(build->ptx) &&
        link_wrappers(&build->compiled, build->compiler, target->arch, &failure))
        take_compiled(build);
    return errors_propagate_first(&failure, 1, error);
}

static bool compile(Build *build, const BuildTarget *target, GError **error) {
    build->is_prebuilt = build->compiler == COMPILER_NVCC &&
                         build_is_prebuilt(build->subject, build->variant, target);
    BuildTarget own = subject_target(build->subject, target);
    if (!build->is_prebuilt)
        return compile_and_link(build, &own, error);
    bool fast = g_str_equal(build->variant->name, "fast");
    build->image = fast ? fast_unit.data : precise_unit.data;
    build->ptx = fast ? fast_unit_ptx.data : precise_unit_ptx.data;
    return true;
}

static bool have_same_code(const Build *a, const Build *b) {
    return a->subject && a->compiler == b->compiler &&
           g_strcmp0(a->subject->built.name, b->subject->built.name) == 0 &&
           g_str_equal(a->variant->name, b->variant->name) &&
           g_strv_equal((const char *const *)a->variant->flags,
                        (const char *const *)b->variant->flags) &&
           g_str_equal(a->subject->definition, b->subject->definition) &&
           g_str_equal(a->subject->prelude, b->subject->prelude);
}

// The components of a vector have one code, and so do an oracle and the variant that it is.
static const Build *first_with_code_of(const Build *builds, const Build *build) {
    while (builds < build && !have_same_code(builds, build))
        builds++;
    return builds;
}

static bool link_users_file(Build *build, const BuildTarget *target, GError **error) {
    if (!build->compiled.ptx || !build->subject->linkage)
        return true;
    BuildTarget own = subject_target(build->subject, target);
    if (!link_build(build, &own, error)) {
        g_prefix_error(error, "%s: ", build->subject->name);
        return false;
    }
    take_compiled(build);
    return true;
}

bool builds_compile(Build *builds, size_t count, const BuildTarget *target, GError **error) {
    g_autofree GError **failures = g_new0(GError *, count);
#pragma omp parallel for schedule(dynamic)
    for (size_t b = 0; b < count; b++)
        if (builds[b].subject && first_with_code_of(builds, &builds[b]) == &builds[b])
            compile(&builds[b], target, &failures[b]);
    bool sound = errors_propagate_first(failures, count, error);
    for (Build *build = builds; build < builds + count; build++) {
        sound = sound && link_users_file(build, target, error);
        const Build *first = build->subject ? first_with_code_of(builds, build) : build;
        build->image = first->image;
        build->image_size = first->image_size;
        build->ptx = first->ptx;
        build->is_prebuilt = first->is_prebuilt;
    }
    return sound;
}

void build_clear(Build *build) {
    compiled_clear(&build->compiled);
}

char *build_symbol(const Build *build, const char *role) {
    return g_strdup_printf("ma_%s_%s", role, build->subject->id);
}
