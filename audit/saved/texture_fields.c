// The JSON of a texture's audit, of a conformance run, and of recorded timings.
#include "result/texture.h"
#include "saved/saved.h"

// clang-format off
#define BY_WAY(array, traits) \
    FIELD_AS("precise", array[WAY_PRECISE], traits), FIELD_AS("fast", array[WAY_FAST], traits) // NOLINT

DESCRIBE(TextureSettings, FIELD(texel, REQUIRED), FIELD(size, REQUIRED), FIELD(dimensions, REQUIRED),
         FIELD(memory, REQUIRED), FIELD(pitch, PRESENT), FIELD(read, REQUIRED), FIELD(filter, REQUIRED),
         FIELD(address, REQUIRED), FIELD(normalized_coords, REQUIRED), FIELD(border, REQUIRED | AUDITED),
         FIELD(texels, PRESENT), FIELD(fetch, REQUIRED))
DESCRIBE_VIEW(FetchedValues, TexturePoint, BY_WAY(values, REQUIRED | AUDITED))
DESCRIBE(TexturePoint, FIELD(at, REQUIRED | AUDITED), FIELD(want, REQUIRED | AUDITED),
         GROUPED("values", FetchedValues, REQUIRED))
DESCRIBE_VIEW(GrowthErrors, Growth, BY_WAY(max_abs, PRESENT))
DESCRIBE(Growth, FIELD(width, REQUIRED), FIELD(inputs, REQUIRED),
         GROUPED("max_abs", GrowthErrors, REQUIRED), FIELD(coordinate_rounding, REQUIRED))
DESCRIBE(TextureCheck, FIELD(name, REQUIRED), FIELD(claim, REQUIRED), FIELD(passed, PRESENT),
         FIELD(skipped, PRESENT), FIELD(cases, REQUIRED), FIELD(failures, REQUIRED),
         FIELD(first_failure, PRESENT))
DESCRIBE(TextureRun, FIELD(model, PRESENT), NESTED(checks, TextureCheck, OMITTED),
         NESTED(descriptor, TextureSettings, OMITTED), FIELD(error, 0), FIELD(cause, 0),
         FIELD(remedy, 0), NESTED(points, TexturePoint, OMITTED), NESTED(growth, Growth, NULLABLE),
         FIELD(message, REQUIRED), ABSENT_KEYS)
DESCRIBE_VIEW(TextureAudit, Audit, NESTED(environment, Environment, REQUIRED), FIELD(warnings, OMITTED),
              NESTED(results, Result, OMITTED))
DESCRIBE_VIEW(TextureDocument, Document, VIEWED(audit, TextureAudit, INLINED | REQUIRED | POINTED),
              NESTED(texture, TextureRun, INLINED | REQUIRED),
              NAMED(verdict, GateVerdict, verdict_names, REQUIRED))

DESCRIBE(TextureTiming, NESTED(descriptor, TextureSettings, REQUIRED),
         NESTED_AS("precise", ways[WAY_PRECISE], Throughput, REQUIRED),
         NESTED_AS("fast", ways[WAY_FAST], Throughput, REQUIRED))
DESCRIBE(TextureTimings, NESTED(timings, TextureTiming, REQUIRED))
