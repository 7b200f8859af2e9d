// Asks the compiler which calls and divisions work on floats: text cannot tell `i / n` from
// `x / y`, and a template or a macro may be both. Each gets a question that always fails to
// compile, with the answer in the message.
#include "rewrite/patch.h"

#include "compile/nvcc.h"

#include <stdlib.h>

static const char question[] =
    "#include <type_traits>\n"
    "template <int mathaudit_use, int mathaudit_fits> struct mathaudit_answer {\n"
    "    static_assert(mathaudit_use < 0, \"\");\n"
    "};\n"
    "template <class T> using mathaudit_number =\n"
    "    typename std::conditional<std::is_arithmetic<T>::value, T, double>::type;\n"
    "template <int use, int divides, class R, class A, class B> __host__ __device__\n"
    "mathaudit_answer<use, std::is_same<R, float>::value && (divides\n"
    "    ? std::is_same<decltype(mathaudit_number<A>() + mathaudit_number<B>()), float>::value\n"
    "    : std::is_same<A, float>::value)> mathaudit_types(R, A, B);\n";

bool ask_types(MathUse **uses, const char *file, const char **files, const char *const *options,
               GError **error) {
    UseEdit **edits = NULL;
    FOR_EACH (use, uses)
        if (!use->obstacle && FIND(path, files, text_equal(path, use->file->path)))
            APPEND(edits, RECORD(UseEdit, use, AS_TYPE_CHECK));
    char *root = edits ? scratch_open(error) : NULL;
    if (!root)
        return !edits;
    const char *header = text_format("%s/question.h", root);
    const UnitCopy *copy =
        unit_copy(file, files, options, changes_of_edits(edits, false), root, error);
    bool is_asked = copy && g_file_set_contents(header, question, -1, error);
    g_autoptr(GError) answers = NULL;
    if (is_asked) {
        const char **words = list_of_texts((const char *[]){text_format("-include=%s", header),
                                                            "-Xcudafe=--error_limit=100000", NULL});
        FOR_EACH (option, copy->options)
            APPEND(words, option);
        Compiled compiled = {0};
        if (nvcc_compile_unit(copy->file, words, &compiled, &answers))
            compiled_clear(&compiled);
    }
    scratch_close(root);
    g_autoptr(GRegex) answer =
        g_regex_new("mathaudit_use=(\\d+),\\s+mathaudit_fits=(\\d)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(answer, answers ? answers->message : "", 0, &match);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        const UseEdit *edit = ITEM_AT(edits, strtoul(parts[1], NULL, 10));
        if (edit && edit->use->has_floats != ANSWER_NO)
            edit->use->has_floats = ANSWER(*parts[2] == '1');
    }
    return is_asked;
}
