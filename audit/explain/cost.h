// Estimates a build's speed without a GPU, from the instructions that it executes.
#pragma once

#include "compile/build.h"

// The mean issue slots of a warp that evaluates these inputs. NaN if the emulator cannot run them.
double cost_estimate(const Build *build, const Batch *inputs);
