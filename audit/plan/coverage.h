// Decides which inputs an audit covers. Neither the clock nor the thread count has a say.
#pragma once

#include "core/domain.h"
#include "plan/request.h"
#include "sweep/backend.h"

// Reads the request's ranges for a subject. Free the domain with g_free().
Domain *choose_domain(const Request *request, const Subject *subject, const Backend *backend,
                      GError **error);

bool read_axes(const Request *request, const Subject *subject, Axis *axes, GError **error);

// Finds the same mistakes before any back end is opened: bad input outranks a missing GPU.
bool check_ranges(const Request *request, GError **error);

// How many inputs a search tries after the domain's own: 0 if none is asked for or needed.
uint64_t choose_search_inputs(const Request *request, const Subject *subject, const Domain *domain,
                              const Backend *backend);
