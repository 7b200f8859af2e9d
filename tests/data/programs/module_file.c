// Loads the module that its argument names, and has it square -3.
#include <cuda.h>

int main(int count, char **arguments) {
    CUcontext context;
    CUmodule module;
    CUfunction square;
    CUdeviceptr base, result;
    float value = -3;
    return count < 2 || cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) ||
           cuCtxSetCurrent(context) || cuModuleLoad(&module, arguments[1]) ||
           cuModuleGetFunction(&square, module, "square") ||
           cuModuleGetGlobal(&base, NULL, module, "base") ||
           cuMemcpyHtoD(base, &value, sizeof value) || cuMemAlloc(&result, sizeof value) ||
           cuLaunchKernel(square, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&result}, NULL) ||
           cuMemcpyDtoH(&value, result, sizeof value) || cuModuleUnload(module) ||
           cuDevicePrimaryCtxRelease(0);
}
