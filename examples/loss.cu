// A loss that --use_fast_math breaks, and its remedy. Try `mathaudit scan examples/loss.cu`.

// Under the flag powf(d, 2) is exp2(2 * log2(d)), which is NaN for a negative d.
__device__ float squared_error(float predicted, float wanted) {
    return powf(predicted - wanted, 2.0f);
}

__device__ float squared_error_fixed(float predicted, float wanted) {
    float difference = predicted - wanted;
    return difference * difference;
}

__global__ void losses(const float *predicted, const float *wanted, float *loss, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        loss[i] = squared_error(predicted[i], wanted[i]);
}
