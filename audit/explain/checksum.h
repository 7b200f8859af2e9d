// Tells whether two builds of a subject have the same code.
#pragma once

#include "compile/build.h"

// Equal only for builds that compute alike, so that one audit serves both.
char *checksum_of_unit(const Build *build);

// Of the instructions that the subject reaches, whatever else the user's file holds. It leaves out
// tables, and so proves less than the other.
char *checksum_of_subject(const Build *build, GError **error);
