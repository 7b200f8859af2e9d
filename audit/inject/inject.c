// The injected library's start and end, and its share of the program's calls to the driver.
#include "inject/inject.h"

Injection injection;

bool driver_succeeds(CUresult result, const char *doing, GError **error) {
    const char *words = NULL;
    if (result)
        cuGetErrorString(result, &words);
    return !result || fail_measure(error, "%s: %s", doing, words ? words : "an unknown error");
}
