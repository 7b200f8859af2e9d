#include "plan/plan.h"

#include "compile/nvcc.h"
#include "config.h"
#include "core/number.h"
#include "gpu/support.h"

static bool compiler_open(Compiler compiler, GError **error) {
    return compiler == COMPILER_NVCC ? nvcc_open(error) : nvrtc_open(error);
}

static bool all_prebuilt(const Plan *plan) {
    const Request *request = plan->request;
    if (request->against &&
        !build_is_prebuilt(request->subjects[0], request->against, &plan->target))
        return false;
    return !FIND(
        subject, request->subjects,
        FIND(variant, request->variants, !build_is_prebuilt(subject, variant, &plan->target)));
}

// The outputs of sincosf are one function.
static bool is_single_function(const Request *request) {
    const Subject *first = request->subjects[0];
    size_t length = strcspn(first->name, ".");
    FOR_EACH (subject, request->subjects)
        if (!subject->row || strcspn(subject->name, ".") != length ||
            strncmp(subject->name, first->name, length) != 0)
            return false;
    return true;
}

static bool take_compiler(Plan *plan, Compiler compiler, GError **error) {
    if (!(compiler == COMPILER_NVCC && all_prebuilt(plan)) && !compiler_open(compiler, error))
        return false;
    plan->compilers[plan->compiler_count++] = compiler;
    return true;
}

// By default, whichever is at hand. NVRTC is ten times quicker, unless nvcc's work is done already,
// but a file is compiled as its own build compiles it.
static bool take_default_compilers(Plan *plan, bool one_compiler, GError **error) {
    bool both = !one_compiler && !plan->request->inputs && is_single_function(plan->request);
    bool is_file = plan->request->subjects[0]->path != NULL;
    Compiler first = both || is_file || all_prebuilt(plan) || plan->request->names_nvcc
                         ? COMPILER_NVCC
                         : COMPILER_NVRTC;
    Compiler second = first == COMPILER_NVCC ? COMPILER_NVRTC : COMPILER_NVCC;
    g_autoptr(GError) missing = NULL;
    if (!take_compiler(plan, first, &missing)) {
        if (!take_compiler(plan, second, error))
            return false;
    } else if (both) {
        take_compiler(plan, second, &missing);
    }
    if (missing)
        PLAN_NOTE(plan, "only %s was used: %s", compiler_name(plan->compilers[0]),
                  missing->message);
    return true;
}

static bool take_compilers(Plan *plan, bool one_compiler, GError **error) {
    for (int c = 0; c < COMPILER_COUNT; c++)
        if (plan->request->compilers[c] && !take_compiler(plan, (Compiler)c, error))
            return false;
    return plan->compiler_count > 0 || take_default_compilers(plan, one_compiler, error);
}

// Code for an older architecture runs as it would in an application: compiled on from its PTX.
static void choose_target(Plan *plan) {
    const Backend *backend = plan->backend;
    int arch = plan->request->arch ? plan->request->arch : backend->arch;
    bool has_code = !backend->is_hardware || gpu_has_catalogue(arch, built_architectures);
    plan->target = (BuildTarget){.arch = arch,
                                 .needs_cubin = backend->is_hardware && arch == backend->arch,
                                 .takes_prebuilt = arch == backend->arch &&
                                                   !plan->request->names_nvcc && has_code};
}

// With a place for each oracle, which stays empty where none is built.
static size_t build_count(const Plan *plan) {
    size_t each = plan->builds ? plan->builds_per_subject + plan->compiler_count : 0;
    return list_length(plan->request->subjects) * each;
}

// Both compilers sign their PTX with the toolkit's full version.
static char *toolkit_version_of(const Build *build) {
    const char *signature = strstr(build->ptx, ", V");
    return signature ? g_strndup(signature + 3, strspn(signature + 3, G_CSET_DIGITS ".")) : NULL;
}

static void note_unverified_toolkit(const Plan *plan) {
    g_autofree char *version = toolkit_version_of(&plan->builds[0]);
    if (!plan->backend->is_hardware && version && !g_str_has_prefix(version, MODELLED_TOOLKIT "."))
        PLAN_NOTE(plan,
                  "the emulator is verified against CUDA " MODELLED_TOOLKIT
                  ", and CUDA %s may fuse other products on a GPU",
                  version);
}

static void note_driver_compilation(const Plan *plan) {
    bool lacks_machine_code =
        gpu_code_kind(plan->backend->arch, built_architectures) == GPU_CODE_PTX;
    for (size_t b = 0; plan->backend->is_hardware && b < build_count(plan); b++) {
        const Build *build = &plan->builds[b];
        if (!build->subject ||
            !(build->is_prebuilt ? lacks_machine_code : build->image == build->ptx))
            continue;
        PLAN_NOTE(plan,
                  "the driver compiles this code for sm_%d from PTX, and may fuse other products "
                  "than the toolkit's ptxas%s",
                  plan->backend->arch,
                  build->is_prebuilt ? ". With --nvcc nvcc, the toolkit compiles it" : "");
        return;
    }
}

static bool keep_offered(Plan *plan, GError **error) {
    Subject **all = plan->request->subjects;
    plan->offered = *plan->request;
    plan->offered.subjects = NULL;
    plan->request = &plan->offered;
    FOR_EACH (subject, all) {
        int arch = subject_target(subject, &plan->target).arch;
        if (arch >= subject->least_arch) {
            APPEND(plan->offered.subjects, subject);
            continue;
        }
        g_autofree char *lack =
            g_strdup_printf("CUDA has no %s of %s for sm_%d, only from sm_%d on", subject->name,
                            type_name(subject->signature.arguments[0]), arch, subject->least_arch);
        if (!subject->is_optional)
            return fail_input(error, "%s: give --arch sm_%d", lack, subject->least_arch);
        PLAN_NOTE(plan, "%s, so it is skipped", lack);
    }
    return plan->offered.subjects ||
           fail_input(error, "no function is left to audit: %s", **plan->notes);
}

static bool make_builds(Plan *plan, GError **error) {
    Variant **variants = plan->request->variants;
    if (list_length(variants) > MAX_BUILDS)
        return fail_input(error, "%zu variants are too many for one run: the most is %d",
                          list_length(variants), MAX_BUILDS);
    plan->builds_per_subject = plan->compiler_count * list_length(variants);
    size_t groups = list_length(plan->request->subjects) * plan->compiler_count;
    plan->builds = g_new0(Build, groups * (list_length(variants) + 1));
    plan->runners = g_new0(Runner, build_count(plan));
    for (size_t g = 0; g < groups; g++) {
        const Subject *subject = plan->request->subjects[g / plan->compiler_count];
        Compiler compiler = plan->compilers[g % plan->compiler_count];
        for (size_t v = 0; v < list_length(variants); v++)
            plan->builds[g * list_length(variants) + v] =
                (Build){.subject = subject,
                        .variant = subject_variant(subject, variants[v]),
                        .compiler = compiler};
        plan->builds[groups * list_length(variants) + g] = oracle_build(plan, subject, compiler);
    }
    bool sound = builds_compile(plan->builds, build_count(plan), &plan->target, error) &&
                 check_variables(plan, build_count(plan), error) && plan_keep_distinct(plan, error);
    plan->oracles = &plan->runners[list_length(plan->request->subjects) * plan->builds_per_subject];
    for (size_t b = 0; sound && b < build_count(plan); b++)
        sound = !plan->builds[b].subject ||
                runner_load(&plan->runners[b], plan->backend, &plan->builds[b], error);
    if (!sound)
        return false;
    note_approximate_oracle(plan);
    note_present_headers(plan);
    note_unverified_toolkit(plan);
    note_driver_compilation(plan);
    return true;
}

Plan *plan_new(const Request *request, Backend *backend, bool one_compiler, GError **error) {
    Plan *plan =
        RECORD(Plan, request, .backend = backend, .notes = record_copy(NULL, sizeof *plan->notes));
    plan->unswept = g_array_new(false, false, sizeof(Build));
    g_array_set_clear_func(plan->unswept, (GDestroyNotify)build_clear);
    plan->precise = variant_named("precise", NULL);
    plan->unfused = variant_named("no-fma", NULL);
    choose_target(plan);
    bool ready = keep_offered(plan, error) && take_compilers(plan, one_compiler, error) &&
                 make_builds(plan, error);
    if (!ready)
        g_clear_pointer(&plan, plan_free);
    return plan;
}

void plan_free(Plan *plan) {
    for (size_t b = 0; b < build_count(plan); b++) {
        runner_clear(&plan->runners[b]);
        build_clear(&plan->builds[b]);
    }
    g_free(plan->runners);
    g_free(plan->builds);
    g_array_unref(plan->unswept);
}

Runner *plan_runners(const Plan *plan, size_t subject) {
    return &plan->runners[subject * plan->builds_per_subject];
}

// "sm_75, sm_90a": those that the results stand for.
static const char *plan_targets(const Plan *plan) {
    const char **names = NULL;
    FOR_EACH (same, plan->same_code) {
        FOR_EACH (subject, same) {
            BuildTarget target = subject_target(subject, &plan->target);
            list_add_once(&names, text_format("sm_%d%s", target.arch, target.suffix));
        }
    }
    return text_join(", ", names);
}

Environment *plan_environment(const Plan *plan) {
    static const char *const absent[] = {"driver_cuda", NULL};
    return RECORD(Environment, .backend = text_keep(plan->backend->name),
                  .device = text_keep(plan->backend->device),
                  .arch = text_format("sm_%d", plan->backend->arch), .target = plan_targets(plan),
                  .cuda = text_take(toolkit_version_of(&plan->builds[0])),
                  .mathaudit = MATHAUDIT_VERSION, .notes = list_of_texts(*plan->notes),
                  .absent = absent);
}

Argument **subject_arguments(const Subject *subject) {
    Argument **arguments = NULL;
    for (int a = 0; a < subject->signature.arity; a++)
        APPEND(arguments, RECORD(Argument, text_keep(subject->argument_names[a]),
                                 .type = subject->signature.arguments[a]));
    return arguments;
}
