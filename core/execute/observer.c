#include "core/execute/observer.h"

void observer_notify(const Observer *observer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  if (observer->notice)
    observer->notice(observer->data, text);
}
