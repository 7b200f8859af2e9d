// The throughput that results/ records for the catalogue, for machines that cannot measure it.
#pragma once

#include "result/document.h"

// A "throughput" value for a result, marked as recorded, or NULL if there is no record of it.
json_t *recorded_throughput(const json_t *result);
