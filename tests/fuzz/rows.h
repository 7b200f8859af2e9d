// What holds for any bytes given as --inputs: they give rows or an error that blames the input,
// and the size of a batch changes neither.
#pragma once

#include "support/input_rows.h"

#include <string.h>

static void check_rows(const void *data, size_t size) {
    static const InputColumns columns = {
        {3, {TYPE_F32, TYPE_F16, TYPE_I32}, TYPE_F32, 0}, {"x", "y", "n"}, {false, true, true}};
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) singly = read_input_rows(data, size, &columns, 1, &error);
    g_autoptr(GArray) together = read_input_rows(data, size, &columns, 64, NULL);
    if (!singly) {
        g_assert_null(together);
        g_assert_cmpint(status_of_error(error), ==, STATUS_BAD_INPUT);
        return;
    }
    g_assert_nonnull(together);
    g_assert_cmpuint(singly->len, >, 0);
    g_assert_cmpuint(singly->len, ==, together->len);
    g_assert_true(memcmp(singly->data, together->data, singly->len * sizeof(Input)) == 0);
}
