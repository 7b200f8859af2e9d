#pragma once

__device__ inline float square(float d) {
    return powf(d, 2.0f); // expect pow-negative-base:error
}

__device__ inline float never_called(float d) {
    return powf(d, 2.0f);
}
