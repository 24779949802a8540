#include "base/uuid.h"

#include <errno.h>
#include <sys/random.h>

void random_fill(void *bytes, size_t length) {
  for (size_t done = 0; done < length;) {
    ssize_t got = getrandom((char *)bytes + done, length - done, 0);
    if (got < 0 && errno != EINTR)
      g_error("the system's random generator failed: %s", g_strerror(errno));
    done += MAX(got, 0);
  }
}

Value *uuid_new(void) {
  /* One system call serves many ids. */
  static _Thread_local uint8_t pool[64][16];
  static _Thread_local size_t left;
  if (!left) {
    random_fill(pool, sizeof pool);
    left = G_N_ELEMENTS(pool);
  }
  uint8_t *bytes = pool[--left];
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;

  char text[36];
  char *out = text;
  for (size_t i = 0; i < sizeof pool[0]; i++) {
    if (i == 4 || i == 6 || i == 8 || i == 10)
      *out++ = '-';
    *out++ = "0123456789abcdef"[bytes[i] >> 4];
    *out++ = "0123456789abcdef"[bytes[i] & 0xf];
  }
  return value_string_sized(text, sizeof text);
}
