/* What a nested stack was evaluated from, apart from its parameters, and how much it holds. A stack
 * has a footprint only if nothing in it can change by itself. Each field counts every depth. */
#pragma once

#include "db/rows.h"

G_BEGIN_DECLS

typedef struct {
  Value *files; /* a map whose keys are paths; nullable */
  size_t resources;
  bool has_effects;
} Footprint;

void footprint_clear(Footprint *footprint);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Footprint, footprint_clear)

void footprint_add_file(Footprint *footprint, const char *path);
/* Adds the footprint of a stack's row. */
void footprint_add_stored(Footprint *footprint, const StackRow *row);
/* For a stack's row. It does not depend on the order in which things were added. */
Value *footprint_pack(const Footprint *footprint);

/* Whether the row has a footprint, with no file that is a key of `changed_files` (nullable). */
bool footprint_is_intact(const StackRow *row, const Value *changed_files);
size_t footprint_resources(const StackRow *row);
bool footprint_has_effects(const StackRow *row);

G_END_DECLS
