#include "result/document.h"

const char *const document_kind_names[] = {"audit", "eval",  "check",   "diff", "explain",
                                           "scan",  "rules", "texture", "list", "doctor",
                                           "run",   "tune",  NULL};
const char *const change_names[] = {"new",     "more",     "moved",  "fewer",  "gone", "larger",
                                    "smaller", "too_slow", "slower", "faster", "bits", NULL};
const char *const compared_names[] = {"same",    "changed",      "regressed", "added",
                                      "missing", "incomparable", NULL};
const char *const trial_names[] = {"undecided", "fails", "passes", "undecided", NULL};

const char *named_text(NamedText **entries, const char *name) {
    const NamedText *found = FIND(entry, entries, text_equal(entry->name, name));
    return found ? found->text : NULL;
}

double named_figure(NamedFigure **entries, const char *name) {
    const NamedFigure *found = FIND(entry, entries, text_equal(entry->name, name));
    return found ? found->figure : NAN;
}

Result **document_results(const Document *document) {
    return document && document->audit ? document->audit->results : NULL;
}

CheckedGate *check_find_gate(const CheckRun *run, const char *name) {
    return FIND(gate, run->gates, text_equal(gate->name, name));
}
