#include "core/host/log.h"

#include "base/text.h"

static LogSink *log_sink;

void log_start(LogSink *sink) { log_sink = sink; }

bool log_is_on(void) { return log_sink; }

void log_line(const char *subject, const char *text) {
  g_autoptr(GDateTime) now = g_date_time_new_now_utc();
  g_autoptr(GString) line = g_string_new(NULL);
  g_string_printf(line, "[%02d:%02d:%02d.%03dZ] ", g_date_time_get_hour(now),
                  g_date_time_get_minute(now), g_date_time_get_second(now),
                  g_date_time_get_microsecond(now) / 1000);
  text_append_printable(line, subject, strlen(subject), false);
  text_append_printable(g_string_append(line, ": "), text, strlen(text), false);
  log_sink(g_string_append_c(line, '\n'));
}
