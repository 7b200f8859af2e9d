// The headers of kernels/include, which code compiled at run time may include wherever the program
// is installed.
#include "compile/toolkit.h"

extern const Embedded precise_header;
extern const Embedded safe_header;
extern const Embedded swizzle_header;
extern const Embedded tex_header;
extern const Embedded vec_header;

const PublicHeader public_headers[PUBLIC_HEADER_COUNT] = {
    {"mathaudit/precise.cuh", &precise_header}, {"mathaudit/safe.cuh", &safe_header},
    {"mathaudit/swizzle.cuh", &swizzle_header}, {"mathaudit/tex.cuh", &tex_header},
    {"mathaudit/vec.cuh", &vec_header},
};
