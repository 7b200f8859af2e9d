// Chooses what each subject is judged against: its exact value, or else some other build.
#include "plan/plan.h"

Build oracle_build(const Plan *plan, const Subject *subject, Compiler compiler) {
    const Request *request = plan->request;
    subject = subject->unedited ?: subject;
    if (request->digest_only || (!request->against && subject->reference))
        return (Build){0};
    if (request->against)
        return (Build){.subject = subject,
                       .variant = subject_variant(subject, request->against),
                       .compiler = compiler};
    if (subject->earlier)
        return (Build){.subject = subject->earlier, .variant = plan->precise, .compiler = compiler};
    if (subject->in_double)
        return (Build){
            .subject = subject->in_double, .variant = plan->precise, .compiler = compiler};
    return (Build){.subject = subject, .variant = plan->unfused, .compiler = compiler};
}

Oracle plan_oracle(const Plan *plan, const Runner *runner) {
    size_t group = (size_t)(runner - plan->runners) / list_length(plan->request->variants);
    const Runner *oracle = &plan->oracles[group];
    if (oracle->build)
        return (Oracle){.build = oracle};
    return (Oracle){.exact = plan->request->digest_only ? NULL : runner->build->subject->reference};
}

const char *oracle_name(const Oracle *oracle, const Subject *subject) {
    if (!oracle->build)
        return oracle->exact ? "exact" : NULL;
    const Build *build = oracle->build->build;
    return build->subject == subject->in_double ? "user" : build->variant->name;
}
