// The kernel of a PyTorch extension.
#include "features.h"

SQUARING(on_extension)

void add_squares(float *out, const float *in, int count) {
    on_extension<<<1, count>>>(out, in);
}
