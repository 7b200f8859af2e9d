// `mathaudit texture`: audits a texture, or the GPU's texture unit.
#include "cli/command.h"
#include "cli/request.h"
#include "report/report.h"
#include "texture/run.h"

// Limits or a sample would be ignored here, and must not seem to have passed.
static bool check_conformance_options(const Options *options, GError **error) {
    for (const Option *option = option_table; option->name; option++) {
        bool is_limit = option->groups & (GROUP_LIMITS | GROUP_GATE);
        if (options_has(options, option->name) &&
            (is_limit || g_str_equal(option->name, "samples") || g_str_equal(option->name, "seed")))
            return fail_input(error,
                              "--%s needs a texture to audit: describe one, such as --texel float "
                              "--filter linear",
                              option->name);
    }
    return true;
}

static Document *run_conformance(const Options *options, GError **error) {
    g_autoptr(Backend) backend =
        check_conformance_options(options, error) ? backend_of_options(options, error) : NULL;
    if (backend && !backend->is_hardware)
        return null_measure(error,
                            "the conformance run tests a GPU and its driver, so it needs one. The "
                            "model can audit a descriptor, such as --texel half4 --filter linear");
    return backend ? texture_conformance_run(backend, error) : NULL;
}

static Document *run_audit(const Options *options, GError **error) {
    TextureRequest *request = RECORD(TextureRequest, .values = NULL);
    if (!read_texture_request(options, request, error))
        return NULL;
    g_autoptr(Backend) backend = backend_of_options(options, error);
    return backend ? texture_audit_run(request, backend, error) : NULL;
}

static Document *run(const Options *options, Status *status, GError **error) {
    if (!machine_configure(options, error))
        return NULL;
    Document *document =
        describes_texture(options) ? run_audit(options, error) : run_conformance(options, error);
    if (!document)
        return NULL;
    document->texture->message = texture_verdict_in_words(document);
    *status = status_of_verdict(document->verdict);
    return document;
}

const Command texture_command = {
    .name = "texture",
    .usage = "texture [DESCRIPTOR] [OPTIONS]",
    .summary = "Audits a texture's settings and filtering, or with none, the GPU's texture unit.",
    .examples = "  mathaudit texture --texel float4 --read normalized\n"
                "  mathaudit texture --texel float --size 2 --texels 0,1 --filter linear\n"
                "  mathaudit texture --texel uchar --size 4x2 --address border --at -100,-100\n"
                "  mathaudit texture\n",
    .groups = GROUP_TEXTURE | GROUP_MACHINE | GROUP_LIMITS,
    .is_gate = true,
    .run = run,
};
