#include "plan/request.h"

#include "core/sampling.h"

Request *request_new(void) {
    return RECORD(Request, .seed = DEFAULT_SEED, .shard_count = 1, .limits = LIMITS_NONE,
                  .timed = true);
}

size_t subjects_of_first_build(const Request *request) {
    Subject **subjects = request->subjects;
    size_t count = 0;
    while (count < list_length(subjects) &&
           text_equal(subjects[count]->built.name, subjects[0]->built.name))
        count++;
    return count;
}

void request_close(Request *request) {
    g_clear_pointer(&request->revision, revision_free);
}
