#include "texture/check.h"

#include "core/judge.h"
#include "core/number.h"
#include "texture/exact.h"
#include "texture/validity.h"

G_GNUC_PRINTF(3, 4)
static void check_case(TextureCheck *check, bool passed, const char *format, ...) {
    check->cases++;
    if (passed || check->failures++ > 0)
        return;
    va_list arguments;
    va_start(arguments, format);
    check->first_failure = text_take(g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

// Whether CUDA answers the descriptor as descriptor_refusal() says. `bound` is set if it took it.
static bool check_bind(TextureCheck *check, TextureUnit *unit, const Texture *texture, bool *bound,
                       GError **error) {
    cudaError_t status = cudaSuccess;
    if (!unit->bind(unit, texture, &status, error))
        return false;
    cudaError_t expected = descriptor_refusal(&texture->descriptor, &unit->limits).status;
    g_autofree char *options = descriptor_options(&texture->descriptor);
    check_case(check, status == expected, "%s gives %s, not %s", options, cudaGetErrorName(status),
               cudaGetErrorName(expected));
    *bound = status == cudaSuccess && expected == cudaSuccess;
    return true;
}

static NumberText float_text(float value) {
    return number_decimal(TYPE_F32, float_bits(value));
}

static void check_value(TextureCheck *check, const Texture *texture, Way way, Coordinate at,
                        int channel, double got, double want, double tolerance) {
    bool passed = tolerance > 0 ? fabs(got - want) <= tolerance : is_same_value(got, want);
    if (passed || check->failures > 0) {
        check->cases++;
        check->failures += !passed;
        return;
    }
    const Descriptor *descriptor = &texture->descriptor;
    g_autofree char *options = descriptor_options(descriptor);
    check_case(
        check, false, "%s --at %s%s%s%s gives %.10g, not %.10g, in channel %d of the %s fetch",
        options, float_text(at.u).text, descriptor->height ? "," : "",
        descriptor->height ? float_text(at.v).text : "",
        texture->values ? " with this check's texels" : "", got, want, channel, way_name(way));
}

bool check_exact(TextureCheck *check, TextureUnit *unit, const Texture *texture,
                 const Coordinate *at, size_t count, double tolerance, GError **error) {
    bool bound = false;
    if (!check_bind(check, unit, texture, &bound, error))
        return false;
    if (!bound)
        return true;
    int channels = texture->descriptor.texel.channels;
    g_autofree uint32_t *values = g_malloc_n(count * (size_t)channels, sizeof *values);
    if (!unit->fetch(unit, WAY_FAST, at, count, values, error))
        return false;
    const uint32_t *value = values;
    for (size_t i = 0; i < count; i++) {
        Footprint footprint = footprint_at(texture, at[i]);
        for (int c = 0; c < channels; c++) {
            Target target = footprint_estimate(&footprint, c);
            if (tolerance == 0 && want_is_in_doubt(&target))
                target = footprint_settle(&footprint, c);
            check_value(check, texture, WAY_FAST, at[i], c,
                        value_of(descriptor_result_type(&texture->descriptor), *value++),
                        target.want, tolerance);
        }
    }
    return true;
}

bool check_model(TextureCheck *check, TextureUnit *unit, const Texture *texture,
                 const Coordinate *at, size_t count, GError **error) {
    g_autoptr(TextureUnit) model = texture_model_new();
    bool bound = false;
    if (!check_bind(check, unit, texture, &bound, error) ||
        !texture_unit_bind(model, texture, error))
        return false;
    size_t channels = (size_t)texture->descriptor.texel.channels;
    g_autofree uint32_t *got = g_malloc_n(count * channels, sizeof *got);
    g_autofree uint32_t *want = g_malloc_n(count * channels, sizeof *want);
    Type type = descriptor_result_type(&texture->descriptor);
    for (int way = 0; bound && way < WAY_COUNT; way++) {
        if (!unit->fetch(unit, (Way)way, at, count, got, error) ||
            !model->fetch(model, (Way)way, at, count, want, error))
            return false;
        for (size_t i = 0; i < count * channels; i++)
            check_value(check, texture, (Way)way, at[i / channels], (int)(i % channels),
                        value_of(type, got[i]), value_of(type, want[i]), 0);
    }
    return true;
}
