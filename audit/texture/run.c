#include "texture/run.h"

#include "config.h"
#include "result/summary.h"
#include "sweep/gpu_backend.h"
#include "texture/check.h"
#include "texture/gpu_unit.h"
#include "texture/validity.h"

static const Device *device_of(const Backend *backend) {
    return &((const GpuBackend *)backend)->device;
}

static TextureUnit *unit_of(const Backend *backend, GError **error) {
    return backend->is_hardware ? texture_gpu_new(device_of(backend), error) : texture_model_new();
}

static const char *version_text(int version) {
    return text_format("%d.%d", version / 1000, version % 1000 / 10);
}

// It fails until it is shown to pass.
static Document *texture_document(const Backend *backend) {
    Environment *environment = RECORD(
        Environment, backend->name, text_keep(backend->device), text_format("sm_%d", backend->arch),
        .cuda = version_text(CUDART_VERSION), .mathaudit = MATHAUDIT_VERSION);
    TextureRun *run = RECORD(TextureRun, .model = NULL);
    if (backend->is_hardware)
        environment->driver_cuda = version_text(device_of(backend)->driver_version);
    else
        run->model = "The model gives an H100's bits in every format and mode, but for NaN "
                     "payloads. For other GPUs it is only within a bound: CUDA promises weights to "
                     "1/256, and nothing of the last bits.";
    return RECORD(Document, DOCUMENT_TEXTURE, VERDICT_FAIL,
                  .audit = RECORD(Audit, .environment = environment), .texture = run);
}

static void add_refusal(TextureRun *run, cudaError_t status, Refusal expected) {
    run->error = cudaGetErrorName(status);
    run->cause = status == expected.status ? expected.cause : cudaGetErrorString(status);
    run->remedy = status == expected.status ? expected.remedy
                                            : "An H100 answers otherwise: check this driver by "
                                              "running mathaudit texture with no descriptor.";
}

static bool add_points(TextureRun *run, TextureUnit *unit, const TextureRequest *request,
                       GError **error) {
    for (guint p = 0; p < request->points->len; p++) {
        Coordinate at = g_array_index(request->points, Coordinate, p);
        uint32_t values[WAY_COUNT][MAX_CHANNELS];
        for (int way = 0; way < WAY_COUNT; way++)
            if (!unit->fetch(unit, (Way)way, &at, 1, values[way], error))
                return false;
        APPEND(run->points, texture_point(&request->texture, at, values));
    }
    return true;
}

static bool add_throughput(Document *document, TextureUnit *unit, const Backend *backend,
                           GError **error) {
    if (!backend->is_hardware) {
        add_recorded_texture_throughput(document->audit->results, document->texture->descriptor);
        return true;
    }
    Throughput measured[WAY_COUNT];
    if (!texture_time(unit, measured, error))
        return false;
    FOR_EACH (result, document->audit->results)
        result->throughput = throughput_measured(measured[result_index], backend->device);
    return true;
}

// Growth comes last, since it binds other textures.
static bool add_measurements(Document *document, TextureUnit *unit, const TextureRequest *request,
                             const Backend *backend, GError **error) {
    Probes probes = texture_request_probes(request);
    Score scores[WAY_COUNT];
    if (!texture_score(unit, &request->texture, &probes, &request->limits, scores, error))
        return false;
    for (int way = 0; way < WAY_COUNT; way++)
        APPEND(document->audit->results, texture_result(request, (Way)way, &scores[way]));
    if (request->timed && !add_throughput(document, unit, backend, error))
        return false;
    audit_compare(document->audit);
    document->verdict = audit_decide(document->audit);
    if (!document->verdict) // without limits, being valid is all that is asked
        document->verdict = VERDICT_PASS;
    if (request->points)
        return add_points(document->texture, unit, request, error);
    document->texture->growth = texture_growth(unit, &request->texture.descriptor, error);
    return document->texture->growth != NULL;
}

Document *texture_audit_run(const TextureRequest *request, const Backend *backend, GError **error) {
    const Descriptor *descriptor = &request->texture.descriptor;
    g_autoptr(TextureUnit) unit = unit_of(backend, error);
    cudaError_t status = cudaSuccess;
    if (!unit || !descriptor_check_size(descriptor, &unit->limits, error) ||
        !unit->bind(unit, &request->texture, &status, error))
        return NULL;
    Document *document = texture_document(backend);
    document->texture->descriptor = texture_settings(request);
    document->texture->points = EMPTY_LIST;
    document->audit->results = EMPTY_LIST;
    document->audit->warnings = EMPTY_LIST;
    if (status != cudaSuccess) {
        add_refusal(document->texture, status, descriptor_refusal(descriptor, &unit->limits));
        return document;
    }
    g_autoptr(GPtrArray) warnings = texture_warnings(&request->texture);
    for (guint w = 0; w < warnings->len; w++)
        APPEND(document->audit->warnings, text_keep(warnings->pdata[w]));
    return add_measurements(document, unit, request, backend, error) ? document : NULL;
}

Document *texture_conformance_run(const Backend *backend, GError **error) {
    static const char *const descriptor_keys[] = {"error", "cause", "remedy", "growth", NULL};
    g_autoptr(TextureUnit) unit = unit_of(backend, error);
    TextureCheck **checks = unit ? texture_conformance(unit, error) : NULL;
    if (!checks)
        return NULL;
    Document *document = texture_document(backend);
    document->texture->checks = checks;
    document->texture->absent = descriptor_keys;
    document->verdict = FIND(check, checks, check->failures > 0) ? VERDICT_FAIL : VERDICT_PASS;
    return document;
}
