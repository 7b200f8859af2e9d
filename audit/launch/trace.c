// Saves and reads traces. Process N of a program has the files trace.N and heartbeat.N.
#include "launch/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/mman.h>

static const char *const STOP_NAMES[] = {"fault", "hang", "unsupported", "timeout", NULL};

DESCRIBE(Stop, NAMED(kind, StopKind, STOP_NAMES, REQUIRED), FIELD(kernel, OMITTED),
         FIELD(file, OMITTED), FIELD(line, OMITTED), FIELD(text, REQUIRED))
DESCRIBE(InstructionCount, FIELD(mnemonic, REQUIRED), FIELD(threads, REQUIRED),
         FIELD(warps, REQUIRED))
DESCRIBE(Workload, FIELD(launches, REQUIRED), FIELD(blocks, REQUIRED), FIELD(threads, REQUIRED),
         NESTED(instructions, InstructionCount, 0), FIELD(bytes_read, REQUIRED),
         FIELD(bytes_written, REQUIRED), FIELD(extra_lines, OMITTED), FIELD(seconds, REQUIRED),
         FIELD(spread, REQUIRED))
DESCRIBE(VariantTrace, FIELD(variant, REQUIRED), NESTED(difference, Difference, REQUIRED),
         FIELD(first_launch, OMITTED), NESTED(stop, Stop, OMITTED),
         NESTED(work, Workload, REQUIRED), NESTED(precise_work, Workload, REQUIRED),
         NESTED(cure, MathSite, 0), NESTED(blame, SiteSighting, 0), FIELD(is_incurable, OMITTED))
DESCRIBE(KernelTrace, FIELD(name, REQUIRED), FIELD(key, REQUIRED), NESTED(work, Workload, REQUIRED),
         FIELD(longest, REQUIRED), NESTED(sites, MathSite, 0), FIELD(compared, REQUIRED),
         NESTED(noise, Difference, REQUIRED), FIELD(has_race, OMITTED),
         NESTED(variants, VariantTrace, 0))
DESCRIBE(Trace, NESTED(kernels, KernelTrace, 0), NESTED(stop, Stop, OMITTED), FIELD(caveats, 0),
         FIELD(binaries, 0), NESTED(sightings, SiteSighting, 0), FIELD(finished, REQUIRED))

static char *path_of(const char *folder, const char *name, int number) {
    return g_strdup_printf("%s/%s.%d", folder, name, number);
}

void trace_add_caveat(Trace *trace, const char *caveat) {
    if (caveat && !FIND(known, trace->caveats, text_equal(known, caveat)))
        APPEND(trace->caveats, text_keep(caveat));
}

InstructionCount *workload_count(Workload *work, const char *mnemonic) {
    InstructionCount *found =
        FIND(count, work->instructions, text_equal(count->mnemonic, mnemonic));
    return found ? found
                 : APPEND(work->instructions,
                          RECORD(InstructionCount, .mnemonic = text_keep(mnemonic)));
}

void workload_add(Workload *total, const Workload *part) {
    total->launches += part->launches;
    total->blocks += part->blocks;
    total->threads += part->threads;
    total->seconds += part->seconds;
    total->spread += part->spread;
    total->bytes_read += part->bytes_read;
    total->bytes_written += part->bytes_written;
    total->extra_lines += part->extra_lines;
    FOR_EACH (count, part->instructions) {
        InstructionCount *sum = workload_count(total, count->mnemonic);
        sum->threads += count->threads;
        sum->warps += count->warps;
    }
}

bool trace_open(TraceWriter *writer, const char *folder, GError **error) {
    *writer = (TraceWriter){.number = -1};
    int file = -1;
    do {
        g_autofree char *path = path_of(folder, "heartbeat", ++writer->number);
        file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    } while (file < 0 && errno == EEXIST);
    void *mapped = MAP_FAILED;
    if (file >= 0 && (errno = posix_fallocate(file, 0, sizeof(Heartbeat))) == 0)
        mapped = mmap(NULL, sizeof(Heartbeat), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapped == MAP_FAILED)
        return fail_measure(error, "cannot write in %s: %s", folder, g_strerror(errno));
    close(file);
    writer->heartbeat = mapped;
    writer->path = path_of(folder, "trace", writer->number);
    return trace_save(writer, true, error);
}

bool trace_save(TraceWriter *writer, bool urgent, GError **error) {
    enum { ALWAYS_SAVED = 100, WORK_PER_SAVE = 50 };
    int64_t start = g_get_monotonic_time();
    if (!urgent && writer->saves >= ALWAYS_SAVED && start < writer->next_save)
        return true;
    g_autofree char *line = fields_to_line(SCHEMA_OF(Trace)(), &writer->trace);
    g_autofree char *draft = g_strconcat(writer->path, ".new", NULL);
    // GLib's own atomic write would wait for the disk each time.
    if (!g_file_set_contents_full(draft, line, -1, G_FILE_SET_CONTENTS_NONE, 0600, error))
        return false;
    if (g_rename(draft, writer->path) != 0)
        return fail_measure(error, "cannot write %s: %s", writer->path, g_strerror(errno));
    int64_t end = g_get_monotonic_time();
    writer->next_save = end + WORK_PER_SAVE * (end - start);
    writer->saves++;
    return true;
}

static bool read_heartbeat(const char *folder, int number, Heartbeat *heartbeat) {
    g_autofree char *path = path_of(folder, "heartbeat", number);
    g_autofree char *bytes = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &bytes, &size, NULL))
        return false;
    *heartbeat = (Heartbeat){0};
    memcpy(heartbeat, bytes, MIN(size, sizeof *heartbeat));
    heartbeat->kernel[sizeof heartbeat->kernel - 1] = '\0';
    heartbeat->copies_sha256[sizeof heartbeat->copies_sha256 - 1] = '\0';
    return true;
}

bool heartbeat_read(const char *folder, Heartbeat *heartbeat) {
    int number = 0;
    while (read_heartbeat(folder, number, heartbeat) && (number++, heartbeat->phase == PHASE_HOST))
        continue;
    return number > 0;
}

static void join_variants(VariantTrace *total, const VariantTrace *part) {
    if (part->difference.verdict > total->difference.verdict)
        total->first_launch = part->first_launch;
    difference_add(&total->difference, &part->difference);
    workload_add(&total->work, &part->work);
    workload_add(&total->precise_work, &part->precise_work);
    total->stop = total->stop ? total->stop : part->stop;
    total->is_incurable |= part->is_incurable;
    FOR_EACH (sighting, part->blame)
        if (!math_sites_have(total->cure, sighting->site))
            APPEND(total->blame, sighting);
    FOR_EACH (site, part->cure)
        if (!math_sites_have(total->cure, site))
            APPEND(total->cure, site);
}

static void join_kernel(Trace *trace, KernelTrace *part) {
    KernelTrace *total = FIND(kernel, trace->kernels, text_equal(kernel->key, part->key));
    if (!total) {
        APPEND(trace->kernels, part);
        return;
    }
    workload_add(&total->work, &part->work);
    total->longest = MAX(total->longest, part->longest);
    total->compared += part->compared;
    difference_add(&total->noise, &part->noise);
    total->has_race |= part->has_race;
    FOR_EACH (site, part->sites)
        if (!math_sites_have(total->sites, site))
            APPEND(total->sites, site);
    FOR_EACH (variant, part->variants) {
        if (variant_index < list_length(total->variants))
            join_variants(total->variants[variant_index], variant);
        else
            APPEND(total->variants, variant);
    }
}

const Trace *trace_read(const char *folder, GError **error) {
    Trace *trace = RECORD(Trace, .finished = true);
    g_autoptr(GPtrArray) hashes = g_ptr_array_new_with_free_func(g_free);
    for (Heartbeat beat; read_heartbeat(folder, trace->processes, &beat); trace->processes++) {
        g_autofree char *path = path_of(folder, "trace", trace->processes);
        g_autofree char *line = NULL;
        Trace part = {0};
        if (g_file_get_contents(path, &line, NULL, NULL) &&
            !fields_from_line(SCHEMA_OF(Trace)(), line, &part, error))
            return NULL;
        FOR_EACH (kernel, part.kernels)
            join_kernel(trace, kernel);
        FOR_EACH (caveat, part.caveats)
            trace_add_caveat(trace, caveat);
        FOR_EACH (binary, part.binaries)
            list_add_once(&trace->binaries, binary);
        FOR_EACH (sighting, part.sightings)
            APPEND(trace->sightings, sighting);
        trace->stop = trace->stop ? trace->stop : part.stop;
        trace->finished &= part.finished;
        if (*beat.copies_sha256)
            g_ptr_array_add(hashes, g_strdup(beat.copies_sha256));
    }
    // Processes have no order among them, so several give the hash of their sorted hashes.
    const char **sorted = NULL;
    for (guint i = 0; i < hashes->len; i++)
        APPEND(sorted, text_keep(hashes->pdata[i]));
    list_sort(sorted, (GCompareFunc)strcmp);
    g_autofree char *joined = sorted ? g_strjoinv("", (char **)sorted) : g_strdup("");
    trace->copies_sha256 =
        text_take(hashes->len == 1 ? g_strdup(joined)
                                   : g_compute_checksum_for_string(G_CHECKSUM_SHA256, joined, -1));
    return trace;
}
