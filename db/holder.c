/* The name under which this process holds locks. */
#include "db/lock.h"

#include <unistd.h>

char *describe_this_process(void) {
  char machine[256] = "";
  gethostname(machine, sizeof machine - 1);
  g_autofree char *text =
      g_strdup_printf("process %d of %s on %s", getpid(), g_get_user_name(), machine);
  return g_utf8_make_valid(text, -1);
}
