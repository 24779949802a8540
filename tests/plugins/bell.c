/* A type with a notifier that the tests ring. The one Bell::Note is the file "note", and
 * its version is its text. What is written to the FIFO "bell" is notified as a version; "!" makes
 * the listener fail. Each read adds a line to "reads". With $BELL_BROKEN it cannot be drained. */
#include <fcntl.h>
#include <glib.h>
#include <hearth/plugin.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const HearthHost *host;

static const HearthValue *make_text(HearthCall *call, const char *text) {
  return host->make_string(call, text, strlen(text));
}

static const HearthValue *make_entry(HearthCall *call, const char *key, const char *text) {
  return host->make_map(call, (const HearthValue *[]){make_text(call, key), make_text(call, text)},
                        1);
}

static void write_note(HearthCall *call) {
  const HearthValue *text = host->get(call, host->field(call, HEARTH_FIELD_PROPERTIES), "text");
  if (!g_file_set_contents("note", host->string(call, text, NULL), -1, NULL))
    host->fail(call, "cannot write the note");
  host->set(call, HEARTH_FIELD_PHYSICAL_ID, make_text(call, "note"));
  host->set(call, HEARTH_FIELD_VERSION, text);
}

static void read_note(HearthCall *call) {
  g_autofree char *text = NULL;
  FILE *log = fopen("reads", "ae");
  if (!log || fputs("read\n", log) < 0 || fclose(log) ||
      !g_file_get_contents("note", &text, NULL, NULL)) {
    host->fail(call, "cannot read the note");
    return;
  }
  host->set(call, HEARTH_FIELD_PROPERTIES, make_entry(call, "text", text));
  host->set(call, HEARTH_FIELD_VERSION, make_text(call, text));
}

static void *listen_to(HearthCall *call, G_GNUC_UNUSED const HearthValue *ids,
                       int32_t *descriptor) {
  *descriptor = open("bell", O_RDWR | O_NONBLOCK | O_CLOEXEC);
  if (*descriptor >= 0)
    return g_memdup2(descriptor, sizeof *descriptor);
  host->fail(call, "there is no bell");
  return NULL;
}

static const HearthValue *drain(HearthCall *call, void *descriptor) {
  char version[256] = "";
  if (read(*(int32_t *)descriptor, version, sizeof version - 1) <= 0)
    return NULL;
  return *version == '!' ? host->fail(call, "the bell has cracked")
                         : make_entry(call, "note", version);
}

static void release(void *descriptor) {
  close(*(int32_t *)descriptor);
  g_free(descriptor);
}

const HearthPlugin *hearth_plugin_init(const HearthHost *table) {
  static HearthNotifier notifier = {
      .size = sizeof notifier, .listen = listen_to, .release = release};
  static const HearthType note = {.size = sizeof note,
                                  .name = "Bell::Note",
                                  .schema = "properties: {text: {type: string, update: in_place}}",
                                  .create = write_note,
                                  .update = write_note,
                                  .read = read_note,
                                  .notifier = &notifier};
  static const HearthType *const types[] = {&note, NULL};
  static const HearthPlugin plugin = {
      .size = sizeof plugin, .abi_major = HEARTH_ABI_MAJOR, .name = "bell", .types = types};
  host = table;
  notifier.drain = g_getenv("BELL_BROKEN") ? NULL : drain;
  return &plugin;
}
