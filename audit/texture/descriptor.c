#include "texture/descriptor.h"

#include "core/number.h"

const Type TEXEL_TYPES[] = {TYPE_F32, TYPE_F16, TYPE_U8, TYPE_I8, TYPE_U16, TYPE_I16, TYPE_I32};

static const char *const TEXEL_NAMES[TYPE_COUNT] = {
    [TYPE_F32] = "float",  [TYPE_F16] = "half",  [TYPE_U8] = "uchar", [TYPE_I8] = "char",
    [TYPE_U16] = "ushort", [TYPE_I16] = "short", [TYPE_I32] = "int",
};

const char *const MEMORY_NAMES[] = {"array", "pitch", NULL};
const char *const READ_NAMES[] = {"element", "normalized", NULL};
const char *const FILTER_NAMES[] = {"point", "linear", NULL};
const char *const ADDRESS_NAMES[] = {[cudaAddressModeWrap] = "wrap",
                                     [cudaAddressModeClamp] = "clamp",
                                     [cudaAddressModeMirror] = "mirror",
                                     [cudaAddressModeBorder] = "border",
                                     NULL};

bool texel_format_parse(const char *text, TexelFormat *format, GError **error) {
    for (int t = 0; t < TEXEL_TYPE_COUNT; t++) {
        const char *name = TEXEL_NAMES[TEXEL_TYPES[t]];
        if (!g_str_has_prefix(text, name))
            continue;
        const char *count = text + strlen(name);
        if (g_str_equal(count, "3"))
            return fail_input(error,
                              "%s has three channels, but a texture has 1, 2 or 4 (CUDA gives "
                              "cudaErrorInvalidChannelDescriptor): pad each texel to %s4",
                              text, name);
        if (count[0] == '\0' || (strchr("124", count[0]) && count[1] == '\0')) {
            *format = (TexelFormat){TEXEL_TYPES[t], count[0] ? count[0] - '0' : 1};
            return true;
        }
    }
    return fail_input(error,
                      "'%s' is not a texel format: use float, half, uchar, char, ushort, short or "
                      "int, alone or with 2 or 4 appended",
                      text);
}

static const char *channel_suffix(int channels) {
    return channels == 1 ? "" : channels == 2 ? "2" : "4";
}

DescriptorText texel_format_text(TexelFormat format) {
    DescriptorText name;
    g_snprintf(name.text, sizeof name.text, "%s%s", TEXEL_NAMES[format.type],
               channel_suffix(format.channels));
    return name;
}

bool descriptor_parse_size(const char *text, Descriptor *descriptor, GError **error) {
    g_auto(GStrv) sides = g_strsplit_set(text, "xX", 2);
    guint64 lengths[2] = {0, 0};
    bool valid = sides[0] != NULL;
    for (int i = 0; valid && sides[i]; i++)
        valid =
            g_ascii_string_to_unsigned(g_strstrip(sides[i]), 10, 1, INT32_MAX, &lengths[i], NULL);
    if (!valid)
        return fail_input(error,
                          "'%s' is not a texture's size: write W or WxH, such as 256 or 640x480, "
                          "each at least 1 and within the device's limit",
                          text);
    descriptor->width = (int)lengths[0];
    descriptor->height = (int)lengths[1];
    return true;
}

DescriptorText descriptor_size_text(const Descriptor *descriptor) {
    DescriptorText size;
    if (descriptor->height)
        g_snprintf(size.text, sizeof size.text, "%dx%d", descriptor->width, descriptor->height);
    else
        g_snprintf(size.text, sizeof size.text, "%d", descriptor->width);
    return size;
}

char *descriptor_options(const Descriptor *descriptor) {
    GString *text = g_string_new(NULL);
    g_string_printf(text, "--texel %s --size %s --memory %s --read %s --filter %s --address %s%s",
                    texel_format_text(descriptor->texel).text,
                    descriptor_size_text(descriptor).text, MEMORY_NAMES[descriptor->pitched],
                    READ_NAMES[descriptor->normalized_read], FILTER_NAMES[descriptor->linear],
                    ADDRESS_NAMES[descriptor->address],
                    descriptor->normalized_coords ? " --normalized-coords" : "");
    if (descriptor->pitch)
        g_string_append_printf(text, " --pitch %zu", descriptor->pitch);
    for (int c = 0; descriptor->address == cudaAddressModeBorder && c < descriptor->texel.channels;
         c++)
        g_string_append_printf(
            text, "%s%s", c ? "," : " --border ",
            number_decimal(descriptor_result_type(descriptor), descriptor->border[c]).text);
    return g_string_free(text, FALSE);
}

DescriptorText descriptor_fetch_text(const Descriptor *descriptor) {
    TexelFormat format = descriptor->texel;
    if (descriptor_result_type(descriptor) == TYPE_F32)
        format.type = TYPE_F32;
    DescriptorText name = texel_format_text(format);
    // CUDA has the vector types uchar2 and ushort4, but no scalars of those names.
    bool spelled_out = format.channels == 1 && name.text[0] == 'u';
    DescriptorText call;
    g_snprintf(call.text, sizeof call.text, "tex%dD<%s%s>", descriptor_dimensions(descriptor),
               spelled_out ? "unsigned " : "", name.text + spelled_out);
    return call;
}

size_t descriptor_row_bytes(const Descriptor *descriptor) {
    return (size_t)descriptor->width * (size_t)descriptor->texel.channels *
           (size_t)type_bits(descriptor->texel.type) / 8;
}

size_t descriptor_pitch(const Descriptor *descriptor, const TextureLimits *limits) {
    size_t step = limits->pitch_alignment;
    return descriptor->pitch ? descriptor->pitch
                             : (descriptor_row_bytes(descriptor) + step - 1) / step * step;
}
