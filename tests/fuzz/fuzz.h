/* A fuzz target is one function, which libFuzzer and driver.c both know how to run. */
#pragma once

#include "templates/input.h"

#include <stddef.h>
#include <stdint.h>

/* Aborts on a fault; otherwise gives 0. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* An input that is cut off from the disk: its root is /main.yaml, and it has no files yet. */
Input *fuzz_input_new(void);
/* Adds /NAME. It is also an environment if its name starts with "env". */
void fuzz_input_add(Input *input, const char *name, const char *bytes, size_t length);
/* Each runs that command, with no plugin path and small limits, checks what would be shown to the
 * user, and tells whether it succeeded. */
bool fuzz_validate(Input *input);
bool fuzz_render(Input *input);
