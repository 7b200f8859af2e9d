// The catalogue under --use_fast_math.
#include "catalogue.cuh"
