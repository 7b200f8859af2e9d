// Gets results back by every form of copy, and writes the bytes, in order, to the file that is named.
// The flag moves each result a little: they are all close if they keep their types on the way.
#include <cuda_fp16.h>
#include <stdio.h>
#include <string.h>

enum { COUNT = 3000, WIDTH = 50, HEIGHT = 6, DEPTH = 3 };

struct Node {
    Node *next;
    float value;
    int number;
};

__device__ float kept[COUNT];
__constant__ int fixed[4] = {1, 2, 3, 4};

// Too small for their bits to pass for floats.
__global__ void fill(float *tiny, __half *halves, Node *nodes, float step) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= COUNT)
        return;
    float x = expf(i * step);
    kept[i] = tiny[i] = x * 1e-30f;
    halves[i] = x;
    nodes[i] = {nodes + (i + fixed[1]) % COUNT, x, i};
}

static FILE *file;
static char host[COUNT * sizeof(Node)];

static void got(cudaError_t status, const void *bytes, size_t size) {
    if (status || cudaDeviceSynchronize())
        exit(1);
    fwrite(bytes, 1, size, file);
}

int main(int, char **arguments) {
    file = fopen(arguments[1], "wb");
    const size_t bytes = COUNT * sizeof(float), row = WIDTH * sizeof(float);
    const cudaMemcpyKind out = cudaMemcpyDeviceToHost, within = cudaMemcpyDeviceToDevice;
    float *tiny, *second, *pinned, *managed, *pooled;
    __half *halves;
    Node *nodes;
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaMalloc(&tiny, bytes);
    cudaMalloc(&second, bytes);
    cudaMalloc(&halves, bytes / 2);
    cudaMalloc(&nodes, sizeof host);
    cudaMallocHost(&pinned, bytes);
    cudaMallocManaged(&managed, bytes);
    cudaMallocAsync(&pooled, bytes, stream);
    fill<<<COUNT / 128 + 1, 128, 0, stream>>>(tiny, halves, nodes, 1e-3f);

    got(cudaMemcpyAsync(pinned, tiny, bytes, out, stream), pinned, bytes);
    got(cudaMemcpyAsync(host, tiny + 7, 400, out, cudaStreamPerThread), host, 400);
    got(cudaMemcpy(host, halves, bytes / 2, cudaMemcpyDefault), host, bytes / 2);
    got(cudaMemcpyAsync(pinned, halves + 1, 1002, cudaMemcpyDefault, stream), pinned, 1002);
    got(cudaMemcpy(host, nodes, sizeof host, out), host, sizeof host);
    got(cudaMemcpyFromSymbol(host, kept, 800, 40), host, 800);
    got(cudaMemcpyFromSymbolAsync(pinned, fixed, 8, 4, cudaMemcpyDefault, stream), pinned, 8);

    got(cudaMemcpy(second + 1, tiny + 500, 9000, within), host, 0);
    got(cudaMemcpyAsync(pooled, second + 1, 9000, cudaMemcpyDefault, stream), host, 0);
    got(cudaMemcpy(managed, pooled, 9000, within), host, 0);
    got(cudaMemcpy(host, managed, 9000, out), host, 9000);
    got(cudaMemcpy(host, managed + 3, 100, cudaMemcpyDefault), host, 100);
    got(cudaMemcpy(pinned, host, 100, cudaMemcpyDefault), host, 0);
    got(cudaMemcpy(host, pinned, 100, cudaMemcpyHostToHost), host, 0);

    // The gaps between the host's rows are in no hash.
    cudaMemcpy2D(host, 2 * row, tiny + 1, 3 * row, row, HEIGHT, out);
    for (int y = 0; y < HEIGHT; y++)
        got(cudaGetLastError(), host + y * 2 * row, row);
    got(cudaMemcpy2DAsync(pinned, row, tiny, 2 * row, row, HEIGHT, cudaMemcpyDefault, stream), pinned,
        HEIGHT * row);
    cudaMemcpy3DParms box = {};
    box.srcPtr = {tiny, 2 * row, 2 * WIDTH, HEIGHT + 1};
    box.srcPos = {8, 1, 1};
    box.dstPtr = {host, row, WIDTH, HEIGHT};
    box.dstPos = {0, 0, 1};
    box.extent = {row, HEIGHT, DEPTH};
    box.kind = out;
    got(cudaMemcpy3D(&box), host + row * HEIGHT, row * HEIGHT * DEPTH);

#if defined(BATCHES) && CUDART_VERSION >= 13000
    void *targets[] = {pinned, pinned + 25};
    const void *sources[] = {tiny + 9, halves};
    size_t sizes[] = {100, 60}, first = 0;
    cudaMemcpyAttributes order = {cudaMemcpySrcAccessOrderStream};
    got(cudaMemcpyBatchAsync(targets, sources, sizes, 2, &order, &first, 1, stream), pinned, 160);
    cudaMemcpy3DBatchOp batch = {};
    batch.src.type = batch.dst.type = cudaMemcpyOperandTypePointer;
    batch.src.op.ptr = {tiny, 2 * row, HEIGHT + 1};
    batch.dst.op.ptr = {pinned};
    batch.extent = box.extent;
    batch.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
    got(cudaMemcpy3DBatchAsync(1, &batch, 0, stream), pinned, row * HEIGHT * DEPTH);
#endif

    cudaArray_t array;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaMallocArray(&array, &format, WIDTH, HEIGHT);
    memset(host, 0x41, sizeof host);
    got(cudaMemcpy2DToArray(array, 0, 0, host, row, row, HEIGHT, cudaMemcpyHostToDevice), host, 0);
    got(cudaMemcpy2DFromArray(pinned, 40, array, 8, 1, 40, 2, out), pinned, 80);
    return fclose(file);
}
