// The catalogue under nvcc's default flags.
#include "catalogue.cuh"
