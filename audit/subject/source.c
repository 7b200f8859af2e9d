#include "subject/source.h"

#include "compile/linkage.h"
#include "core/number.h"
#include "core/record.h"
#include "core/strings.h"
#include "subject/prototype.h"

// A piece of the user's code with its types: the subject, or the reference.
typedef struct {
    Prototype prototype;
    const char *code;
    const char *origin;
    const char *callee; // of a function
    const char *selector;
    bool is_widened;
} UserCode;

static Type type_asked(const Source *source) {
    return source->type ? *source->type : TYPE_F32;
}

static const char *call_of(const char *callee, const Prototype *prototype) {
    GString *text = g_string_new(callee);
    for (int p = 0; p < prototype->count; p++)
        g_string_append_printf(text, "%s%s", p > 0 ? ", " : "(", prototype->names[p]);
    return text_take(g_string_free(g_string_append_c(text, ')'), FALSE));
}

// From file scope, since a parameter may have the function's own name.
static bool read_function(const Source *source, const char *name, Type type, UserCode *code,
                          GError **error) {
    g_autofree char *callee = NULL;
    if (!prototype_of_function(source, code->origin, name, type, &code->prototype, &callee, error))
        return false;
    code->callee = text_format("%s%s", g_str_has_prefix(callee, "::") ? "" : "::", callee);
    code->code = call_of(code->callee, &code->prototype);
    return true;
}

static bool takes_type(const Prototype *prototype, Type type) {
    for (int p = 0; p < prototype->count; p++)
        if (prototype->parameters[p]->type == type)
            return true;
    return false;
}

static bool takes_floating(const Prototype *prototype) {
    for (int p = 0; p < prototype->count; p++)
        if (type_is_float(prototype->parameters[p]->type))
            return true;
    return false;
}

static bool read_entry(const Source *source, UserCode *code, GError **error) {
    code->origin = "--entry";
    Type type = type_asked(source);
    if (!read_function(source, source->entry, type, code, error))
        return false;
    if (!source->type || code->prototype.result->type == type || takes_type(&code->prototype, type))
        return true;
    code->is_widened = type_is_narrow_float(type) && takes_type(&code->prototype, TYPE_F32);
    return code->is_widened || fail_input(error, "--type %s: %s has no version for that type",
                                          type_name(type), source->entry);
}

// Names that the file does not know are arguments, unless the user lists the floating ones.
static bool find_result(const Source *source, const char *inclusion, UserCode *code,
                        GError **error) {
    Prototype *prototype = &code->prototype;
    Glue glue = {inclusion, prototype, code->code, code->origin};
    bool infers = !source->entry && !takes_floating(prototype);
    g_autoptr(GError) failure = NULL;
    while (!shape_of_code(source, &glue, &prototype->result, &failure)) {
        if (!infers ||
            !parameters_infer(prototype, code->code, failure->message, type_asked(source))) {
            g_propagate_prefixed_error(error, g_steal_pointer(&failure), "%s: ", source->path);
            return false;
        }
        infers = false;
        g_clear_error(&failure);
    }
    return true;
}

static bool read_text(const Source *source, const char *inclusion, UserCode *code, GError **error) {
    Prototype *prototype = &code->prototype;
    if (!parameters_declare(prototype, source->arguments, error))
        return false;
    code->origin = source->entry ? "--entry" : "--expr";
    code->code = source->entry ? call_of(source->entry, prototype)
                               : text_take(text_replaced(source->text, "[; \\t\\n\\f\\r]+\\z", ""));
    if (!find_result(source, inclusion, code, error))
        return false;
    const Shape *result = prototype->result;
    if (prototype->count == 0)
        return fail_input(error, "--expr has no argument: declare one with --arg TYPE:NAME");
    if (!result)
        return fail_input(error,
                          "%s gives no number, enum or short vector of numbers: "
                          "return one member of it",
                          code->origin);
    if (result->width == 1 && source->type && type_is_float(result->type))
        prototype->result = shape_of_type(type_asked(source));
    return true;
}

// Whether a reference's parameter holds every value of the subject's argument.
static bool holds(Type parameter, Type argument) {
    if (parameter == argument || (parameter == TYPE_F64 && type_bits(argument) < 64))
        return true;
    return type_is_float(parameter) == type_is_float(argument) &&
           type_bits(parameter) > type_bits(argument) &&
           (type_is_signed_integer(parameter) || !type_is_signed_integer(argument));
}

static bool read_reference(const Source *source, const Signature *signature, int width,
                           UserCode *code, GError **error) {
    code->origin = "--reference";
    if (!read_function(source, source->reference, TYPE_F64, code, error))
        return false;
    const Shape *result = code->prototype.result;
    bool is_rounded = type_is_float(signature->result) || type_is_fp8(signature->result) ||
                      (source->stored && type_is_float(result->type));
    if (!is_rounded &&
        (type_is_float(result->type) || type_is_fp8(result->type) || result->width != width))
        return fail_input(error,
                          "--reference %s returns %s, and must return %s, as the code under audit "
                          "does: compute in double, and convert at the end",
                          source->reference, result->spelling,
                          width > 1 ? "as many integers" : "an integer");
    bool is_same_fp8 = type_is_fp8(result->type) && result->type == signature->result;
    if (is_rounded && !is_same_fp8 && (result->type != TYPE_F64 || result->width != width))
        return fail_input(error, "--reference %s returns %s, and must return double%s",
                          source->reference, result->spelling,
                          (const char *[]){"", "2", "3", "4"}[width - 1]);
    Signature own = {0};
    const char **names = parameters_flatten(&code->prototype, &own, NULL);
    bool fits = names && own.arity == signature->arity;
    for (int a = 0; fits && a < own.arity; a++)
        fits = holds(own.arguments[a], signature->arguments[a]);
    return fits || fail_input(error,
                              "--reference %s must take the same %d number%s as the code under "
                              "audit, in their order, each in its own type or a wider one",
                              source->reference, signature->arity, signature->arity > 1 ? "s" : "");
}

static Subject *subject_new(const Source *source, const UserCode *code, const Signature *signature,
                            const char **names) {
    const char *name = source->entry ? source->entry : source->text;
    Subject *subject = subject_of_user(name, signature, names);
    subject->selector = code->selector;
    subject->is_widened = code->is_widened;
    if (code->prototype.result->width > 1) {
        char letter = "xyzw"[signature->component];
        subject->name = text_format("%s.%c", subject->name, letter);
        subject->selector = text_format("%s --component %c", subject->selector, letter);
    }
    subject->path = text_take(g_canonicalize_filename(source->path, NULL));
    for (size_t c = 0; c < G_N_ELEMENTS(subject->options); c++)
        subject->options[c] = list_of_texts(source->options[c]);
    subject->linkage = source->linkage;
    const char *inclusion = source_inclusion(source);
    glue_attach(&(Glue){inclusion, &code->prototype, code->code, code->origin}, subject);
    return subject;
}

static bool check_source(const Source *source, GError **error) {
    g_autofree char *path = g_canonicalize_filename(source->path, NULL);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return fail_input(error, "--source %s: there is no such file", source->path);
    if (strpbrk(path, "\"\r\n"))
        return fail_input(error,
                          "--source %s: C++ cannot include a path that has a double quote "
                          "or a line break in it",
                          path);
    if (!source->entry && !source->text)
        return fail_no_function(source, "--entry", NULL, error);
    const char *text = source->entry ? source->entry : source->text;
    return (*text && strlen(text) <= EXPR_MAX_LENGTH) ||
           fail_input(error, "%s must have from 1 to %d bytes: longer code belongs in the file",
                      source->entry ? "--entry" : "--expr", EXPR_MAX_LENGTH);
}

static bool wants(const Source *source, int width, int component) {
    const char *letter = source->component;
    return !letter || (width > 1 && letter[0] == "xyzw"[component] && !letter[1]);
}

// Parameters go by position, as in a call. Names that say otherwise are refused, and so are any
// other names in an expression, whose arguments have no order of their own.
static bool match_parameters(const Source *source, UserCode *code, GError **error) {
    Prototype *own = &code->prototype;
    Prototype *shared = source->shared;
    if (!shared)
        return true;
    if (shared->count == 0)
        *shared = *own;
    bool fits = own->count == shared->count;
    for (int p = 0; fits && p < own->count; p++) {
        fits = own->parameters[p]->width == shared->parameters[p]->width &&
               (code->callee || g_str_equal(own->names[p], shared->names[p]));
        for (int other = 0; other < shared->count; other++)
            fits &= other == p || !g_str_equal(own->names[p], shared->names[other]);
    }
    if (!fits)
        return fail_input(error,
                          "%s takes %s, and %s takes %s, so they cannot be given the same inputs. "
                          "Declare the arguments with --arg, and write each call with --expr",
                          source->entry ? source->entry : source->text, call_of("", own),
                          source->shared_by, call_of("", shared));
    return true;
}

// Returns the options that make the same call with the same names, or "" if no name changed.
static const char *take_shared_names(const Source *source, UserCode *code) {
    Prototype *own = &code->prototype;
    GString *options = g_string_new(NULL);
    bool renames = false;
    for (int p = 0; source->shared && p < own->count; p++) {
        renames |= !g_str_equal(own->names[p], source->shared->names[p]);
        own->names[p] = source->shared->names[p];
        shell_append_option(options, "--arg",
                            text_format("%s:%s", own->parameters[p]->spelling, own->names[p]));
    }
    if (renames)
        code->code = call_of(code->callee, own);
    return text_take(g_string_free(g_string_truncate(options, renames ? options->len : 0), FALSE));
}

// --in-type and --out-type; and --type, where it names 16 bits for a function of floats.
static void narrow_signature(const Source *source, const UserCode *code, Signature *signature) {
    const Type *loaded = source->loaded ?: code->is_widened ? source->type : NULL;
    for (int a = 0; loaded && a < signature->arity; a++)
        if (type_is_float(signature->arguments[a]) &&
            type_bits(signature->arguments[a]) > type_bits(*loaded))
            signature->arguments[a] = *loaded;
    if (source->stored)
        signature->result = *source->stored;
    else if (code->is_widened && signature->result == TYPE_F32)
        signature->result = *source->type;
}

static const char *selector_of(const Source *source, const UserCode *code,
                               const Signature *signature, const char *declarations) {
    GString *selector = g_string_append(g_string_new(source->selector), declarations);
    if (source->type && !code->is_widened)
        shell_append_option(selector, "--type", type_name(*source->type));
    if (source->loaded || code->is_widened)
        shell_append_option(selector, "--in-type", type_name(*(source->loaded ?: source->type)));
    if (source->stored || signature->result != code->prototype.result->type)
        shell_append_option(selector, "--out-type", type_name(signature->result));
    return text_take(g_string_free(selector, FALSE));
}

bool subjects_of_source(const Source *source, Subject ***subjects, GError **error) {
    const char *inclusion = source_inclusion(source);
    UserCode code = {0};
    UserCode reference = {0};
    if (!check_source(source, error) ||
        !(source->text || *source->arguments ? read_text(source, inclusion, &code, error)
                                             : read_entry(source, &code, error)) ||
        !match_parameters(source, &code, error))
        return false;
    const char *declarations = take_shared_names(source, &code);
    const Shape *result = code.prototype.result;
    Signature signature = {.result = result->type};
    const char **names = parameters_flatten(&code.prototype, &signature, error);
    narrow_signature(source, &code, &signature);
    code.selector = selector_of(source, &code, &signature, declarations);
    if (!names || !check_stored_type(result->type, signature.result, error) ||
        (source->reference &&
         !read_reference(source, &signature, result->width, &reference, error)))
        return false;
    size_t before = list_length(*subjects);
    for (; signature.component < result->width; signature.component++) {
        if (!wants(source, result->width, signature.component))
            continue;
        Subject *subject = subject_new(source, &code, &signature, names);
        Signature wide = signature;
        if (source->reference && reference.prototype.result->type == TYPE_F64)
            wide.result = TYPE_F64;
        subject->in_double =
            source->reference ? subject_new(source, &reference, &wide, names) : NULL;
        APPEND(*subjects, subject);
    }
    return list_length(*subjects) > before ||
           fail_input(error, "--component %s: the result is a %s, which has no such component",
                      source->component, result->spelling);
}
