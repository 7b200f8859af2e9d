// Documents as JSON files, and the tables that map each result to its keys. Other tables nest
// these, and fields_equal() compares by them.
#pragma once

#include "core/fields.h"
#include "result/document.h"

DECLARE_SCHEMA(Environment);
DECLARE_SCHEMA(Argument);
DECLARE_SCHEMA(WitnessText);
DECLARE_SCHEMA(Maximum);
DECLARE_SCHEMA(InputRegion);
DECLARE_SCHEMA(Finding);
DECLARE_SCHEMA(Breach);
DECLARE_SCHEMA(Speedups);
DECLARE_SCHEMA(Throughput);
DECLARE_SCHEMA(GateLimits);
DECLARE_SCHEMA(InputSample);
DECLARE_SCHEMA(CodePlace);
DECLARE_SCHEMA(Result);
DECLARE_SCHEMA(ScanBaseline);
DECLARE_SCHEMA(TextureTimings);
DECLARE_SCHEMA(NamedText);
DECLARE_SCHEMA(NamedFigure);

// clang-format off
#define BY_METRIC(array, traits) FIELD_AS("max_ulp", array[METRIC_ULP], traits), /* NOLINT */ \
    FIELD_AS("max_abs", array[METRIC_ABS], traits), FIELD_AS("max_rel", array[METRIC_REL], traits) // NOLINT
// clang-format on

// The place of a key that the document's other keys call for and that it lacks, or NULL.
const char *missing_key(const Document *document);

// For a member that is a Type, and one that points to a Document.
extern const FieldCodec type_codec, document_codec;

// Each kind of Document has a table of all its keys but "format" and "kind".
DECLARE_SCHEMA(AuditDocument);
DECLARE_SCHEMA(EvalDocument);
DECLARE_SCHEMA(CheckDocument);
DECLARE_SCHEMA(DiffDocument);
DECLARE_SCHEMA(ExplainDocument);
DECLARE_SCHEMA(TextureDocument);
DECLARE_SCHEMA(RunDocument);
DECLARE_SCHEMA(TuneDocument);
DECLARE_SCHEMA(ScanDocument);
DECLARE_SCHEMA(RulesDocument);
DECLARE_SCHEMA(ListDocument);
DECLARE_SCHEMA(DoctorDocument);

// Refuses a file that is truncated, malformed or of a newer format, and names the key at fault.
Document *saved_load(const char *path, GError **error);
Document *saved_parse(const char *path, const char *text, GError **error);

char *saved_text(const Document *document);
