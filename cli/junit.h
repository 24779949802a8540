/* Test results as JUnit XML, for CI services. */
#pragma once

#include "base/value.h"

/* `results` is from suite_run(). */
size_t count_failed_cases(const Value *results);
/* `files` is a list of such results. */
bool junit_write(const char *path, const Value *files, GError **error);
