// Finds the code that shares a call or a division with the tuned units, and that no trial compiles:
// other programs, units that take its header for the system's, and host sources.
#include "tune/tuner.h"

#include "core/strings.h"
#include "ptx/origin.h"
#include "scan/scan.h"

static bool is_shared_with_others(const Tuner *tuner, const char *path) {
    Unit **units = project_units(tuner);
    return FIND(other, units,
                !unit_is_tuned(tuner, other) &&
                    (text_equal(other->file, path) ||
                     unit_inclusion(other, path, tuner->includes) == INCLUSION_POSSIBLE));
}

// With the same command, so with the same types.
static bool is_built_for_others(const Tuner *tuner, const char *path) {
    return FIND(unit, tuner->units,
                unit_reads(unit, path) &&
                    FIND(source, unit->sources, untuned_targets(tuner, source->build->unit)));
}

static bool is_system_header_of_some(const Tuner *tuner, const char *path) {
    FOR_EACH (tuned, tuner->units)
        FOR_EACH (source, tuned->sources) {
            const Unit *unit = source->build->unit;
            Provenance provenance = {unit->folder, unit->file, .includes = unit->includes};
            if (is_system_header(&provenance, path) &&
                unit_inclusion(unit, path, tuner->includes) == INCLUSION_POSSIBLE)
                return true;
        }
    return false;
}

static bool is_host_source(const char *path) {
    return text_matches("\\.(c|cc|cpp|cxx|C)$", path);
}

static bool is_host_file(const char *path) {
    return is_host_source(path) || is_header_name(path);
}

// A build's log may hold only nvcc's commands, so the working folder is searched.
static const char **host_files(Tuner *tuner) {
    if (tuner->host_files)
        return tuner->host_files;
    const char **found = NULL;
    tuner->has_unread_folder = !add_files_under(&found, tuner->folder, is_host_file, NULL);
    FOR_EACH (file, tuner->commands[0]->request.program.files)
        if (is_host_file(file))
            APPEND(found, file);
    tuner->host_files = EMPTY_LIST;
    FOR_EACH (file, found) {
        const char *path = text_take(resolved_path(".", file));
        if (!FIND(unit, tuner->units, unit_reads(unit, path)))
            APPEND(tuner->host_files, path);
    }
    return tuner->host_files;
}

static bool is_named_by_host(Tuner *tuner, const SourceMacro *macro) {
    const char *names = text_join("|", macros_leading_to(&tuner->sources, macro));
    g_autoptr(GRegex) pattern = g_regex_new(text_format("\\b(%s)\\b", names), G_REGEX_RAW, 0, NULL);
    FOR_EACH (path, host_files(tuner)) {
        g_autofree char *text = NULL;
        if (!pattern || !g_file_get_contents(path, &text, NULL, NULL) ||
            g_regex_match(pattern, text, 0, NULL))
            return true;
    }
    return tuner->has_unread_folder;
}

// Types were asked only of the CUDA units, and a host source may give a template or a macro others.
static void meet_host_sources(Tuner *tuner, MathUse *use) {
    if (FIND(unit, tuner->units, text_equal(unit->file, use->file->path)) ||
        !use_is_generic(&tuner->sources, use))
        return;
    const char **files = host_files(tuner);
    if (!tuner->has_unread_folder && !FIND(path, files, is_host_source(path)))
        return;
    if (use->head->macro && !use->head->is_for_device && !use->is_for_host_too)
        use->is_for_host_too = is_named_by_host(tuner, use->head->macro);
    use->has_unseen_types = use->is_for_host_too;
}

void meet_neighbours(Tuner *tuner, MathUse *use) {
    if (use->obstacle || use->is_in_others != ANSWER_UNKNOWN)
        return;
    bool is_in_other_units = is_shared_with_others(tuner, use->file->path);
    use->is_in_others = ANSWER(is_in_other_units || is_built_for_others(tuner, use->file->path));
    if (use->is_overloaded && is_in_other_units)
        use->obstacle = "units outside this program have it too, perhaps with other types";
    else if (is_system_header_of_some(tuner, use->file->path))
        use->obstacle = "another unit reads its file as a system header, through -isystem";
    else
        meet_host_sources(tuner, use);
}
