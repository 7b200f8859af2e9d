// Runs the GPU's approximate instructions beside a model of them. Only digests leave the GPU, until
// a block differs.
#include "gpu/sfu_check.h"

#include "core/embedded.h"
#include "core/floats.h"
#include "gpu/sfu_probe.h"

extern const Embedded sfu_probe_image;

enum { THREADS = 256, MOST_BLOCKS = 1 << 12, LARGEST_BLOCK = 1 << 20, BATCH = 1024 };
enum { FIRST_ARCH_WITH_BF16 = 90 };

// Laid out in device memory.
typedef struct {
    unsigned long long digests[MOST_BLOCKS];
    uint32_t results[LARGEST_BLOCK];
} ProbeOutput;

typedef struct {
    SfuModel *model;
    cudaKernel_t kernel;
    ProbeOutput *output;
} Checker;

// Input number n is n * step.
typedef struct {
    uint32_t step;
    uint32_t block_size; // a multiple of BATCH
    uint32_t blocks;
} SfuBlocks;

static SfuBlocks plan_for(SfuOp op, SfuCoverage coverage) {
    if (op >= SFU_EX2_F16)
        return (SfuBlocks){.step = 1, .block_size = 1 << 12, .blocks = 1 << 4};
    if (coverage == SFU_SAMPLE)
        return (SfuBlocks){.step = (1 << 14) + 1, .block_size = 1 << 12, .blocks = 1 << 6};
    return (SfuBlocks){.step = 1, .block_size = LARGEST_BLOCK, .blocks = MOST_BLOCKS};
}

static SfuInputs part_of(SfuInputs inputs, uint32_t from, uint32_t count) {
    return (SfuInputs){inputs.first + from * inputs.step, inputs.step, count};
}

static SfuInputs block_of(SfuBlocks plan, uint32_t block) {
    return (SfuInputs){block * plan.block_size * plan.step, plan.step, plan.block_size};
}

// The product is exact in a double, so clearing its low bits rounds it toward zero.
PORTABLE uint32_t revolutions(uint32_t radians) {
    double product = (double)float_of_bits(radians) * (double)0.15915493667F;
    return float_bits((float)double_of_bits(double_bits(product) >> 29 << 29));
}

VECTORIZED static void predict(SfuModel *model, SfuOp op, SfuInputs inputs, uint32_t *results) {
    for (uint32_t i = 0; i < inputs.count; i++)
        results[i] = inputs.first + i * inputs.step;
    if (op == SFU_SIN || op == SFU_COS)
        for (uint32_t i = 0; i < inputs.count; i++)
            results[i] = revolutions(results[i]);
    model(op, results, results, inputs.count);
}

VECTORIZED static uint64_t digest_of(SfuInputs inputs, const uint32_t *results) {
    uint64_t digest = 0;
    for (uint32_t i = 0; i < inputs.count; i++)
        digest += sfu_digest_term(inputs.first + i * inputs.step, results[i]);
    return digest;
}

uint64_t sfu_model_digest(SfuModel *model, SfuOp op, SfuInputs inputs) {
    uint64_t digest = 0;
    for (uint64_t done = 0; done < inputs.count; done += BATCH) {
        SfuInputs batch =
            part_of(inputs, (uint32_t)done, (uint32_t)MIN(BATCH, inputs.count - done));
        uint32_t results[BATCH];
        predict(model, op, batch, results);
        digest += digest_of(batch, results);
    }
    return digest;
}

// Runs `blocks` blocks, of which `first` is the first. Only a single block keeps its results.
static bool probe(const Checker *checker, SfuOp op, SfuInputs first, uint32_t blocks,
                  GError **error) {
    SfuProbe parameters = {
        .op = op,
        .first = first.first,
        .step = first.step,
        .block_size = first.count,
        .results = blocks == 1 ? checker->output->results : NULL,
        .digests = checker->output->digests,
    };
    return CUDA_CALL(error, cudaMemset, parameters.digests, 0, sizeof checker->output->digests) &&
           device_launch(checker->kernel, blocks, THREADS, &parameters, NULL, error);
}

static bool find_difference(const Checker *checker, SfuOp op, SfuInputs block,
                            SfuComparison *comparison, GError **error) {
    if (!probe(checker, op, block, 1, error))
        return false;
    for (uint32_t done = 0; done < block.count; done += BATCH) {
        uint32_t gpu[BATCH];
        uint32_t model[BATCH];
        if (!CUDA_CALL(error, cudaMemcpy, gpu, &checker->output->results[done], sizeof gpu,
                       cudaMemcpyDeviceToHost))
            return false;
        predict(checker->model, op, part_of(block, done, BATCH), model);
        for (uint32_t i = 0; i < BATCH; i++) {
            if (gpu[i] != model[i]) {
                comparison->differs = true;
                comparison->input = block.first + (done + i) * block.step;
                comparison->gpu = gpu[i];
                comparison->model = model[i];
                return true;
            }
        }
    }
    return fail_measure(error,
                        "the GPU gave different results for %s in two runs from input 0x%08x; "
                        "check it for hardware faults",
                        sfu_name(op), block.first);
}

static bool compare(const Checker *checker, SfuOp op, SfuBlocks plan, SfuComparison *comparison,
                    GError **error) {
    uint64_t digests[MOST_BLOCKS];
    if (!probe(checker, op, block_of(plan, 0), plan.blocks, error) ||
        !CUDA_CALL(error, cudaMemcpy, digests, checker->output->digests, sizeof digests,
                   cudaMemcpyDeviceToHost))
        return false;
    uint32_t wrong = plan.blocks;
#pragma omp parallel for schedule(dynamic) reduction(min : wrong) if (plan.blocks == MOST_BLOCKS)
    for (uint32_t block = 0; block < plan.blocks; block++)
        if (sfu_model_digest(checker->model, op, block_of(plan, block)) != digests[block])
            wrong = MIN(wrong, block);
    comparison->inputs = (uint64_t)plan.blocks * plan.block_size;
    return wrong == plan.blocks ||
           find_difference(checker, op, block_of(plan, wrong), comparison, error);
}

static bool has_instruction(const Device *device, SfuOp op) {
    return device->arch >= FIRST_ARCH_WITH_BF16 || (op != SFU_EX2_BF16 && op != SFU_TANH_BF16);
}

bool sfu_check(const Device *device, SfuModel *model, SfuCoverage coverage,
               SfuComparison comparisons[SFU_OP_COUNT], GError **error) {
    memset(comparisons, 0, SFU_OP_COUNT * sizeof *comparisons);
    cudaLibrary_t module = NULL;
    if (!device_load(sfu_probe_image.data, &module, error))
        return false;
    Checker checker = {.model = model};
    bool ok = device_kernel(module, "sfu_probe", &checker.kernel, error) &&
              CUDA_CALL(error, cudaMalloc, (void **)&checker.output, sizeof *checker.output);
    for (SfuOp op = 0; ok && op < SFU_OP_COUNT; op++)
        if (has_instruction(device, op))
            ok = compare(&checker, op, plan_for(op, coverage), &comparisons[op], error);
    cudaFree(checker.output);
    cudaLibraryUnload(module);
    return ok;
}
