/* Error messages that both drivers share. */
#include "db/driver.h"

#include "base/error.h"

#include <inttypes.h>

bool session_corrupt(const Session *session, const char *what, GError **error) {
  return fail(error, ERROR_DATABASE, "%s is corrupt: %s; restore it from a backup", session->name,
              what);
}

bool session_foreign(const Session *session, GError **error) {
  return fail(error, ERROR_DATABASE, "%s is not a hearth database%s", session->name,
              session->driver->dialect == DIALECT_SQLITE
                  ? "; choose another file"
                  : ": its schema \"hearth\" holds something else; choose another database");
}

bool session_absent(const Session *session, GError **error) {
  return fail(error, ERROR_NOT_FOUND, "there is no database at %s", session->name);
}

bool session_gave_up(const Session *session, GError **error) {
  return fail(error, ERROR_DATABASE, "gave up waiting for %s, which %s", session->name,
              session->driver->dialect == DIALECT_SQLITE ? "another process keeps busy"
                                                         : "is busy or does not answer");
}

bool session_check_format(const Session *session, int64_t version, int64_t newest, GError **error) {
  if (version < 0)
    return session_foreign(session, error);
  return version <= newest || fail(error, ERROR_DATABASE,
                                   "%s is from a newer hearth: it has format %" PRId64
                                   ", and this one reads up to %" PRId64,
                                   session->name, version, newest);
}
