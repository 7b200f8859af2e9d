// Records in a run's result which sources it was built from, so that a scan can tell if they
// changed.
#include "core/strings.h"
#include "run/program.h"

void run_note_sources(RunResult *result, const UserProgram *program) {
    const char **paths = NULL;
    FOR_EACH (source, program->sources)
        FOR_EACH (file, source->files)
            list_add_once(&paths, file);
    result->root = text_take(resolved_path(".", "."));
    FOR_EACH (path, paths) {
        RunSource *source = run_source_read(path, result->root);
        if (source)
            APPEND(result->sources, source);
    }
}
