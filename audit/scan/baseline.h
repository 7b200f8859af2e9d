// A baseline is an earlier scan's JSON. Each of its sites accepts one site of today's.
#pragma once

#include "result/document.h"

typedef struct Baseline Baseline;

Baseline *baseline_read(const char *path, GError **error);
void baseline_free(Baseline *baseline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Baseline, baseline_free)

// Marks the sites that it lists, unless they have become more severe.
void baseline_accept(Baseline *baseline, json_t *sites, const char *root);
