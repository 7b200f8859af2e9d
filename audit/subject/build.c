#include "subject/build.h"

#include "compile/linkage.h"
#include "core/embedded.h"
#include "core/record.h"

extern const Embedded precise_unit;
extern const Embedded precise_unit_ptx;
extern const Embedded fast_unit;
extern const Embedded fast_unit_ptx;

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

static void take_compiled(Build *build) {
    build->ptx = build->compiled.ptx;
    build->image_size = strlen(build->ptx) + 1;
    build->image = build->compiled.cubin
                       ? g_bytes_get_data(build->compiled.cubin, &build->image_size)
                       : build->ptx;
}

static bool compile_from_source(Build *build, const BuildTarget *target, GError **error) {
    g_autofree char *source = subject_source(build->subject);
    const char *root = build_symbol(build, "subject");
    if (!compile_text(build->compiler, source, target, build->subject->options[build->compiler],
                      build->variant, &build->compiled, error) ||
        (build->subject->path &&
         !check_nothing_dropped(&build->compiled, source, build->subject->options[build->compiler],
                                build->variant->flags, target->arch, root, error))) {
        const Subject *subject = build->subject;
        bool mixes_types =
            subject->expr && (type_is_narrow_float(subject->expr->type) || subject->is_widened);
        g_prefix_error(error, "%s, %s build%s: ", subject->name, build->variant->name,
                       mixes_types ? " (16-bit functions do not mix with floats: write "
                                     "__float2half(0.5f), or compute in float with --in-type)"
                                   : "");
        if (subject->version)
            g_prefix_error(error, "%s: ", subject->version);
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
    bool may_be_whole = target->needs_cubin && !*subject->linkage->settings &&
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
           g_strv_equal(a->variant->flags, b->variant->flags) &&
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
    const Subject *subject = build->subject;
    const char *roots[] = {build_symbol(build, "subject"), build_symbol(build, "evaluate"),
                           build_symbol(build, "time"), NULL};
    LinkJob job = {subject->linkage, build->compiler,
                   build->variant,   subject_target(subject, target),
                   .roots = roots,   .compiled = &build->compiled};
    if (!link_unit(job, subject->path, subject->options[build->compiler], error))
        return fail_within(error, "%s: ", subject->name);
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

const char *build_symbol(const Build *build, const char *role) {
    return text_format("ma_%s_%s", role, build->subject->id);
}
