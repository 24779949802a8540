/* The files of ui/page, which ui/embed compiles into the program. */
#pragma once

#include <stddef.h>

typedef struct {
  const char *name;
  const unsigned char *bytes;
  size_t length;
} PageFile;

/* Ends with an empty entry. */
extern const PageFile page_files[];
