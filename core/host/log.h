/* The log of --verbose. Like standard error, it belongs to the whole process. */
#pragma once

#include <glib.h>
#include <stdbool.h>

G_BEGIN_DECLS

/* Gets one whole line of printable text, with its newline. It is called from any thread. */
typedef void LogSink(const GString *line);

/* Turns the log on. No thread may have started yet. */
void log_start(LogSink *sink);
bool log_is_on(void);
/* `subject` is who the line is about. Neither text may hold a secret. */
void log_line(const char *subject, const char *text);

G_END_DECLS
