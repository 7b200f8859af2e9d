// Writes calls and divisions in other forms, keeping all the text around and within them.
#include "rewrite/forms.h"

#include "compile/toolkit.h"

#include <string.h>

// Beyond these a product is tedious to read.
enum { MOST_FACTORS = 4, LONGEST_FACTOR = 48 };

#define HEADER_COPY "mathaudit_safe.cuh"

static const struct {
    const char *operation;
    const char *names[AS_TYPE_CHECK];
} table[] = {
    {"div", {[AS_ROUNDED] = "__fdiv_rn", [AS_INTRINSIC] = "__fdividef"}},
    {"sqrtf", {[AS_ROUNDED] = "__fsqrt_rn"}},
    {"sincosf", {[AS_SAFE] = "mathaudit::safe_sincosf", [AS_INTRINSIC] = "__sincosf"}},
    {"powf", {[AS_SAFE] = "mathaudit::safe_powf", "pow", "__powf"}},
    {"sinf", {[AS_SAFE] = "mathaudit::safe_sinf", "sin", "__sinf"}},
    {"cosf", {[AS_SAFE] = "mathaudit::safe_cosf", "cos", "__cosf"}},
    {"logf", {[AS_SAFE] = "mathaudit::safe_logf", "log", "__logf"}},
    {"log2f", {[AS_SAFE] = "mathaudit::safe_log2f", "log2", "__log2f"}},
    {"log10f", {[AS_SAFE] = "mathaudit::safe_log10f", "log10", "__log10f"}},
    {"expf", {[AS_DOUBLE] = "exp", "__expf"}},
    {"exp10f", {[AS_DOUBLE] = "exp10", "__exp10f"}},
    {"tanf", {[AS_DOUBLE] = "tan", "__tanf"}},
    {"tanhf", {[AS_DOUBLE] = "tanh", "__tanhf"}},
};

static const char *function_for(const MathUse *use, UseForm form) {
    for (size_t row = 0; row < G_N_ELEMENTS(table); row++)
        if (text_equal(table[row].operation, use->operation))
            return table[row].names[form];
    return NULL;
}

// 0 unless it is a power with a whole number written for its exponent.
static int exponent_of(const MathUse *use) {
    const SourceToken *exponent = use->operands[1].first;
    int sign = exponent && token_is(exponent, "-") ? -1 : 1;
    exponent = sign < 0 ? exponent->next : exponent;
    if (!text_equal(use->operation, "powf") || !exponent || exponent != use->operands[1].last ||
        !g_regex_match_simple("^[1-9]\\d?(\\.0*[fF]?)?$", exponent->text, G_REGEX_RAW, 0))
        return 0;
    return sign * (int)g_ascii_strtoll(exponent->text, NULL, 10);
}

static int factors_of(const MathUse *use) {
    int factors = exponent_of(use);
    return factors > 1 && factors <= MOST_FACTORS ? factors : 0;
}

// The host cannot call an intrinsic, and has to keep its results. An even power, and a square as a
// product, are the same either way, if they are of floats.
static bool needs_guard(const MathUse *use, UseForm form) {
    bool is_same = form == AS_MAGNITUDE || (form == AS_PRODUCT && factors_of(use) == 2);
    return use->is_for_host_too && form != AS_TYPE_CHECK && (!is_same || use->has_unseen_types);
}

bool use_has_form(const SourceSet *set, const MathUse *use, UseForm form) {
    if (use->obstacle || (needs_guard(use, form) && use->head->macro))
        return false;
    if (form == AS_MAGNITUDE)
        return exponent_of(use) && exponent_of(use) % 2 == 0;
    TokenSpan base = use->operands[0];
    return form != AS_PRODUCT ? function_for(use, form) != NULL
                              : factors_of(use) && span_is_pure(set, base) &&
                                    base.first->line == use->whole.last->line &&
                                    base.last->end - base.first->start <= LONGEST_FACTOR;
}

bool form_needs_floats(const MathUse *use, UseForm form) {
    return use->is_overloaded || form == AS_PRODUCT;
}

bool use_can_take(const SourceSet *set, const MathUse *use, UseForm form) {
    return use_has_form(set, use, form) &&
           (!form_needs_floats(use, form) || use->has_floats == ANSWER_YES) &&
           !(form == AS_MAGNITUDE && use_can_take(set, use, AS_PRODUCT));
}

const char *form_name(const MathUse *use, UseForm form) {
    return form == AS_PRODUCT     ? "a product"
           : form == AS_MAGNITUDE ? "powf of fabsf"
           : form == AS_DOUBLE    ? text_format("%s in double", function_for(use, form))
                                  : function_for(use, form);
}

typedef struct {
    const SourceFile *file;
    UseEdit **edits; // outer ones first
    GString *out;
} FormWriter;

static void write_edit(const FormWriter *writer, const UseEdit *edit, size_t number);

static void copy_text(const FormWriter *writer, size_t from, size_t to) {
    g_string_append_len(writer->out, writer->file->text + from, (gssize)(to - from));
}

static void write_text(const FormWriter *writer, size_t from, size_t to) {
    FOR_EACH (edit, writer->edits) {
        TokenSpan whole = edit->use->whole;
        if (edit->use->file != writer->file || whole.first->start < from || whole.last->end > to)
            continue;
        copy_text(writer, from, whole.first->start);
        write_edit(writer, edit, edit_index);
        from = whole.last->end;
    }
    copy_text(writer, from, to);
}

static void write_span(const FormWriter *writer, const char *before, TokenSpan span,
                       const char *after) {
    g_string_append(writer->out, before);
    write_text(writer, span.first->start, span.last->end);
    g_string_append(writer->out, after);
}

// In parentheses, unless it is a number, a variable, an element or a member. Capitals may be a
// macro.
static void write_factor(const FormWriter *writer, const char *before, const MathUse *use,
                         int operand) {
    TokenSpan span = use->operands[operand];
    bool is_plain = !use->names_loose_macro;
    for (const SourceToken *token = span.first; token->start < span.last->end && *token->text;
         token = token_after(token))
        is_plain &=
            token_is(token,
                     token == span.first && token->partner != span.last ? "" : "( [ . -> ::") ||
            token_is_number(token) ||
            (token_is_name(token) && !token_is_parameter(token) &&
             strpbrk(token->text, G_CSET_a_2_z));
    g_string_append(writer->out, before);
    write_span(writer, is_plain ? "" : "(", span, is_plain ? "" : ")");
}

static TokenSpan without_parentheses(TokenSpan span) {
    bool can_shed = token_is(span.first, "(") && span.first->partner == span.last &&
                    span.first->line == span.last->line;
    for (const SourceToken *token = span.first->next; can_shed && token != span.last;
         token = token_after(token))
        can_shed = !token_is(token, ", {") && !token_is_parameter(token);
    return can_shed ? (TokenSpan){span.first->next, span.last->previous} : span;
}

static void write_division(const FormWriter *writer, const MathUse *use, const char *name) {
    const char *text = writer->file->text;
    const SourceToken *sign = use->head;
    if (token_is(sign, "/="))
        write_span(writer, "", use->operands[0], " = ");
    g_string_append(writer->out, name);
    write_span(writer, "(", without_parentheses(use->operands[0]), ",");
    // Line ends and comments beside the sign stay.
    size_t left = sign->previous->end;
    bool has_left = left + strspn(text + left, " \t") < sign->start;
    bool has_right = sign->end + strspn(text + sign->end, " \t") < sign->next->start;
    copy_text(writer, left, has_left ? sign->start : left);
    copy_text(writer, sign->end, has_right ? sign->next->start : sign->end);
    write_span(writer, has_left || has_right ? "" : " ", without_parentheses(use->operands[1]),
               ")");
}

// Whether a term of a sum starts after it. A sign after a cast or another operator starts none.
static bool opens_term(const SourceToken *token) {
    static const char starts[] = "= += -= *= /= return";
    const SourceToken *before = token->previous;
    if (!token_is(token, "+ -"))
        return token_is(token, starts);
    if (token_is(before, ")") && before->partner)
        return token_is_name(before->partner->previous) &&
               !token_is(before->partner->previous, "return else");
    return token_is(before, starts) || token_is(before, "]") || token_is_name(before) ||
           token_is_number(before);
}

static void write_product(const FormWriter *writer, const MathUse *use) {
    bool is_bare = !use->head->macro && token_is(use->whole.last->next, "; + -") &&
                   opens_term(use->whole.first->previous) &&
                   !(use->head->parent && token_is(use->head->parent, "("));
    g_string_append(writer->out, is_bare ? "" : "(");
    for (int factor = 0; factor < factors_of(use); factor++)
        write_factor(writer, factor ? " * " : "", use, 0);
    g_string_append(writer->out, is_bare ? "" : ")");
}

static void write_double(const FormWriter *writer, const MathUse *use, const char *name) {
    const TokenSpan *operands = use->operands;
    g_string_append_printf(writer->out, "(float)%s", name);
    copy_text(writer, use->head->end, operands[0].first->start);
    write_factor(writer, "(double)", use, 0);
    if (operands[1].first) {
        copy_text(writer, operands[0].last->end, operands[1].first->start);
        write_factor(writer, "(double)", use, 1);
    }
    copy_text(writer, (operands[1].last ?: operands[0].last)->end, use->whole.last->end);
}

static void write_type_check(const FormWriter *writer, const MathUse *use, size_t number) {
    const FormWriter plain = {writer->file, .out = writer->out};
    g_string_append_printf(writer->out, "((void)sizeof(mathaudit_types<%zu, %d>", number,
                           text_equal(use->operation, "div"));
    write_span(&plain, "(", use->whole, ", ");
    write_span(&plain, "", use->operands[0], ", ");
    write_span(&plain, "", use->operands[use->operands[1].first != NULL], ")), ");
    write_text(writer, use->whole.first->start, use->head->start);
    write_text(writer, use->head->start, use->head->end);
    write_text(writer, use->head->end, use->whole.last->end);
    g_string_append_c(writer->out, ')');
}

static void write_edit(const FormWriter *writer, const UseEdit *edit, size_t number) {
    const MathUse *use = edit->use;
    if (edit->form == AS_TYPE_CHECK) {
        write_type_check(writer, use, number);
    } else if (edit->form == AS_MAGNITUDE) {
        copy_text(writer, use->whole.first->start, use->operands[0].first->start);
        write_span(writer, "fabsf(", without_parentheses(use->operands[0]), ")");
        copy_text(writer, use->operands[0].last->end, use->whole.last->end);
    } else if (edit->form == AS_PRODUCT) {
        write_product(writer, use);
    } else if (edit->form == AS_DOUBLE) {
        write_double(writer, use, function_for(use, edit->form));
    } else if (text_equal(use->operation, "div")) {
        write_division(writer, use, function_for(use, edit->form));
    } else {
        g_string_append(writer->out, function_for(use, edit->form));
        write_text(writer, use->head->end, use->whole.last->end);
    }
}

static const char *line_end_of(const SourceFile *file, int line) {
    size_t end = file->lines[line];
    end = file->text[end - 1] == '\n' ? end : file->lines[line - 1];
    return end > 1 && file->text[end - 2] == '\r' ? "\r\n" : "\n";
}

static const char *lines_rewritten(const SourceFile *file, UseEdit **edits,
                                   const LineChange *change, bool is_guarded) {
    FormWriter writer = {file, edits, g_string_new(NULL)};
    size_t from = file->lines[change->line - 1];
    size_t to = file->lines[change->line - 1 + change->count];
    const char *end = line_end_of(file, change->line);
    const char *missing = file->text[to - 1] == '\n' ? "" : end;
    if (is_guarded)
        g_string_append_printf(writer.out, "#ifdef __CUDA_ARCH__%s", end);
    write_text(&writer, from, to);
    if (is_guarded)
        g_string_append_printf(writer.out, "%s#else%s%.*s%s#endif%s", missing, end,
                               (int)(to - from), file->text + from, missing, *missing ? "" : end);
    return text_take(g_string_free(writer.out, false));
}

// A call over several lines may keep its first or last ones as they were.
static void drop_equal_lines(const SourceFile *file, LineChange *change) {
    while (change->count > 1) {
        const size_t *starts = file->lines + change->line - 1;
        size_t length = strlen(change->text);
        size_t first = starts[1] - starts[0];
        size_t last = starts[change->count] - starts[change->count - 1];
        if (length > first && !memcmp(change->text, file->text + starts[0], first)) {
            change->text += first;
            change->line++;
        } else if (length > last && change->text[length - last - 1] == '\n' &&
                   !memcmp(change->text + length - last, file->text + starts[change->count - 1],
                           last)) {
            change->text = text_format("%.*s", (int)(length - last), change->text);
        } else {
            return;
        }
        change->count--;
    }
}

// A header may reach a host compiler too.
static LineChange *include_for(const SourceFile *file, bool adds_header) {
    const char *end = line_end_of(file, file->include_line);
    const char *line = text_format(
        "#include %s%s", adds_header ? "\"" HEADER_COPY "\"" : "<mathaudit/safe.cuh>", end);
    return RECORD(LineChange, file->include_line, 0,
                  g_str_has_suffix(file->path, ".cu")
                      ? line
                      : text_format("#ifdef __CUDACC__%s%s#endif%s", end, line, end));
}

static void add_header_copy(FileChange ***changes, const SourceFile *beside) {
    const char *path = text_format("%s/" HEADER_COPY, text_take(g_path_get_dirname(beside->path)));
    if (FIND(change, *changes, text_equal(change->file->path, path)) ||
        g_file_test(path, G_FILE_TEST_EXISTS))
        return;
    SourceFile *file = RECORD(SourceFile, path, .text = "");
    APPEND(file->lines, 0);
    FileChange *change = APPEND(*changes, RECORD(FileChange, .file = file));
    for (int h = 0; h < PUBLIC_HEADER_COUNT; h++)
        if (g_str_has_suffix(public_headers[h].name, "/safe.cuh"))
            APPEND(change->changes, RECORD(LineChange, 1, 0, public_headers[h].text->data));
}

static int by_place(const void *left, const void *right) {
    const MathUse *a = ((const UseEdit *)left)->use;
    const MathUse *b = ((const UseEdit *)right)->use;
    if (a->file != b->file)
        return strcmp(a->file->path, b->file->path);
    if (a->whole.first != b->whole.first)
        return a->whole.first->start < b->whole.first->start ? -1 : 1;
    return (a->whole.last->end < b->whole.last->end) - (a->whole.last->end > b->whole.last->end);
}

static int by_line(const void *a, const void *b) {
    return ((const LineChange *)a)->line - ((const LineChange *)b)->line;
}

FileChange **changes_of_edits(UseEdit **edits, bool adds_header) {
    FileChange **changes = NULL;
    list_sort(edits, by_place);
    for (UseEdit **edit = edits; edit && *edit;) {
        const SourceFile *file = (*edit)->use->file;
        FileChange *change = APPEND(changes, RECORD(FileChange, .file = file));
        bool is_safe = FIND(other, edits, other->use->file == file && other->form == AS_SAFE);
        if (is_safe && !strstr(file->text, adds_header ? HEADER_COPY : "mathaudit/safe.cuh"))
            APPEND(change->changes, include_for(file, adds_header));
        if (is_safe && adds_header)
            add_header_copy(&changes, file);
        while (*edit && (*edit)->use->file == file) {
            LineChange *lines = APPEND(
                change->changes, RECORD(LineChange, (*edit)->use->whole.first->line, .count = 1));
            bool is_guarded = false;
            for (; *edit && (*edit)->use->file == file &&
                   (*edit)->use->whole.first->line < lines->line + lines->count;
                 edit++) {
                lines->count = MAX(lines->count, (*edit)->use->whole.last->line - lines->line + 1);
                is_guarded |= needs_guard((*edit)->use, (*edit)->form);
            }
            lines->text = lines_rewritten(file, edits, lines, is_guarded);
            drop_equal_lines(file, lines);
        }
        list_sort(change->changes, by_line);
    }
    return changes;
}

const char *span_rewritten(UseEdit **edits, TokenSpan span) {
    FormWriter writer = {edits[0]->use->file, edits, g_string_new(NULL)};
    list_sort(edits, by_place);
    write_span(&writer, "", span, "");
    return text_valid(text_take(g_string_free(writer.out, false)));
}

static int lines_of(const LineChange *change) {
    int count = 0;
    for (const char *c = change->text; *c; c++)
        count += *c == '\n' || !c[1];
    return count;
}

int unchanged_line(const FileChange *file, int line) {
    FOR_EACH (change, file->changes) {
        int added = lines_of(change);
        if (line < change->line)
            break;
        if (line < change->line + added)
            return 0;
        line += change->count - added;
    }
    return line;
}

int replaced_lines(FileChange **changes) {
    int count = 0;
    FOR_EACH (file, changes)
        FOR_EACH (change, file->changes)
            count += change->count;
    return count;
}

int changed_lines(FileChange **changes) {
    int count = 0;
    FOR_EACH (file, changes)
        FOR_EACH (change, file->changes)
            count += lines_of(change);
    return count;
}
