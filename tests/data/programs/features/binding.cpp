// Makes extension.cu an operator of PyTorch's.
#include <ATen/core/Tensor.h>
#include <torch/library.h>

void add_squares(float *out, const float *in, int count);

TORCH_LIBRARY(planted, library) {
    library.def("add_squares", [](at::Tensor out, at::Tensor in) {
        add_squares(out.data_ptr<float>(), in.data_ptr<float>(), in.numel());
    });
}
