/* Validates a tree of templates, and renders it if it is valid. The bytes are the root template,
 * and after each line "#-- NAME" another file, as in the conformance cases. */
#include "tests/fuzz/fuzz.h"

#include <string.h>

#define NEXT_FILE "\n#-- "

static void add_files(Input *input, const char *at, const char *end) {
  g_autofree char *name = g_strdup("main.yaml");
  for (const char *next; (next = memmem(at, end - at, NEXT_FILE, strlen(NEXT_FILE)));) {
    const char *title = next + strlen(NEXT_FILE);
    const char *title_end = memchr(title, '\n', end - title);
    if (!title_end)
      break;
    fuzz_input_add(input, name, at, next + 1 - at);
    g_free(name);
    name = g_strndup(title, title_end - title);
    at = title_end + 1;
  }
  fuzz_input_add(input, name, at, end - at);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autoptr(Input) input = fuzz_input_new();
  add_files(input, (const char *)data, (const char *)data + size);
  if (fuzz_validate(input))
    fuzz_render(input);
  return 0;
}
