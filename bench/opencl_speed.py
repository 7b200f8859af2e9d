#!/usr/bin/env python3
"""The kernels of kernel_speed.c in OpenCL, to set PoCL and Oclgrind beside the emulator.

POCL_MAX_PTHREAD_COUNT=1 bench/opencl_speed.py
oclgrind --num-threads 1 bench/opencl_speed.py 256    # a 256th of the work, scaled up
"""

import array
import ctypes
import random
import sys
import time
from ctypes import byref, c_char_p, c_int, c_size_t, c_ulong, c_void_p

SOURCE = b"""
#define KERNEL(name) kernel void name(global const float *in, global float *out, int n)
KERNEL(nbody) { local float4 tile[256]; global const float4 *bodies = (global const float4 *)in;
  float4 p = bodies[get_global_id(0)]; float x = 0, y = 0, z = 0;
  for (int first = 0; first < n; first += 256) {
    tile[get_local_id(0)] = bodies[first + get_local_id(0)]; barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < 256; j++) { float4 q = tile[j];
      float dx = q.x - p.x, dy = q.y - p.y, dz = q.z - p.z;
      float r = rsqrt(dx * dx + dy * dy + dz * dz + 0.01f), s = q.w * r * r * r;
      x += dx * s; y += dy * s; z += dz * s; }
    barrier(CLK_LOCAL_MEM_FENCE); }
  ((global float4 *)out)[get_global_id(0)] = (float4)(x, y, z, 0); }
KERNEL(stream) { int i = get_global_id(0); if (i < n) out[i] += 3 * in[i]; }
KERNEL(reduce) { local float s[256]; int t = get_local_id(0); s[t] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int h = 128; h; h /= 2) { if (t < h) s[t] += s[t + h]; barrier(CLK_LOCAL_MEM_FENCE); }
  if (!t) out[get_group_id(0)] = s[0]; }
"""
ALL_DEVICES, COPY_HOST_MEMORY = 0xFFFFFFFF, 1 << 5

# Oclgrind is preloaded, so the process's own symbols come first.
ctypes.CDLL("libOpenCL.so.1", ctypes.RTLD_GLOBAL)
library = ctypes.CDLL(None)


def call(name: str, *arguments: object) -> None:
    if status := library[name](*arguments):
        sys.exit(f"{name} gave {status}")


def create(name: str, *arguments: object) -> c_void_p:
    function = library[f"clCreate{name}"]
    function.restype = c_void_p
    return c_void_p(function(*arguments, None) or sys.exit(f"clCreate{name} failed"))


def main() -> None:
    divisor = int(sys.argv[1]) if sys.argv[1:] else 1
    platform, device = c_void_p(), c_void_p()
    call("clGetPlatformIDs", 1, byref(platform), None)
    call("clGetDeviceIDs", platform, c_ulong(ALL_DEVICES), 1, byref(device), None)
    context = create("Context", None, 1, byref(device), None, None)
    queue = create("CommandQueue", context, device, c_ulong(0))
    program = create("ProgramWithSource", context, 1, byref(c_char_p(SOURCE)), None)
    call("clBuildProgram", program, 0, None, b"", None, None)
    random.seed(1)
    data = (array.array("f", (random.random() for _ in range(1 << 16))) * 256).tobytes()
    flags, size = c_ulong(COPY_HOST_MEMORY), c_size_t(len(data))
    buffers = [create("Buffer", context, flags, size, data) for _ in range(2)]
    for name, count, power in (("nbody", 8192, 2), ("stream", 1 << 24, 1), ("reduce", 1 << 24, 1)):
        items = max(int(count / divisor ** (1 / power)) // 256, 1) * 256
        kernel = create("Kernel", program, name.encode())
        for index, value in enumerate((buffers[0], buffers[1], c_int(items))):
            call("clSetKernelArg", kernel, index, c_size_t(8 if index < 2 else 4), byref(value))
        shape = (1, None, byref(c_size_t(items)), byref(c_size_t(256)))
        times = []
        for _ in range(3 if divisor == 1 else 1):
            start = time.process_time()
            call("clEnqueueNDRangeKernel", queue, kernel, *shape, 0, None, None)
            call("clFinish", queue)
            times.append(time.process_time() - start)
        print(f"{name:7} {1e3 * min(times) * (count / items) ** power:10.1f} ms")


if __name__ == "__main__":
    main()
