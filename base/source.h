/* The text of a file, kept so that diagnostics can quote it. */
#pragma once

#include "base/value.h"

G_BEGIN_DECLS

typedef struct {
  char *name; /* as shown to the user */
  GString *text;
  GHashTable *secrets;   /* a line's number to its Marks (GArray) that an excerpt must not show */
  GHashTable *hidden;    /* the Values that those came from */
  GPtrArray *overridden; /* Value: those that lost to a later one with the same key */
  bool is_withheld;      /* it may have secrets at unknown places, so every excerpt is empty */
  GArray *long_values;   /* where each scalar of several lines starts and ends, in order */
  GArray *lines;         /* size_t: where each line starts; filled when first needed */
  /* Where the last excerpt began, so that many excerpts of one long line do not each rescan it. */
  Mark quoted;
  size_t quoted_offset;
} Source;

/* Decodes UTF-8, UTF-16 or UTF-32. If the bytes are none of these, `*bad` gets the place (its line
 * is 0 otherwise) and the text has replacement characters. */
Source *source_new(const char *name, const char *bytes, size_t length, Mark *bad);
Source *source_ref(Source *source); /* nullable */
void source_unref(Source *source);  /* nullable */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_unref)

/* Keeps a value that was parsed from this source out of excerpts. */
void source_hide(Source *source, const Value *value);
/* The same for the values of duplicate keys, which are not in the parsed document. */
void source_hide_overridden(Source *source);
/* Parsers call this for each multi-line scalar, in order, since a Mark does not say where one
 * ends. */
void source_note_long_value(Source *source, Mark start, Mark end);
/* One line with the hidden parts masked, character for character. */
char *source_excerpt(Source *source, uint32_t line);
/* The same for up to `part.width` characters from `part` on. */
char *source_excerpt_part(Source *source, Mark part);

/* Moves a mark over the text from `from` to `to`. */
void mark_advance(Mark *mark, const char *from, const char *to);

G_END_DECLS
