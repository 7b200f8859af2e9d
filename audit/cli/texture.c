#include "cli/command.h"
#include "cli/machine.h"
#include "cli/texture_request.h"
#include "texture/run.h"

static json_t *run_conformance(const Options *options, Status *status, GError **error) {
    g_autoptr(Backend) backend = backend_of_options(options, error);
    if (!backend)
        return NULL;
    if (!backend->is_hardware) {
        fail_measure(error, "the conformance run tests a GPU and its driver, so it needs one. The "
                            "model can audit a descriptor, such as --texel half4 --filter linear");
        return NULL;
    }
    json_t *document = texture_conformance_run(backend, error);
    if (document && !flag_at(document, "conforms"))
        *status = STATUS_LIMIT_BROKEN;
    return document;
}

static json_t *run_audit(const Options *options, Status *status, GError **error) {
    g_auto(TextureRequest) request = {0};
    if (!read_texture_request(options, &request, error))
        return NULL;
    g_autoptr(Backend) backend = backend_of_options(options, error);
    json_t *document = backend ? texture_audit_run(&request, backend, error) : NULL;
    if (member_at(document, "error"))
        *status = STATUS_LIMIT_BROKEN;
    return document;
}

static json_t *run(const Options *options, Status *status, GError **error) {
    if (!machine_configure(options, error))
        return NULL;
    return describes_texture(options) ? run_audit(options, status, error)
                                      : run_conformance(options, status, error);
}

const Command texture_command = {
    .name = "texture",
    .usage = "texture [DESCRIPTOR] [OPTIONS]",
    .summary = "Audits a texture's settings and filtering, or with none, the GPU's texture unit.",
    .examples = "  mathaudit texture --texel float4 --read normalized\n"
                "  mathaudit texture --texel float --size 2 --texels 0,1 --filter linear\n"
                "  mathaudit texture --texel uchar --size 4x2 --address border --at -100,-100\n"
                "  mathaudit texture\n",
    .groups = GROUP_TEXTURE | GROUP_MACHINE,
    .run = run,
};
