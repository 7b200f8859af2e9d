// `mathaudit rules`: lists the rules of scan, or shows their pages.
#include "scan/rules.h"
#include "cli/command.h"

static Document *run(const Options *options, Status *status G_GNUC_UNUSED, GError **error) {
    RuleList *list = RECORD(RuleList, .pages = NULL);
    for (const ScanRule *rule = scan_rules; rule < scan_rules + RULE_COUNT; rule++)
        APPEND(list->rules, RECORD(RuleSummary, rule->name, rule->severity, rule->summary));
    FOR_EACH (name, options->operands) {
        const ScanRule *rule = rule_find(name, error);
        if (!rule)
            return NULL;
        APPEND(list->pages, rule->page->data);
    }
    return RECORD(Document, DOCUMENT_RULES, .rules = list);
}

const Command rules_command = {
    .name = "rules",
    .usage = "rules [NAME...] [OPTIONS]",
    .summary = "Lists the rules of scan, or shows their pages of help.",
    .examples = "  mathaudit rules\n"
                "  mathaudit rules pow-negative-base\n",
    .takes_operands = true,
    .run = run,
};
