// The page and the CSV of `eval`: what each build gives at the inputs that the user names.
#include "core/number.h"
#include "report/phrases.h"
#include "report/report.h"

static void add_point(Page *page, const Eval *eval, const EvalPoint *point) {
    Result called = {.subject = eval->subject, .arguments = eval->arguments};
    page_add(page, BLOCK_HEADING, TONE_PLAIN, "%s", call_in_words(&called, point->at));
    Table table = TABLE("llll", "build", "value", "in hexadecimal", "error");
    const char *title = eval->earlier                         ? "earlier"
                        : reference_is_build(eval->reference) ? "compared with"
                                                              : "should be";
    if (FIND(own, point->wants, !text_equal(own->text, point->want))) {
        FOR_EACH (want, point->wants)
            TABLE_ADD(&table, text_format("%s: %s", want->name, title),
                      value_in_decimal(eval->type, want->text).text, want->text, "");
    } else {
        TABLE_ADD(&table, title, value_in_decimal(eval->type, point->want).text, point->want, "");
    }
    FOR_EACH (value, point->values) {
        double ulps = named_figure(point->ulp, value->name);
        if (!value->text)
            TABLE_ADD(&table, value->name, "does not return", "",
                      named_text(point->faults, value->name));
        else
            TABLE_ADD(&table, value->name, value_in_decimal(eval->type, value->text).text,
                      value->text,
                      isnan(ulps) ? named_text(point->findings, value->name)
                                  : text_format("%s ULP", error_in_words(ulps).text));
    }
    page_add_table(page, &table);
}

void eval_page(Page *page, const Document *document) {
    const Eval *eval = document->eval;
    FOR_EACH (point, eval->points)
        add_point(page, eval, point);
    page_add(page, BLOCK_HEADING, TONE_FAINT, "%s (%s), compiled by %s", eval->subject,
             type_name(eval->type), eval->compiler);
    add_environment(page, eval->environment);
    add_result_reference(
        page,
        &(Result){.reference = eval->reference, .truth = eval->truth, .earlier = eval->earlier});
    FOR_EACH (caveat, eval->caveats)
        page_add(page, BLOCK_LINE, TONE_WARNING, "%s: a GPU's bits may differ: %s", caveat->name,
                 caveat->text);
}

void eval_csv(Page *page, const Document *document) {
    const Eval *eval = document->eval;
    NamedText **variants = list_length(eval->points) ? eval->points[0]->values : NULL;
    size_t arity = list_length(eval->arguments);
    NamedText **wants = variants ? eval->points[0]->wants : NULL;
    size_t width = arity + 1 + list_length(variants) + list_length(wants);
    Table table = table_new(text_take(g_strnfill(width, 'l')));
    FOR_EACH (argument, eval->arguments)
        TABLE_ADD(&table, argument->name);
    TABLE_ADD(&table, "want");
    FOR_EACH (variant, variants)
        TABLE_ADD(&table, variant->name);
    FOR_EACH (want, wants)
        TABLE_ADD(&table, text_format("%s: want", want->name));
    FOR_EACH (point, eval->points) {
        for (size_t a = 0; a < arity; a++)
            TABLE_ADD(&table, ITEM_AT(point->at, a));
        TABLE_ADD(&table, point->want);
        FOR_EACH (variant, variants)
            TABLE_ADD(&table, named_text(point->values, variant->name));
        FOR_EACH (want, wants)
            TABLE_ADD(&table, named_text(point->wants, want->name));
    }
    page_add_table(page, &table);
}
