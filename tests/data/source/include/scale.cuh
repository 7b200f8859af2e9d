#pragma once

#ifndef SCALE
#define SCALE 2.0f
#endif
#define DEVICE_INLINE static __device__ __forceinline__

DEVICE_INLINE float scaled(float value) {
    return value * SCALE;
}
