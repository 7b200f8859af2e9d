#include "texture/run.h"

#include "config.h"
#include "gate/verdict.h"
#include "result/compare.h"
#include "sweep/gpu_backend.h"
#include "texture/check.h"
#include "texture/gpu_unit.h"
#include "texture/result.h"
#include "texture/validity.h"

static TextureUnit *unit_of(const Backend *backend, GError **error) {
    return backend->is_hardware ? texture_gpu_new(&((const GpuBackend *)backend)->device, error)
                                : texture_model_new();
}

static json_t *version_value(int version) {
    return text_taken(g_strdup_printf("%d.%d", version / 1000, version % 1000 / 10));
}

static json_t *texture_document(const Backend *backend) {
    json_t *document = document_new("texture");
    json_t *environment = put_object(document, "environment");
    put(environment, "backend", text_value(backend->name));
    put(environment, "device", text_value(backend->device));
    put(environment, "arch", text_taken(g_strdup_printf("sm_%d", backend->arch)));
    put(environment, "cuda", version_value(CUDART_VERSION));
    put(environment, "driver_cuda",
        backend->is_hardware ? version_value(((const GpuBackend *)backend)->device.driver_version)
                             : NULL);
    put(environment, "mathaudit", json_string(MATHAUDIT_VERSION));
    put_array(environment, "notes");
    put(document, "model",
        text_value(
            backend->is_hardware
                ? NULL
                : "The model gives an H100's bits in every format and mode, but for NaN "
                  "payloads. For other GPUs it is only within a bound: CUDA promises weights "
                  "to 1/256, and nothing of the last bits."));
    return document;
}

static void put_refusal(json_t *document, cudaError_t status, Refusal expected) {
    put(document, "error", text_value(status == cudaSuccess ? NULL : cudaGetErrorName(status)));
    if (status != expected.status && status != cudaSuccess)
        expected = (Refusal){status, cudaGetErrorString(status),
                             "An H100 answers otherwise: check this driver by running mathaudit "
                             "texture with no descriptor."};
    put(document, "cause", text_value(status == cudaSuccess ? NULL : expected.cause));
    put(document, "remedy", text_value(status == cudaSuccess ? NULL : expected.remedy));
}

static void add_warnings(json_t *document, const Texture *texture) {
    g_autoptr(GPtrArray) warnings = texture_warnings(texture);
    for (guint w = 0; w < warnings->len; w++)
        json_array_append_new(member_at(document, "warnings"), text_value(warnings->pdata[w]));
}

static bool add_points(json_t *document, TextureUnit *unit, const TextureRequest *request,
                       GError **error) {
    for (guint p = 0; p < request->points->len; p++) {
        Coordinate at = g_array_index(request->points, Coordinate, p);
        uint32_t values[WAY_COUNT][MAX_CHANNELS];
        for (int way = 0; way < WAY_COUNT; way++)
            if (!unit->fetch(unit, (Way)way, &at, 1, values[way], error))
                return false;
        json_array_append_new(member_at(document, "points"),
                              fetch_value(&request->texture, at, values));
    }
    return true;
}

static bool add_results(json_t *document, TextureUnit *unit, const TextureRequest *request,
                        GError **error) {
    Probes probes = texture_request_probes(request);
    Score scores[WAY_COUNT];
    if (!texture_score(unit, &request->texture, &probes, &request->limits, scores, error))
        return false;
    for (int way = 0; way < WAY_COUNT; way++)
        json_array_append_new(member_at(document, "results"),
                              score_value(request, (Way)way, &scores[way]));
    return true;
}

static json_t *measured_value(const Throughput *measured, const Backend *backend) {
    json_t *throughput = json_object();
    put_rate(throughput, "compute", measured->compute);
    put_rate(throughput, "memory", measured->memory);
    put(throughput, "source", json_string("measured"));
    put(throughput, "device", text_value(backend->device));
    return throughput;
}

static bool add_throughput(json_t *document, TextureUnit *unit, const Backend *backend,
                           GError **error) {
    Throughput measured[WAY_COUNT];
    if (backend->is_hardware && !texture_time(unit, measured, error))
        return false;
    for (int way = 0; way < WAY_COUNT; way++)
        put(json_array_get(member_at(document, "results"), (size_t)way), "throughput",
            backend->is_hardware
                ? measured_value(&measured[way], backend)
                : recorded_texture_throughput(member_at(document, "descriptor"), (Way)way));
    return true;
}

// Growth comes last, since it binds other textures.
static bool add_measurements(json_t *document, TextureUnit *unit, const TextureRequest *request,
                             const Backend *backend, GError **error) {
    if (!add_results(document, unit, request, error) ||
        (request->timed && !add_throughput(document, unit, backend, error)))
        return false;
    compare_results(document);
    gate_decide(document);
    if (!member_at(document, "verdict")) // without limits, being valid is all that is asked
        put(document, "verdict", json_string(verdict_name(STATUS_OK)));
    if (request->points)
        return add_points(document, unit, request, error);
    Growth growth[GROWTH_STEPS];
    if (!texture_growth(unit, &request->texture.descriptor, growth, error))
        return false;
    put(document, "growth", growth_value(growth));
    return true;
}

json_t *texture_audit_run(const TextureRequest *request, const Backend *backend, GError **error) {
    const Descriptor *descriptor = &request->texture.descriptor;
    g_autoptr(TextureUnit) unit = unit_of(backend, error);
    cudaError_t status = cudaSuccess;
    if (!unit || !descriptor_check_size(descriptor, &unit->limits, error) ||
        !unit->bind(unit, &request->texture, &status, error))
        return NULL;
    g_autoptr(json_t) document = texture_document(backend);
    put(document, "descriptor", descriptor_value(request));
    put_refusal(document, status, descriptor_refusal(descriptor, &unit->limits));
    put_array(document, "warnings");
    put_array(document, "points");
    put_array(document, "results");
    put(document, "growth", NULL);
    if (status != cudaSuccess) {
        put(document, "verdict", json_string(verdict_name(STATUS_LIMIT_BROKEN)));
        return g_steal_pointer(&document);
    }
    add_warnings(document, &request->texture);
    return add_measurements(document, unit, request, backend, error) ? g_steal_pointer(&document)
                                                                     : NULL;
}

static json_t *check_value(const Check *check) {
    json_t *value = json_pack("{s:s, s:s}", "name", check->name, "claim", check->claim);
    put(value, "passed", check->skipped ? NULL : json_boolean(check->failures == 0));
    put(value, "skipped", text_value(check->skipped));
    put(value, "cases", count_value(check->cases));
    put(value, "failures", count_value(check->failures));
    put(value, "first_failure", text_value(check->first_failure));
    return value;
}

json_t *texture_conformance_run(const Backend *backend, GError **error) {
    g_autoptr(TextureUnit) unit = unit_of(backend, error);
    g_autoptr(GArray) checks = unit ? texture_conformance(unit, error) : NULL;
    if (!checks)
        return NULL;
    json_t *document = texture_document(backend);
    json_t *values = put_array(document, "checks");
    bool conforms = true;
    for (guint c = 0; c < checks->len; c++) {
        const Check *check = &g_array_index(checks, Check, c);
        json_array_append_new(values, check_value(check));
        conforms &= check->failures == 0;
    }
    put(document, "verdict", json_string(verdict_name(conforms ? STATUS_OK : STATUS_LIMIT_BROKEN)));
    return document;
}
