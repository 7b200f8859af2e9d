#include "subject/prototype.h"

#include "core/embedded.h"
#include "core/number.h"
#include "core/strings.h"
#include "expr/prelude.h"
#include "ptx/ptx.h"
#include "subject/build.h"
#include "subject/declarations.h"

#include <stdlib.h>

#define PROBE_KERNEL "mathaudit_probe_kernel"
#define SHAPE_MARK "// mathaudit shape "
#define LIFTING "docs/your-code.md shows how"

enum { MOST_CANDIDATES = 40 };

extern const Embedded prototype_text;

const char *source_inclusion(const Source *source) {
    g_autofree char *path = g_canonicalize_filename(source->path, NULL);
    return text_format("#include \"%s\"\n", path);
}

// Returns the PTX of a probe of `callee`, which `code` defines or includes.
static char *probe(const Source *source, const char *code, const char *origin, const char *callee,
                   Type type, GError **error) {
    g_autoptr(GString) text = g_string_new(prototype_text.data);
    for (const Shape *shape = shapes; shape->spelling; shape++)
        g_string_append_printf(
            text,
            "template <> struct mathaudit_probe::ma_shape<%s> { enum { ma_number = %td }; };\n",
            shape->spelling, shape - shapes);
    g_string_append(text, code);
    prelude_add_type(text, type);
    g_string_append_printf(text,
                           "extern \"C\" __global__ void " PROBE_KERNEL "(void **ma_out) {\n"
                           "#line 1 \"%s\"\nmathaudit_probe::ma_choose<%s>(ma_out,\n"
                           "#line 1\n%s\n, 0); }\n",
                           origin, type_cuda_name(type), callee);
    Compiler compiler = source->avoids_nvcc ? COMPILER_NVRTC : COMPILER_NVCC;
    g_auto(Compiled) compiled = {0};
    compile_text(compiler, text->str,
                 &(BuildTarget){.arch = source->arch, .suffix = {source->arch_suffix}},
                 source->options[compiler], NULL, &compiled, error);
    return g_steal_pointer(&compiled.ptx);
}

// `count` may come out above MAX_ARGUMENTS.
static void read_shapes(const char *ptx, Prototype *prototype) {
    prototype->count = -1;
    for (const char *mark = ptx; (mark = strstr(mark, SHAPE_MARK)); prototype->count++) {
        mark += strlen(SHAPE_MARK);
        long number = strtol(mark, NULL, 10);
        const Shape *shape = number >= 0 ? &shapes[number] : NULL;
        if (prototype->count < 0)
            prototype->result = shape;
        else if (prototype->count < MAX_ARGUMENTS)
            prototype->parameters[prototype->count] = shape;
    }
}

static const PtxBody *body_named(PtxModule *module, const char *name) {
    PtxFunction *function = module ? ptx_find_function(module, name) : NULL;
    return function && function->body_text ? ptx_body(module, function, NULL) : NULL;
}

// The probe holds the function's address, and the function starts with the line of its name.
static const char **names_by_definition(const char *ptx, const char *name) {
    g_autoptr(PtxModule) module = ptx_module_read(ptx, NULL);
    const PtxBody *kernel = body_named(module, PROBE_KERNEL);
    for (int i = 0; kernel && i < kernel->count; i++) {
        const PtxInstruction *move = &kernel->instructions[i];
        bool names = move->count == 2 && move->operands[1].kind == PTX_NAME;
        const PtxBody *body = names ? body_named(module, move->operands[1].name) : NULL;
        const PtxLocation *start = body && body->count ? body->instructions[0].location : NULL;
        const char *path = start ? ptx_file_name(module, start->file) : NULL;
        if (path)
            return parameter_names(path, start->line, name);
    }
    return NULL;
}

static void name_parameters(const char *ptx, const char *function, Prototype *prototype) {
    const char **names = names_by_definition(ptx, function);
    bool known = names && (int)list_length(names) == prototype->count;
    for (int p = 0; p < MIN(prototype->count, MAX_ARGUMENTS); p++)
        prototype->names[p] = known && *names[p] ? names[p]
                              : !known && p < 4  ? text_format("%c", "xyzw"[p])
                                                 : text_format("arg%d", p + 1);
}

// The definitions with that name, a line each; "" if there is none.
static char *heads_of(const Source *source, const char *name, bool *is_kernel) {
    Declaration **all = declarations_of(source->path, source->options[COMPILER_NVCC]);
    g_autofree char *wanted = simple_name(name);
    GString *heads = g_string_new(NULL);
    FOR_EACH (declaration, all) {
        g_autofree char *own = simple_name(declaration->name);
        if (!g_str_equal(own, wanted))
            continue;
        *is_kernel = declaration->is_kernel;
        g_string_append_printf(heads, "\n  %s: %s", declaration->name, declaration->head);
    }
    return g_string_free(heads, FALSE);
}

bool fail_no_function(const Source *source, const char *origin, const char *name, GError **error) {
    Declaration **all = declarations_of(source->path, source->options[COMPILER_NVCC]);
    const char **names = NULL;
    FOR_EACH (declaration, all)
        list_add_once(&names, declaration->is_kernel ? NULL : declaration->name);
    size_t count = list_length(names);
    g_autofree char *problem =
        name ? g_strdup_printf("%s %s: %s has no such function", origin, name, source->path)
             : g_strdup_printf("--source %s needs --entry NAME or --expr TEXT", source->path);
    if (count == 0)
        return fail_input(error,
                          "%s. It seems to define no __device__ function; to audit a line of a "
                          "kernel, lift it out with --expr: " LIFTING,
                          problem);
    const char *guess = name ? text_format(": did you mean %s?", nearest_name(name, names)) : ".";
    names[MIN(count, MOST_CANDIDATES)] = NULL;
    return fail_input(error, "%s%s Its device functions are %s%s", problem, guess,
                      text_join(", ", names), count > MOST_CANDIDATES ? " and more" : "");
}

static bool fail_kernel(const char *origin, const char *name, GError **error) {
    return fail_input(error,
                      "%s %s: that is a kernel. Audit its program (see `mathaudit run --help`), or "
                      "lift its arithmetic out with --expr: " LIFTING,
                      origin, name);
}

static bool fail_unchosen(const Source *source, const char *origin, const char *name,
                          const GError *failure, GError **error) {
    bool is_kernel = false;
    g_autofree char *heads = heads_of(source, name, &is_kernel);
    if (is_kernel)
        return fail_kernel(origin, name, error);
    bool is_undefined = strstr(failure->message, "is undefined") ||
                        strstr(failure->message, "has no member") ||
                        strstr(failure->message, "must be a class or namespace");
    g_autofree char *own_head = g_strdup_printf("\n  %s: ", name);
    if (is_undefined && !*heads)
        return fail_no_function(source, origin, name, error);
    if (is_undefined && strstr(heads, own_head))
        return fail_input(
            error,
            "%s %s: %s has no such function as it is built here: does an #if leave it out? "
            "Check -D and --arch",
            origin, name, source->path);
    bool is_ambiguous = strstr(failure->message, "ma_choose") != NULL;
    return fail_input(error,
                      "%s %s does not name one device function. Give its namespace and template "
                      "arguments, or call it with --expr and --arg.%s%s%s%s",
                      origin, name, *heads ? " The candidates are:" : "", heads,
                      is_ambiguous ? "" : "\n", is_ambiguous ? "" : failure->message);
}

// What is wrong with a prototype, or NULL.
static char *objection_to(const Prototype *prototype) {
    if (prototype->count == 0 || prototype->count > MAX_ARGUMENTS)
        return g_strdup_printf("it has %d parameters, and 1 to %d are supported", prototype->count,
                               MAX_ARGUMENTS);
    for (int p = 0; p < prototype->count; p++)
        if (!prototype->parameters[p])
            return g_strdup_printf("its parameter %s is not a number or a short vector of them, "
                                   "passed by value or by const reference",
                                   prototype->names[p]);
    if (!prototype->result)
        return g_strdup("it returns no number, enum or short vector of numbers");
    return NULL;
}

static bool check_prototype(const Source *source, const char *origin, const char *name,
                            const Prototype *prototype, GError **error) {
    g_autofree char *objection = objection_to(prototype);
    if (!objection)
        return true;
    bool is_kernel = false;
    g_autofree char *heads = heads_of(source, name, &is_kernel);
    if (is_kernel)
        return fail_kernel(origin, name, error);
    return fail_input(error,
                      "%s %s: unsupported signature: %s.%s\nReach it with a line of glue, such as "
                      "--expr '{ float r; f(x, &r); return r; }' --arg float:x",
                      origin, name, objection, heads);
}

// Whether the file itself compiled, since the first message is about the option's text.
static bool lies_in(const GError *failure, const char *origin) {
    const char *log = strchr(failure->message, '\n');
    return log && g_str_has_prefix(log + 1, origin);
}

bool prototype_of_function(const Source *source, const char *origin, const char *name, Type type,
                           Prototype *prototype, char **callee, GError **error) {
    const char *inclusion = source_inclusion(source);
    g_autoptr(GError) failure = NULL;
    g_autofree char *ptx = probe(source, inclusion, origin, name, type, &failure);
    if (!ptx && !lies_in(failure, origin)) {
        g_propagate_prefixed_error(error, g_steal_pointer(&failure), "%s: ", source->path);
        return false;
    }
    *callee = ptx ? g_strdup(name) : g_strdup_printf("%s<%s>", name, type_cuda_name(type));
    if (!ptx && strstr(failure->message, "ma_choose"))
        ptx = probe(source, inclusion, origin, *callee, type, NULL);
    if (!ptx)
        return fail_unchosen(source, origin, name, failure, error);
    read_shapes(ptx, prototype);
    name_parameters(ptx, name, prototype);
    return check_prototype(source, origin, name, prototype, error);
}

bool shape_of_code(const Source *source, const Glue *glue, const Shape **shape, GError **error) {
    g_autofree char *code = glue_text(glue);
    g_autofree char *ptx = probe(source, code, "mathaudit probe", GLUE_FUNCTION, TYPE_F32, error);
    Prototype found = {0};
    if (ptx)
        read_shapes(ptx, &found);
    *shape = found.result;
    return ptx != NULL;
}
