/* Everything that a deployment is made from. Once stored, it stands in for the disk. */
#pragma once

#include "base/limits.h"

G_BEGIN_DECLS

typedef struct {
  Value *template_path;     /* absolute, like every path here */
  Value *environment_paths; /* a list */
  Value *parameters;        /* given apart from any file: a map */
  Value *options;           /* a map that the API keeps with a stack, such as its tags; nullable */
  Value *git;               /* see input_git(); nullable */
  GHashTable *files;        /* path to GBytes: every file read so far */
  bool is_closed;           /* `files` is all there is; the disk is not looked at */
  GHashTable *earlier;      /* files to fall back on; see input_inherit(). Nullable */
  bool prefers_earlier;
} Input;

/* The files of an API request are not on disk. Their paths are PREFIX/KEY, with the key from the
 * request's `files`, or PREFIX:NAME for its inline template and environment. A file name inside
 * such a file is looked up as a key. The prefix is stored in databases, so it cannot change. */
#define REQUEST_PREFIX "/<sent>"

static inline bool path_is_in_request(const char *path) {
  return g_str_has_prefix(path, REQUEST_PREFIX);
}

/* Paths are taken from the current folder. `environments` (NULL-terminated) and `parameters` are
 * nullable, and so is `template_path` if input_inherit() follows. Reads nothing yet. */
Input *input_new(const char *template_path, const char *const *environments,
                 const Value *parameters);
/* Closed, and so far without files. `description` is from input_describe(). */
Input *input_new_closed(const Value *description, GError **error);
/* Puts a stored input's environments, as they were stored, and its parameters before the input's
 * own. Without a template of its own, the input takes the stored one too. The stored copies of
 * other files serve where the disk has none. */
void input_inherit(Input *input, const Input *stored, const Limits *limits);
/* The input as a map, without its files. */
Value *input_describe(const Input *input);
/* The result of git_describe(), once the files have been read. A closed input has it stored. */
Value *input_git(const Input *input);
/* input_describe() plus the git commit, for a saved plan or a worker, which cannot run git. */
Value *input_describe_with_git(const Input *input);
/* The files as a map of paths to base64, and back. */
Value *input_pack_files(const Input *input);
void input_unpack_files(Input *input, const Value *files);
void input_free(Input *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Input, input_free)

/* Borrowed. A file is read once, so that a run sees one version of it. */
GBytes *input_file(Input *input, const char *path, const Limits *limits, GError **error);
/* One of the input's files, parsed; NULL if it is not there or does not parse. */
Value *input_document(const Input *input, const char *path, const Limits *limits);
/* The path that a file at `from` (absolute, or "." for the command line) means by `name`. URLs
 * other than file: are refused. */
char *input_resolve(const char *from, const Value *name, GError **error);
/* A path as messages show it. */
char *input_display_name(const char *path);
/* What get_file gives: the text, or for other bytes their base64, as Heat's client sends it. */
Value *input_file_value(GBytes *content);

G_END_DECLS
