#include "texture/request.h"

#include "core/sampling.h"
#include "core/strings.h"

#include <inttypes.h>

Probes texture_request_probes(const TextureRequest *request) {
    if (request->points)
        return (Probes){(const Coordinate *)request->points->data, request->points->len, 0};
    return (Probes){NULL, request->samples, request->texture.seed};
}

char *texture_request_command(const TextureRequest *request) {
    g_autofree char *options = descriptor_options(&request->texture.descriptor);
    if (request->source) {
        g_autofree char *source = shell_word(request->source);
        return g_strdup_printf("mathaudit texture %s --texels %s", options, source);
    }
    if (request->texture.seed != DEFAULT_SEED)
        return g_strdup_printf("mathaudit texture %s --seed %" PRIu64, options,
                               request->texture.seed);
    return g_strdup_printf("mathaudit texture %s", options);
}
