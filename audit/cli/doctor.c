#include "plan/doctor.h"
#include "cli/command.h"
#include "cli/machine.h"

static Document *run(const Options *options, Status *status G_GNUC_UNUSED, GError **error) {
    uint64_t device = 0;
    bool sound = machine_configure(options, error) &&
                 options_count(options, "device", 0, INT_MAX, &device, error);
    return sound ? doctor_run((int)device) : NULL;
}

const Command doctor_command = {
    .name = "doctor",
    .usage = "doctor [OPTIONS]",
    .summary = "Checks this machine's GPU and toolkit, and tests them for known faults.",
    .examples = "  mathaudit doctor\n"
                "  mathaudit doctor --nvcc /usr/local/cuda-12.9/bin/nvcc\n",
    .groups = GROUP_DOCTOR,
    .run = run,
};
