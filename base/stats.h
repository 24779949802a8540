/* The counters behind --stats. Each is raised where its work happens. */
#pragma once

#include <stdint.h>

typedef struct {
  int64_t rows_read, rows_written, commits, stacks_loaded, templates_parsed;
} Stats;
