// SHA-256 with the processor's own instructions, where it has them. A program may copy gigabytes
// back from a GPU, and GLib's hashes a fifth of one a second.
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    GChecksum *portable; // if not NULL, it does the work
    uint32_t state[8];
    uint64_t length;
    uint8_t pending[64];
} Sha256;

Sha256 sha256_start(void);
void sha256_add(Sha256 *hash, const void *bytes, size_t size);

// Of what has been added so far; more may follow.
void sha256_text(const Sha256 *hash, char text[static 65]);
void sha256_clear(Sha256 *hash);
