/* What the store needs of a database. Private to db/. */
#pragma once

#include "db/store.h"

G_BEGIN_DECLS

typedef enum { DIALECT_SQLITE, DIALECT_POSTGRESQL, DIALECT_COUNT } Dialect;

typedef enum {
  CELL_INTEGER,
  CELL_TEXT,  /* may hold NUL */
  CELL_CODED, /* a stored value in a TEXT column, which is told apart from plain text */
  CELL_BYTES, /* in a BLOB column */
} CellKind;

/* A statement's argument, or a column of its result. */
typedef struct {
  CellKind kind;
  bool is_null;
  bool is_transient; /* an argument whose bytes may change before the statement runs */
  int64_t integer;
  const char *bytes; /* in a result they end in NUL, and last until the next step */
  size_t length;
} Cell;

typedef struct Driver Driver;

/* The callback that can cancel a wait; see StoreConfig. */
typedef struct {
  bool (*should_give_up)(void *data); /* nullable */
  void *data;
} Waiter;

/* A wait polls its Waiter at least this often. */
enum { WAIT_SLICE_MICROSECONDS = 50000 };

static inline Waiter waiter_of(const StoreConfig *config) {
  return (Waiter){config->should_give_up, config->data};
}

static inline bool waiter_gives_up(const Waiter *waiter) {
  return waiter->should_give_up && waiter->should_give_up(waiter->data);
}

/* A driver's own structs begin with these. */
typedef struct {
  const Driver *driver;
  char *name; /* for messages */
  Stats *stats;
  Waiter waiter;
  bool is_snapshot; /* it does not see later commits, so the store must be opened again for them */
} Session;

typedef struct {
  Session *session;
} Cursor;

struct Driver {
  Dialect dialect;
  /* Gives the table, name and type (INTEGER, TEXT or BLOB) of every column, table by table. */
  const char *catalog;

  Session *(*connect)(const StoreConfig *config, StoreMode mode, GError **error);
  void (*disconnect)(Session *session);
  void (*rest)(Session *session); /* nullable */
  /* Of a snapshot, or a database in an older format: whether it has been written since it was
   * read. NULL if it cannot tell. */
  bool (*has_changed)(Session *session);
  /* 0 for an empty database. Refuses one that is not ours or is newer, and leaves it as it is. */
  bool (*read_format)(Session *session, int64_t newest, int64_t *version, GError **error);
  /* Sets up a database that has proved to be ours, or empty. NULL if there is nothing to do. */
  bool (*adopt)(Session *session, StoreMode mode, int64_t version, GError **error);
  bool (*write_format)(Session *session, int64_t version, GError **error);
  /* Runs statements of the schema. */
  bool (*define)(Session *session, const char *sql, GError **error);
  /* Adjusts the indexes after define() has made that format. NULL if there is nothing to do. */
  bool (*adapt_indexes)(Session *session, int64_t version, GError **error);
  /* Outside a transaction: leaves no trace of deleted rows in its files. NULL if it cannot. */
  bool (*compact)(Session *session, GError **error);

  /* One writing transaction runs at a time, across all processes. A reading one is a snapshot. */
  bool (*begin)(Session *session, bool writes, GError **error);
  /* Tells whether it committed. */
  bool (*end)(Session *session, bool commits, GError **error);

  /* `sql` is static. If it is wrong, running the cursor says so. */
  Cursor *(*open)(Session *session, const char *sql);
  /* Arguments and columns count from 0. */
  void (*bind)(Cursor *cursor, int index, const Cell *cell);
  /* Starts the statement without waiting for it. NULL where waiting costs nothing. */
  void (*send)(Cursor *cursor);
  int (*step)(Cursor *cursor, GError **error);
  /* Runs it for its effect. In a transaction its error may come from a later step, or the end. */
  bool (*run)(Cursor *cursor, GError **error);
  /* Where CELL_TEXT is expected, it may give CELL_CODED. */
  Cell (*column)(Cursor *cursor, int index, CellKind expected);
  void (*close)(Cursor *cursor);

  /* Gives NULL and no error if another holds it. */
  void *(*lock)(Session *session, const char *name, GError **error);
  void (*unlock)(void *lock);
  char *(*holder)(Session *session, const char *name);
};

/* These give false. */
bool session_corrupt(const Session *session, const char *what, GError **error);
bool session_foreign(const Session *session, GError **error);
bool session_absent(const Session *session, GError **error);
bool session_gave_up(const Session *session, GError **error);

bool session_check_format(const Session *session, int64_t version, int64_t newest, GError **error);

G_END_DECLS
