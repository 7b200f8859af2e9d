// The table-driven JSON writer and reader, against JSON that is written out here.
#include "support/test.h"

#include "core/fields.h"

#include <math.h>

typedef struct {
    const char *name;
    double weight;
} Pair;
DESCRIBE(Pair, FIELD(name, REQUIRED), FIELD(weight, 0))

typedef enum { SHADE_NONE, SHADE_DARK, SHADE_LIGHT } Shade;
static const char *const shades[] = {"", "dark", "light", NULL};

typedef struct {
    uint64_t count;
    OptionalCount maybe;
    Answer answer;
    Shade shade;
    Shade *all_shades;
    const char **values;
    Pair **pairs;
    Pair **map;
    Pair own;
} Sample;
DESCRIBE(Sample, FIELD(count, REQUIRED), FIELD(maybe, PRESENT), FIELD(answer, OMITTED),
         NAMED(shade, Shade, shades, 0), NAMED(all_shades, Shade, shades, OMITTED),
         FIELD(values, AUDITED), NESTED(pairs, Pair, NULLABLE), NESTED(map, Pair, MAPPED | OMITTED),
         NESTED(own, Pair, INLINED))

static char *json_of(const char *quoted) {
    return g_strdelimit(g_strdup(quoted), "'", '"');
}

static void assert_both_ways(const Sample *sample, const char *quoted) {
    g_autofree char *wanted = json_of(quoted);
    g_autofree char *line = fields_to_line(SCHEMA_OF(Sample)(), sample);
    assert_string_equal(line, wanted);
    Sample read = {0};
    assert_true(fields_from_line(SCHEMA_OF(Sample)(), wanted, &read, NULL));
    assert_true(fields_equal(SCHEMA_OF(Sample)(), sample, &read));
}

static void what_is_unset_stays_unset(void **state G_GNUC_UNUSED) {
    assert_both_ways(
        &(Sample){.own = {"a", NAN}},
        "{'count':0,'maybe':null,'shade':null,'values':[],'pairs':null,'name':'a','weight':null}");
}

static void every_form_is_written_and_read(void **state G_GNUC_UNUSED) {
    Sample sample = {7, KNOWN_COUNT(0), ANSWER_NO, SHADE_LIGHT, .own = {"a", 1.0 / 3}};
    APPEND(sample.all_shades, SHADE_DARK);
    APPEND(sample.all_shades, SHADE_LIGHT);
    APPEND(sample.values, "-0x1p-2");
    APPEND(sample.map, APPEND(sample.pairs, RECORD(Pair, "b", 2.5)));
    assert_both_ways(&sample, "{'count':7,'maybe':0,'answer':false,'shade':'light',"
                              "'all_shades':['dark','light'],'values':['-0x1p-2'],"
                              "'pairs':[{'name':'b','weight':2.5}],'map':{'b':2.5},"
                              "'name':'a','weight':0.333333333333333}");
}

static void faults_are_named(void **state G_GNUC_UNUSED) {
    static const char *const cases[][2] = {
        {"{'maybe':1}", "count is missing"},
        {"{'count':1}", "maybe is missing"},
        {"{'count':-1}", "count is not a count"},
        {"{'count':1,'maybe':1,'shade':'red'}", "shade is not a shade: it is none of dark, light"},
        {"{'count':1,'maybe':1,'values':['1','x']}", "values[1] is not a value"},
        {"{'count':1,'maybe':1,'pairs':[{'name':'a'},{}]}", "pairs[1].name is missing"},
        {"{'count':1,'maybe':1,'map':{'a':'b'}}", "map.a is not a figure"}};
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        GError *error = NULL;
        g_autofree char *line = json_of(cases[c][0]);
        fields_from_line(SCHEMA_OF(Sample)(), line, &(Sample){0}, &error);
        assert_error(&error, STATUS_BAD_INPUT, cases[c][1]);
    }
}

typedef struct {
    const char *note;
    const char **ends;
    uint64_t *chart;
    const char *const *absent;
} Older;
DESCRIBE(Older, FIELD(note, 0), FIELD(ends, PAIRED | OMITTED), FIELD(chart, LENIENT | NULLABLE),
         ABSENT_KEYS)

static void rewriting_adds_no_key_and_drops_a_broken_chart(void **state G_GNUC_UNUSED) {
    static const char *const cases[][2] = {
        {"{}", "{}"}, {"{'note':null}", "{'note':null}"}, {"{'chart':[1,'x']}", "{'chart':null}"}};
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        Older older = {0};
        assert_true(
            fields_from_line(SCHEMA_OF(Older)(), text_take(json_of(cases[c][0])), &older, NULL));
        assert_string_equal(text_take(fields_to_line(SCHEMA_OF(Older)(), &older)),
                            text_take(json_of(cases[c][1])));
    }
    GError *error = NULL;
    fields_from_line(SCHEMA_OF(Older)(), "{\"ends\":[\"1\"]}", &(Older){0}, &error);
    assert_error(&error, STATUS_BAD_INPUT, "ends is not a pair");
}

static int by_weight(const void *a, const void *b) {
    return (int)(((const Pair *)a)->weight - ((const Pair *)b)->weight);
}

static void lists_grow_and_sort_stably(void **state G_GNUC_UNUSED) {
    Pair **pairs = NULL;
    for (int i = 0; i < 100; i++)
        APPEND(pairs, RECORD(Pair, text_format("%d", i), i % 2));
    list_sort(pairs, by_weight);
    assert_int_equal(list_length(pairs), 100);
    assert_string_equal(pairs[49]->name, "98");
    assert_string_equal(FIND(pair, pairs, pair->weight > 0)->name, "1");
    assert_null(FIND(pair, pairs, pair->weight > 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_unset_stays_unset),
        cmocka_unit_test(every_form_is_written_and_read),
        cmocka_unit_test(faults_are_named),
        cmocka_unit_test(rewriting_adds_no_key_and_drops_a_broken_chart),
        cmocka_unit_test(lists_grow_and_sort_stably),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
