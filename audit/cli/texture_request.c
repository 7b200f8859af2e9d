// Reads options into a texture's request.
#include "cli/request.h"

#include "core/sampling.h"
#include "texture/texels.h"

enum { DEFAULT_SIDE = 256 };

#define MAX_TEXTURE_SAMPLES (UINT64_C(1) << 32)

bool describes_texture(const Options *options) {
    static const char *const names[] = {"texel",  "size",   "memory",  "pitch",
                                        "read",   "filter", "address", "normalized-coords",
                                        "border", "texels", "at"};
    for (size_t n = 0; n < G_N_ELEMENTS(names); n++)
        if (options_has(options, names[n]))
            return true;
    return false;
}

// Leaves `choice` alone if the option was not given.
static bool read_choice(const Options *options, const char *name, const char *const *choices,
                        int *choice, GError **error) {
    const char *text = options_text(options, name);
    for (int c = 0; text && choices[c]; c++)
        if (g_ascii_strcasecmp(text, choices[c]) == 0) {
            *choice = c;
            return true;
        }
    g_autofree char *list = g_strjoinv(", ", (char **)choices);
    return !text || fail_input(error, "--%s: '%s' is not one of %s", name, text, list);
}

static bool read_modes(const Options *options, Descriptor *descriptor, GError **error) {
    uint64_t pitch = 0;
    int pitched = options_has(options, "pitch");
    int normalized = 0;
    int linear = 0;
    int address = cudaAddressModeClamp;
    if (!options_count(options, "pitch", 1, UINT32_MAX, &pitch, error) ||
        !read_choice(options, "memory", MEMORY_NAMES, &pitched, error) ||
        !read_choice(options, "read", READ_NAMES, &normalized, error) ||
        !read_choice(options, "filter", FILTER_NAMES, &linear, error) ||
        !read_choice(options, "address", ADDRESS_NAMES, &address, error))
        return false;
    *descriptor = (Descriptor){.pitched = pitched,
                               .pitch = pitch,
                               .normalized_read = normalized,
                               .linear = linear,
                               .normalized_coords = options_has(options, "normalized-coords"),
                               .address = (AddressMode)address};
    return pitched || !pitch ||
           fail_input(error, "an array has no pitch: leave out --pitch, or use --memory pitch");
}

static bool read_texels(const Options *options, TextureRequest *request, GError **error) {
    Descriptor *descriptor = &request->texture.descriptor;
    const char *texel = options_text(options, "texel");
    const char *size = options_text(options, "size");
    if (texel && !texel_format_parse(texel, &descriptor->texel, error))
        return fail_within(error, "--texel: ");
    if (size && !descriptor_parse_size(size, descriptor, error))
        return fail_within(error, "--size: ");
    request->source = options_text(options, "texels");
    if (request->source) {
        request->values = texels_read(request->source, descriptor, error);
        request->texture.values = request->values ? (const uint32_t *)request->values->data : NULL;
        return request->values || fail_within(error, "--texels: ");
    }
    if (!texel)
        descriptor->texel = (TexelFormat){TYPE_F32, 1};
    if (!size)
        descriptor->width = descriptor->height = DEFAULT_SIDE;
    return true;
}

static bool read_border(const char *text, Descriptor *descriptor, GError **error) {
    g_autoptr(GArray) values = values_parse(text, descriptor_result_type(descriptor), error);
    if (!values)
        return fail_within(error, "--border: ");
    guint channels = (guint)descriptor->texel.channels;
    if (values->len != 1 && values->len != channels)
        return fail_input(error, "--border has %u values: give one, or one for each channel of %s",
                          values->len, texel_format_text(descriptor->texel).text);
    for (guint c = 0; c < channels; c++)
        descriptor->border[c] = g_array_index(values, uint32_t, c % values->len);
    return true;
}

static bool append_points(const char *text, const Descriptor *descriptor, GArray *points,
                          GError **error) {
    g_autoptr(GArray) values = values_parse(text, TYPE_F32, error);
    if (!values)
        return fail_within(error, "--at: ");
    guint dimensions = (guint)descriptor_dimensions(descriptor);
    if (values->len % dimensions != 0)
        return fail_input(error,
                          "--at %s: a texture of size %s takes coordinates in pairs, U,V; "
                          "for one dimension give --size W",
                          text, descriptor_size_text(descriptor).text);
    for (guint i = 0; i < values->len; i += dimensions) {
        Coordinate at = {0, 0};
        memcpy(&at, &g_array_index(values, uint32_t, i), dimensions * sizeof(float));
        g_array_append_val(points, at);
    }
    return true;
}

static bool read_points(const Options *options, TextureRequest *request, GError **error) {
    if (options_has(options, "samples"))
        return fail_input(error,
                          "--at fetches given coordinates and --samples draws them: use one");
    request->points = g_array_new(FALSE, FALSE, sizeof(Coordinate));
    for (const char *const *text = options_texts(options, "at"); *text; text++)
        if (!append_points(*text, &request->texture.descriptor, request->points, error))
            return false;
    return true;
}

// The two ways stand for the variants of an audit.
static bool read_gate(const Options *options, TextureRequest *request, GError **error) {
    const char **gated = options_list(options, "gate");
    FOR_EACH (name, gated)
        if (!g_str_equal(name, way_name(WAY_PRECISE)) && !g_str_equal(name, way_name(WAY_FAST)))
            return fail_input(error, "--gate '%s': a texture has only precise and fast", name);
    g_autoptr(Request) audit = request_new();
    for (int way = 0; way < WAY_COUNT; way++)
        APPEND(audit->variants, variant_named(way_name((Way)way), NULL));
    if (!read_limits(options, audit, error) || !check_limits(options, audit, error))
        return false;
    request->limits = audit->limits;
    request->gate = audit->gate;
    return true;
}

bool read_texture_request(const Options *options, TextureRequest *request, GError **error) {
    *request = (TextureRequest){
        .texture.seed = DEFAULT_SEED,
        .samples = DEFAULT_TEXTURE_SAMPLES,
        .timed = !options_has(options, "no-bench") &&
                 (!options_has(options, "at") || options_has(options, "min-speedup"))};
    Descriptor *descriptor = &request->texture.descriptor;
    const char *border = options_text(options, "border");
    return options_count(options, "seed", 0, UINT64_MAX, &request->texture.seed, error) &&
           options_count(options, "samples", 1, MAX_TEXTURE_SAMPLES, &request->samples, error) &&
           read_gate(options, request, error) && read_modes(options, descriptor, error) &&
           read_texels(options, request, error) &&
           (!border || read_border(border, descriptor, error)) &&
           (!options_has(options, "at") || read_points(options, request, error));
}
