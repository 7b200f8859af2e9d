// What passes between a guard and its child. The child answers each request twice: when it is ready
// to launch, which starts the clock, and when it is done.
#pragma once

#include "core/domain.h"
#include "core/error.h"

// Followed by the image, and then by a Domain or else by the columns of `count` rows.
typedef struct {
    int device_index;
    int serial;        // of the runner
    size_t image_size; // 0 if the child has it already
    char id[64];       // of the subject
    Signature signature;
    bool has_domain;
    uint64_t first;
    uint64_t count;
} GuardRequest;

// The second is followed by the column of results, if the request was for rows and succeeded.
typedef struct {
    char failure[256]; // empty on success
} GuardReply;

// Both return false if the other side has gone.
bool channel_send(int channel, const void *bytes, size_t size);
bool channel_receive(int channel, void *bytes, size_t size);
