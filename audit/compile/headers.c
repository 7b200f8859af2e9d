#include "compile/headers.h"

extern const Embedded safe_header;
extern const Embedded tex_header;

const PublicHeader public_headers[PUBLIC_HEADER_COUNT] = {
    {"mathaudit/safe.cuh", &safe_header},
    {"mathaudit/tex.cuh", &tex_header},
};
