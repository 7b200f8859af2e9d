#include "report/phrases.h"

#include "result/compare.h"

NumberText value_in_decimal(const json_t *holder, const json_t *value) {
    Type type = signature_at(holder).result;
    return json_is_string(value) ? number_decimal(type, number_of_value(type, value))
                                 : (NumberText){"unsettled"};
}

bool gives_integer(const json_t *holder) {
    return !type_is_float(signature_at(holder).result);
}

static bool is_function_name(const char *name) {
    return name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.:")] == '\0';
}

char *call_in_words(const json_t *holder, const json_t *point) {
    Signature signature = signature_at(holder);
    Input input = point_of_value(&signature, point);
    if (is_function_name(text_at(holder, "subject"))) {
        g_autofree char *arguments = point_text(&signature, &input, ", ");
        return g_strdup_printf("%s(%s)", text_at(holder, "subject"), arguments);
    }
    GString *text = g_string_new(NULL);
    for (int a = 0; a < signature.arity; a++)
        g_string_append_printf(
            text, "%s%s = %s", a ? ", " : "",
            text_at(json_array_get(member_at(holder, "arguments"), (size_t)a), "name"),
            number_decimal(signature.arguments[a], input.bits[a]).text);
    return g_string_free(text, FALSE);
}

char *witness_in_words(const json_t *result, const json_t *witness) {
    g_autofree char *call = call_in_words(result, member_at(witness, "at"));
    if (member_at(witness, "detail"))
        return g_strdup_printf("%s does not return: %s", call, text_at(witness, "detail"));
    NumberText got = value_in_decimal(result, member_at(witness, "got"));
    NumberText want = value_in_decimal(result, member_at(witness, "want"));
    // Of two builds' numbers, either may be the right one.
    if (is_judged_by_build(result) && isfinite(g_ascii_strtod(got.text, NULL)))
        return g_strdup_printf("%s gives %s, where %s gives %s", call, got.text,
                               text_at(result, "reference"), want.text);
    if (g_str_equal(got.text, want.text))
        return g_strdup_printf("%s gives %s, correctly rounded", call, got.text);
    return g_strdup_printf("%s gives %s, not %s", call, got.text, want.text);
}

char *kinds_in_words(const json_t *result, const char *key) {
    GString *kinds = g_string_new(NULL);
    JSON_FOR_EACH (finding, result, key)
        g_string_append_printf(kinds, "%s%s", finding_index ? ", " : "", text_at(finding, "kind"));
    return g_string_free(kinds, FALSE);
}

NumberText error_in_words(double error) {
    return isnan(error) ? (NumberText){"-"}
                        : number_rounded(error, error > 0 && error < 0.1 ? 3 : 4);
}

NumberText maximum_in_words(const json_t *result, const char *metric_key) {
    return error_in_words(figure_at(member_at(result, metric_key), "error"));
}

NumberText wrong_in_words(uint64_t count) {
    NumberText words;
    g_snprintf(words.text, sizeof words.text, "%.26s wrong", number_grouped(count).text);
    return words;
}

NumberText fair_maximum_in_words(const json_t *document, const json_t *result,
                                 const char *metric_key) {
    bool is_all_wrong = !member_at(result, metric_key) && wrong_results(result) > 0;
    return is_all_wrong || maximum_flatters(document, result, metric_key)
               ? wrong_in_words(wrong_results(result))
               : maximum_in_words(result, metric_key);
}

NumberText rate_in_words(double per_second) {
    NumberText words = {"-"};
    int thousands = per_second >= 999.5e9 ? 4 : per_second >= 999.5e6 ? 3 : 2;
    if (!isnan(per_second))
        g_snprintf(words.text, sizeof words.text, "%.3g %c/s", per_second / pow(1000, thousands),
                   "MGT"[thousands - 2]);
    return words;
}

NumberText speedup_in_words(const json_t *result, const char *mode) {
    const json_t *speedup = member_at(member_at(member_at(result, "throughput"), "speedup"), mode);
    if (flag_at(speedup, "within_noise"))
        return (NumberText){"within noise"};
    NumberText words = {""};
    if (member_at(speedup, "ratio"))
        g_snprintf(words.text, sizeof words.text, "%.2fx", figure_at(speedup, "ratio"));
    return words;
}

bool range_is_span(const char *range) {
    return strchr(range, ':') || g_str_equal(range, "all");
}

char *ranges_in_words(const json_t *result) {
    GString *text = g_string_new(NULL);
    JSON_FOR_EACH (argument, result, "arguments") {
        const char *range = text_at(argument, "range");
        g_string_append_printf(text, "%s%s %s %s%s", argument_index ? ", " : "",
                               text_at(argument, "name"), range_is_span(range) ? "in" : "=", range,
                               flag_at(argument, "default") ? " (default)" : "");
    }
    return g_string_free(text, FALSE);
}

NumberText domain_size_in_words(const json_t *result) {
    double size = g_ascii_strtod(text_at(result, "domain_size"), NULL);
    return size >= 0 && size < 1e13 ? number_grouped((uint64_t)size) : number_rounded(size, 2);
}

char *coverage_in_words(const json_t *result) {
    NumberText inputs = number_grouped(count_at(result, "inputs"));
    if (member_at(result, "inputs_file"))
        return g_strdup_printf(
            "%s%s row%s of %s%s, and no other input", flag_at(result, "exhaustive") ? "all " : "",
            inputs.text, count_at(result, "inputs") == 1 ? "" : "s",
            flag_at(result, "exhaustive") ? "" : "a shard of ", text_at(result, "inputs_file"));
    if (flag_at(result, "exhaustive"))
        return count_at(result, "inputs") == 1 ? g_strdup("the one input")
                                               : g_strdup_printf("all %s inputs", inputs.text);
    NumberText whole = domain_size_in_words(result);
    const json_t *sample = member_at(result, "sample");
    if (!sample)
        return g_strdup_printf("%s of %s inputs", inputs.text, whole.text);
    if (member_at(result, "search"))
        return g_strdup_printf(
            "%s of %s inputs: a sample (seed %s), then %s in a search for the worst", inputs.text,
            whole.text, text_at(sample, "seed"),
            number_grouped(count_at(member_at(result, "search"), "inputs")).text);
    return g_strdup_printf("%s of %s inputs, sampled (seed %s): special values%s", inputs.text,
                           whole.text, text_at(sample, "seed"),
                           flag_at(sample, "may_repeat")
                               ? " and integers crossed, then random draws"
                               : ", then spread by bits and by value");
}

bool has_measured_bound(const json_t *result) {
    return text_is(member_at(result, "documented"), "source", "measured");
}

const char *bound_title(const json_t *result) {
    return has_measured_bound(result) ? "mathaudit's measured bound" : "NVIDIA's bound";
}

const char *documented_in_words(const json_t *result) {
    const json_t *documented = member_at(result, "documented");
    if (!documented)
        return "none";
    if (!flag_at(documented, "applies"))
        return "none in this range";
    if (!member_at(documented, "kept"))
        return "unsettled";
    return flag_at(documented, "kept") ? "kept" : "BROKEN";
}

void add_reference(Page *page, const json_t *holder) {
    const char *reference = text_at(holder, "reference");
    if (g_str_equal(reference, "user"))
        page_add(page, BLOCK_LINE, TONE_PLAIN, "Judged against your own reference in double");
    else if (*reference && !g_str_equal(reference, "exact"))
        page_add(page, BLOCK_LINE, TONE_WARNING,
                 "Judged against the %s build, not the exact value: what is wrong in that build "
                 "too goes unseen. Where builds differ, --reference tells which is right",
                 reference);
}

void add_environment(Page *page, const json_t *document) {
    const json_t *environment = member_at(document, "environment");
    const char *arch = text_at(environment, "arch");
    const char *target = text_at(environment, "target");
    bool retargeted = *target && !g_str_equal(arch, target);
    page_add(page, BLOCK_LINE, TONE_FAINT, "Back end %s: %s (%s%s%s), CUDA %s",
             text_at(environment, "backend"), text_at(environment, "device"), arch,
             retargeted ? ", code for " : "", retargeted ? target : "",
             text_at(environment, "cuda"));
    JSON_FOR_EACH (note, environment, "notes")
        if (json_is_string(note))
            page_add(page, BLOCK_LINE, TONE_WARNING, "Note: %s", json_string_value(note));
}
