#include "support/texture_suite.h"

int main(void) {
    return run_texture_suite(texture_model_new());
}
