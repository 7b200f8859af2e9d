// The judge of float32 ranges, on a GPU.
#include "support/strip_suite.h"

int main(void) {
    require_gpu();
    return strip_suite_run(true);
}
