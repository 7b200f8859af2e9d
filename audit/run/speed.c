// What a variant gains in each kernel and in all: timed on a GPU, and estimated on the emulator.
#include "run/run.h"

#include "ptx/speed.h"

// CUDA documents this resolution for the time between two events.
#define EVENT_SECONDS 0.5e-6

// Kernels that were timed only once leave the whole without a spread, beyond this share.
#define NEGLIGIBLE_SHARE 0.01

static GpuLoad load_of(const Workload *work) {
    GpuLoad load = {.instructions[PIPE_MEMORY] = (double)work->extra_lines,
                    .bytes = (double)(work->bytes_read + work->bytes_written)};
    FOR_EACH (count, work->instructions)
        gpu_load_add(&load, count->mnemonic, (double)count->warps);
    return load;
}

double estimated_seconds(const Workload *work) {
    GpuLoad load = load_of(work);
    return gpu_load_seconds(&load);
}

double seconds_at_this_size(const Execution *execution) {
    double seconds = 0;
    FOR_EACH (kernel, execution->trace->kernels) {
        GpuLoad load = load_of(&kernel->work);
        seconds +=
            gpu_launch_seconds(&load, (double)kernel->work.launches, (double)kernel->work.blocks);
    }
    return seconds;
}

static double seconds_of(bool is_measured, const Workload *work) {
    return is_measured ? work->seconds : estimated_seconds(work);
}

KernelGain kernel_gain(bool is_measured, const KernelTrace *kernel, const VariantTrace *replays,
                       const KernelTrace *whole) {
    KernelGain gain = {seconds_of(is_measured, &kernel->work), NAN, NAN};
    if (is_measured && kernel_is_foreign(kernel))
        return (KernelGain){gain.seconds, 1, 0};
    // A launch that is too large to save is compared in slices, and not timed.
    bool is_replayed =
        replays && replays->work.launches && (!is_measured || replays->work.seconds > 0);
    bool has_failed = replays && replays->stop && replays->stop->kind != STOP_UNSUPPORTED;
    if (!is_replayed && (!whole || has_failed))
        return gain;
    const Workload *before = is_replayed ? &replays->precise_work : &kernel->work;
    const Workload *after = is_replayed ? &replays->work : &whole->work;
    double each_before = seconds_of(is_measured, before) / (double)before->launches;
    double each_after = seconds_of(is_measured, after) / (double)after->launches;
    if (!is_measured)
        gain.speedup = each_after > 0 ? each_before / each_after : 1;
    else if (each_before > 0 && each_after > 0)
        gain.speedup = each_before / each_after;
    if (is_measured && is_replayed && !isnan(gain.speedup))
        gain.spread = before->spread / before->seconds + after->spread / after->seconds +
                      EVENT_SECONDS / fmin(each_before, each_after);
    return gain;
}

KernelGain gain_of_all(bool is_measured, KernelGain **gains) {
    double before = 0;
    double after = 0;
    double doubt = 0;
    double timed_once = 0;
    FOR_EACH (gain, gains) {
        double seconds = gain->seconds / gain->speedup;
        before += gain->seconds;
        after += seconds;
        doubt += isnan(gain->spread) ? 0 : seconds * gain->spread;
        timed_once += isnan(gain->spread) ? seconds : 0;
    }
    if (!(before > 0))
        return (KernelGain){0, is_measured ? NAN : 1, NAN};
    return (KernelGain){before, before / after,
                        timed_once > NEGLIGIBLE_SHARE * after ? NAN : doubt / after};
}

void comparison_set_gain(RunComparison *comparison, bool is_measured, const KernelGain *gain) {
    bool is_known = !isnan(gain->speedup);
    double noise = isnan(gain->spread) ? WORTHWHILE_GAIN - 1 : gain->spread;
    comparison->speedup = figure_as_saved(gain->speedup);
    comparison->speedup_source = !is_known ? NULL : is_measured ? "measured" : "estimated";
    comparison->speedup_spread = is_known ? figure_as_saved(gain->spread) : NAN;
    comparison->within_noise =
        is_known && is_measured && !spread_is_too_wide(gain->spread) &&
        rates_are_within_noise((Rate){.per_second = gain->speedup, .spread = noise},
                               (Rate){.per_second = 1});
}
