#include "core/number.h"

#include "core/integer_judge.h"

#include <inttypes.h>
#include <mpfr.h>
#include <stdlib.h>

// Holds any 64-bit integer, and leaves room to round to odd before rounding to a float.
enum { PARSE_PRECISION = 128 };

static bool is_hexadecimal(const char *digits) {
    return g_ascii_strncasecmp(digits, "0x", 2) == 0;
}

static const char *skip_sign(const char *text) {
    return text + (*text == '-' || *text == '+');
}

// Checks the syntax, and gives the nearest double.
static bool parse_double(const char *text, double *value) {
    const char *digits = skip_sign(text);
    if (g_ascii_strcasecmp(digits, "pi") == 0) {
        *value = *text == '-' ? -G_PI : G_PI;
        return true;
    }
    char *end = NULL;
    *value = g_ascii_strtod(text, &end);
    if (end == text || g_ascii_isspace(*text))
        return false;
    return *end == '\0' || (isfinite(*value) && g_ascii_tolower(*end) == 'f' && end[1] == '\0');
}

static int read_exactly(mpfr_t exact, const char *text) {
    return mpfr_strtofr(exact, text, NULL, is_hexadecimal(skip_sign(text)) ? 16 : 10, MPFR_RNDZ);
}

static uint64_t round_once(const char *text, Type type, double value) {
    if (type == TYPE_F64 || !isfinite(value))
        return bits_of(type, value);
    uint64_t below = bits_of(type, nextafter(value, 0));
    uint64_t above = bits_of(type, nextafter(value, copysign(INFINITY, value)));
    if (below == above)
        return below;
    // The double is at or beside a tie of the narrower type, so the rest of the digits decide.
    MPFR_DECL_INIT(exact, PARSE_PRECISION);
    bool truncated = read_exactly(exact, text) != 0;
    mpfr_abs(exact, exact, MPFR_RNDN);
    int side = mpfr_cmp_d(exact, fabs(value));
    if (side == 0 && !truncated)
        return bits_of(type, value);
    uint64_t nearest = bits_of(type, value);
    bool is_tie = (double_bits(value) & 0xff) == 0;
    return !is_tie ? nearest : side < 0 ? below : above;
}

static bool parse_integer(const char *text, Type type, uint64_t *bits, GError **error) {
    MPFR_DECL_INIT(exact, PARSE_PRECISION);
    bool whole = g_ascii_strcasecmp(skip_sign(text), "pi") != 0 && read_exactly(exact, text) == 0 &&
                 mpfr_integer_p(exact);
    if (!whole)
        return fail_input(error, "'%s' is not a whole number", text);
    bool fits = false;
    if (type_is_signed_integer(type)) {
        long value = mpfr_get_si(exact, MPFR_RNDZ);
        *bits = (uint64_t)value & type_mask(type);
        fits = mpfr_fits_slong_p(exact, MPFR_RNDZ) &&
               (uint64_t)(value < 0 ? ~value : value) < type_sign_bit(type);
    } else {
        *bits = mpfr_get_ui(exact, MPFR_RNDZ);
        fits = mpfr_fits_ulong_p(exact, MPFR_RNDZ) && *bits <= type_mask(type);
    }
    return fits || fail_input(error, "%s cannot hold %s", type_cuda_name(type), text);
}

bool number_parse(const char *text, Type type, uint64_t *bits, GError **error) {
    if (type == TYPE_BOOL && (g_str_equal(text, "true") || g_str_equal(text, "false"))) {
        *bits = text[0] == 't';
        return true;
    }
    double value = 0;
    if (!parse_double(text, &value))
        return fail_input(
            error, "'%s' is not a number: write one like -1.5, 2e-3, 0x1p-4, inf or pi", text);
    if (!type_is_float(type) && !type_is_fp8(type))
        return parse_integer(text, type, bits, error);
    *bits = type_is_fp8(type) ? fp8_holding(type, value) : round_once(text, type, value);
    return true;
}

static NumberText integer_text(Type type, uint64_t bits) {
    NumberText number;
    bool negative = type_is_signed_integer(type) && (bits & type_sign_bit(type));
    g_snprintf(number.text, sizeof number.text, "%s%" PRIu64, negative ? "-" : "",
               negative ? -bits & type_mask(type) : bits);
    return number;
}

NumberText number_hex(Type type, uint64_t bits) {
    NumberText number = {"nan"};
    double value = value_of(type, bits);
    if (isnan(value))
        return number;
    // Past 2^53 a double would round the integer, so its own digits stand before the exponent.
    if (!type_is_float(type) && isfinite(value) && fabs(value) >= 0x1p53)
        g_snprintf(number.text, sizeof number.text, "%s0x%" PRIx64 "p+0", value < 0 ? "-" : "",
                   value < 0 ? -bits : bits);
    else
        g_snprintf(number.text, sizeof number.text, "%a", value);
    return number;
}

NumberText number_rounded(double value, int digits) {
    NumberText number = {"nan"};
    if (isnan(value))
        return number;
    g_snprintf(number.text, sizeof number.text, "%.*g", digits, value);
    char *mark = strchr(number.text, 'e');
    if (!mark)
        return number;
    long exponent = strtol(mark + 1, NULL, 10);
    if (exponent > 0 && exponent < 6)
        g_snprintf(number.text, sizeof number.text, "%.0f", g_ascii_strtod(number.text, NULL));
    else
        g_snprintf(mark, 8, "e%ld", exponent);
    return number;
}

NumberText number_decimal(Type type, uint64_t bits) {
    if (type_is_fp8(type))
        return number_rounded(value_of(type, bits), 6);
    if (!type_is_float(type))
        return integer_text(type, bits);
    double value = value_of(type, bits);
    for (int digits = 1;; digits++) {
        NumberText number = number_rounded(value, digits);
        uint64_t again = 0;
        if (isnan(value) || (number_parse(number.text, type, &again, NULL) && again == bits))
            return number;
    }
}

NumberText number_grouped(uint64_t count) {
    NumberText digits = integer_text(TYPE_U64, count);
    NumberText number = {{0}};
    char *out = number.text;
    for (size_t i = 0, length = strlen(digits.text); i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits.text[i];
    }
    return number;
}

char *point_text(const Signature *signature, const Input *input, const char *separator) {
    GString *text = g_string_new(NULL);
    for (int a = 0; a < signature->arity; a++)
        g_string_append_printf(text, "%s%s", a ? separator : "",
                               number_decimal(signature->arguments[a], input->bits[a]).text);
    return g_string_free(text, FALSE);
}
