#include "of_b.cuh"
