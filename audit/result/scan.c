#include "result/scan.h"

const char *const severity_names[] = {"note", "warning", "error", NULL};
const char *const acceptance_names[] = {"", "comment", "baseline", NULL};
const char *const unit_status_names[] = {"scanned", "no device code", "failed", NULL};

const char *const on_run_names[] = {"", "harmless", "not reached", "undecided", "guilty", NULL};

const char *scan_gap(const Scan *scan) {
    if (list_length(scan->failed))
        return "some units were not scanned";
    if (FIND(function, scan->unseen, function->blocks_gate))
        return "functions that no kernel uses may hold such a site; call them from a kernel, or "
               "scan their build with -p";
    return FIND(unit, scan->units, unit->status == UNIT_SCANNED)
               ? NULL
               : "no device code was compiled, so nothing was scanned";
}
