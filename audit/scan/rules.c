#include "scan/rules.h"

#include <string.h>

bool severity_parse(const char *name, Severity *severity, GError **error) {
    for (*severity = 0; *severity < SEVERITY_COUNT; ++*severity) {
        if (g_ascii_strcasecmp(name, severity_names[*severity]) == 0)
            return true;
    }
    return fail_input(error, "'%s' is not a severity: use error, warning or note", name);
}

extern const Embedded page_pow_negative_base, page_trig_range, page_log_near_one, page_exp_range,
    page_tanh_precision, page_approx_div, page_approx_sqrt, page_hand_intrinsic;

const ScanRule scan_rules[RULE_COUNT] = {
    [FAMILY_POW] = {"pow-negative-base", SEVERITY_ERROR,
                    "powf becomes exp2(y * log2(x)), which is NaN for a negative base",
                    "is NaN for every negative base",
                    "multiply for a small integer exponent, or else raise fabsf(x) and restore the "
                    "sign",
                    &page_pow_negative_base},
    [FAMILY_TRIG] = {"trig-range", SEVERITY_WARNING,
                     "sinf, cosf and tanf lose their range reduction",
                     "loses accuracy as the angle leaves [-pi, pi], and near its zeros",
                     "keep the angle within [-pi, pi], or call sinpif or cospif, which the flag "
                     "does not replace",
                     &page_trig_range},
    [FAMILY_LOG] = {"log-near-one", SEVERITY_WARNING,
                    "logf, log2f and log10f keep only an absolute error bound near 1",
                    "loses relative accuracy for arguments near 1",
                    "near 1, call log1pf on the distance from 1; the flag does not replace it",
                    &page_log_near_one},
    [FAMILY_EXP] = {"exp-range", SEVERITY_WARNING,
                    "expf and exp10f lose accuracy in step with their argument",
                    "has an error that grows with the size of the argument, and gives 0 for a "
                    "subnormal result",
                    "keep the argument small, as by subtracting a maximum first; for exp(x) - 1 "
                    "call expm1f",
                    &page_exp_range},
    [FAMILY_TANH] = {"tanh-precision", SEVERITY_WARNING,
                     "tanhf becomes one instruction that is documented to 11 bits",
                     "is guaranteed to only 11 bits",
                     "where float accuracy matters, build it from expm1f: see the rule's page",
                     &page_tanh_precision},
    [FAMILY_DIV] = {"approx-div", SEVERITY_NOTE,
                    "division becomes multiplication by an approximate reciprocal",
                    "is not correctly rounded, so an exact quotient can come out just short",
                    "call __fdiv_rn(x, y), or build with --prec-div=true", &page_approx_div},
    [FAMILY_SQRT] = {"approx-sqrt", SEVERITY_NOTE, "sqrtf becomes approximate",
                     "is not correctly rounded",
                     "call __fsqrt_rn(x), or build with --prec-sqrt=true", &page_approx_sqrt},
    [RULE_HAND] = {"hand-intrinsic", SEVERITY_NOTE,
                   "the code is approximate with or without the flag", NULL,
                   "if that accuracy is not enough, call the standard function in a unit built "
                   "without the flag",
                   &page_hand_intrinsic},
};

const ScanRule *rule_find(const char *name, GError **error) {
    g_autoptr(GString) known = g_string_new(NULL);
    for (const ScanRule *rule = scan_rules; rule < scan_rules + RULE_COUNT; rule++) {
        if (strcmp(rule->name, name) == 0)
            return rule;
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", rule->name);
    }
    return null_input(error, "there is no rule '%s': the rules are %s", name, known->str);
}
