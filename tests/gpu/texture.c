#include "support/test.h"
#include "support/texture_suite.h"

int main(void) {
    Device device = require_gpu();
    g_autoptr(GError) error = NULL;
    TextureUnit *unit = texture_gpu_new(&device, &error);
    if (!unit) {
        print_error("%s\n", error->message);
        return 1;
    }
    return run_texture_suite(unit);
}
