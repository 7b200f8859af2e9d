#include "result/recorded.h"

#include "core/embedded.h"
#include "result/compare.h"

extern const Embedded recorded_f16;
extern const Embedded recorded_bf16;
extern const Embedded recorded_f32;
extern const Embedded recorded_f64;

static const json_t *recorded_run(Type type) {
    static const Embedded *const texts[] = {[TYPE_F16] = &recorded_f16,
                                            [TYPE_BF16] = &recorded_bf16,
                                            [TYPE_F32] = &recorded_f32,
                                            [TYPE_F64] = &recorded_f64};
    static json_t *runs[G_N_ELEMENTS(texts)];
    if (!runs[type])
        runs[type] = json_loadb(texts[type]->data, texts[type]->size, 0, NULL);
    return runs[type];
}

json_t *recorded_throughput(const json_t *result) {
    const json_t *run = recorded_run(signature_at(result).result);
    g_autoptr(json_t) like = json_copy((json_t *)result);
    json_object_del(like, "label"); // which build of a project it is
    const json_t *record = find_result(run, like, text_at(result, "variant"), "nvcc");
    json_t *throughput = json_deep_copy(member_at(record, "throughput"));
    if (throughput)
        put(throughput, "source", json_string("recorded"));
    return throughput;
}
