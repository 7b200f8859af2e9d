// Netpbm's grey images, plain (P2) and raw (P5).
#include "texture/texels.h"

#include <stdint.h>

enum { END = -1 };

// A failure to read shows as an early end.
static int next_byte(GInputStream *stream) {
    return g_buffered_input_stream_read_byte(G_BUFFERED_INPUT_STREAM(stream), NULL, NULL);
}

// A comment reads as the line break that ends it.
static int next_character(GInputStream *stream) {
    int c = next_byte(stream);
    if (c == '#')
        while (c != END && c != '\n' && c != '\r')
            c = next_byte(stream);
    return c;
}

// Takes the one blank that follows too. Gives END for anything but a number that an int holds.
static int next_number(GInputStream *stream) {
    int c = next_character(stream);
    while (c != END && g_ascii_isspace(c))
        c = next_character(stream);
    if (c == END || !g_ascii_isdigit(c))
        return END;
    int64_t number = 0;
    for (; c != END && g_ascii_isdigit(c) && number <= INT32_MAX; c = next_character(stream))
        number = number * 10 + (c - '0');
    return number <= INT32_MAX && (c == END || g_ascii_isspace(c)) ? (int)number : END;
}

static int next_raw(GInputStream *stream, int max_value) {
    int high = max_value > UINT8_MAX ? next_byte(stream) : 0;
    int low = next_byte(stream);
    return high == END || low == END ? END : high << 8 | low;
}

static bool read_header(GInputStream *stream, int max_samples, PgmHeader *header, GError **error) {
    if (stream_starts_with(stream, "P3") || stream_starts_with(stream, "P6"))
        return fail_input(error, "a PPM image has three channels, but a texture has 1, 2 or 4: "
                                 "save it as grey, or as .npy with a fourth channel");
    if (!stream_starts_with(stream, "P2") && !stream_starts_with(stream, "P5"))
        return fail_input(error, "this is neither a PGM image nor a .npy array: convert it to one");
    next_byte(stream);
    next_byte(stream);
    header->width = next_number(stream);
    header->height = next_number(stream);
    header->max_value = next_number(stream);
    if (header->width < 1 || header->height < 1 || header->max_value < 1 ||
        header->max_value > UINT16_MAX)
        return fail_input(
            error, "the PGM header needs a width, a height and a largest value of 1 to 65535");
    return header->width <= max_samples / header->height ||
           fail_input(error, "the image is %dx%d, beyond the limit of %d texels: crop it",
                      header->width, header->height, max_samples);
}

static bool read_samples(GInputStream *stream, const PgmHeader *header, bool raw, GArray *samples,
                         GError **error) {
    int count = header->width * header->height;
    for (int i = 0; i < count; i++) {
        int sample = raw ? next_raw(stream, header->max_value) : next_number(stream);
        if (sample == END)
            return fail_input(error,
                              "only %d of the %dx%d image's %d texels can be read: save it again",
                              i, header->width, header->height, count);
        if (sample > header->max_value)
            return fail_input(error,
                              "the texel at %d,%d is %d, above the header's largest value of %d",
                              i % header->width, i / header->width, sample, header->max_value);
        g_array_append_val(samples, sample);
    }
    // A header that ends in CRLF would shift every raw sample by a byte, and leave one over.
    int after = raw ? next_byte(stream) : next_number(stream);
    return after == END || (raw && after == 'P' && next_byte(stream) == '5') ||
           fail_input(error, "more data follows the %dx%d image's texels: check the size%s",
                      header->width, header->height,
                      raw ? ", and write the file in binary mode, with no line break at its end"
                          : "");
}

GArray *pgm_read(GInputStream *stream, int max_samples, PgmHeader *header, GError **error) {
    bool raw = stream_starts_with(stream, "P5");
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    bool read = read_header(stream, max_samples, header, error) &&
                read_samples(stream, header, raw, samples, error);
    return read ? g_steal_pointer(&samples) : NULL;
}
