// What this machine can do, and its known faults.
#pragma once

#include "result/document.h"

// Each check's "state" is "ok", "missing", "not run", "worked around", "differs" or "fault".
Document *doctor_run(int device_index);
