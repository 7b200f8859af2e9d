#include "scan/rules.h"
#include "cli/command.h"

static json_t *run(const Options *options, Status *status G_GNUC_UNUSED, GError **error) {
    g_autoptr(json_t) document = document_new("rules");
    json_t *all = put_array(document, "rules");
    for (const ScanRule *rule = scan_rules; rule < scan_rules + RULE_COUNT; rule++)
        json_array_append_new(all,
                              json_pack("{s:s, s:s, s:s}", "name", rule->name, "severity",
                                        severity_name(rule->severity), "summary", rule->summary));
    json_t *pages = options->operands->len ? put_array(document, "pages") : NULL;
    for (guint i = 0; i < options->operands->len; i++) {
        const ScanRule *rule = rule_find(options->operands->pdata[i], error);
        if (!rule)
            return NULL;
        json_array_append_new(pages, text_value(rule->page->data));
    }
    return g_steal_pointer(&document);
}

const Command rules_command = {
    .name = "rules",
    .usage = "rules [NAME...] [OPTIONS]",
    .summary = "Lists the rules of scan, or shows their pages of help.",
    .examples = "  mathaudit rules\n"
                "  mathaudit rules pow-negative-base\n",
    .takes_operands = true,
    .run_json = run,
};
