// The throughput of both ways of fetching, in fetches a second.
#pragma once

#include "bench/throughput.h"
#include "texture/unit.h"

// Times the texture bound to a unit from texture_gpu_new(). `compute` fetches from a corner that
// stays in cache. `memory` streams coordinates in and values out, in the order of an image's
// pixels.
bool texture_time(TextureUnit *unit, Throughput throughputs[WAY_COUNT], GError **error);
