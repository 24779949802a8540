/* Local::File, Local::Directory and Local::Symlink, which share one life cycle. */
#include "plugins/local/disk.h"
#include "plugins/local/version.h"

#include <errno.h>
#include <stdlib.h>

enum { LONGEST_CONTENT = 64 << 20 }; /* of a file that is not as the template says */

/* The path that a callback works on. Its values are made before the content is read, which may be
 * secret and would make them so. */
typedef struct {
  HearthCall *call;
  mode_t format;    /* S_IFREG, S_IFDIR or S_IFLNK */
  const char *body; /* the property that says what it holds; NULL for a directory */
  char *path;
  const HearthValue *id, *attributes;
  bool is_diverted; /* a folder on the way has become a symlink, so the path is not ours */
  bool exists;
  struct stat found;
  char *lost; /* what a write could not keep, and so was refused */
} Entry;

static void entry_clear(Entry *entry) {
  g_free(entry->path);
  g_free(entry->lost);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Entry, entry_clear)

static bool succeeds(const Entry *entry, const char *action, int error) {
  if (!error)
    return true;
  const char *cause = error == ENOENT ? "its folder does not exist" : g_strerror(error);
  g_autofree char *words =
      entry->lost
          ? g_strdup_printf("cannot %s it without losing its %s (%s):", action, entry->lost, cause)
          : g_strdup_printf("cannot %s it (%s):", action, cause);
  fail_with(entry->call, words, entry->path);
  return false;
}

static bool look(Entry *entry) {
  entry->exists = !entry->is_diverted && lstat(entry->path, &entry->found) == 0;
  return entry->exists || entry->is_diverted || errno == ENOENT || errno == ENOTDIR ||
         succeeds(entry, "examine", errno);
}

static char *resolve(HearthCall *call, const HearthValue *path) {
  const char *text = host->string(call, path, NULL);
  return text ? disk_resolve(text, text_of_field(call, HEARTH_FIELD_FOLDER)) : NULL;
}

static bool entry_at(Entry *entry, HearthCall *call, const HearthValue *path) {
  const char *type = text_of_field(call, HEARTH_FIELD_TYPE);
  if (g_str_equal(type, file_type.name))
    *entry = (Entry){.call = call, .format = S_IFREG, .body = "content"};
  else if (g_str_equal(type, symlink_type.name))
    *entry = (Entry){.call = call, .format = S_IFLNK, .body = "target"};
  else
    *entry = (Entry){.call = call, .format = S_IFDIR};
  const HearthValue *key = make_text(call, "path");
  entry->path = resolve(call, path);
  entry->id = entry->path ? make_text(call, entry->path) : NULL;
  entry->attributes = host->make_map(call, (const HearthValue *[]){key, entry->id}, 1);
  return entry->id && look(entry);
}

/* The id of an import, which has no token yet, is a path as the user wrote it. */
static bool entry_at_id(Entry *entry, HearthCall *call) {
  const HearthValue *id = host->field(call, HEARTH_FIELD_PHYSICAL_ID);
  if (!entry_at(entry, call, id))
    return false;
  entry->is_diverted = host->field(call, HEARTH_FIELD_TOKEN) && !host->equal(call, id, entry->id);
  entry->exists &= !entry->is_diverted;
  return true;
}

static bool is_there(const Entry *entry) {
  return entry->exists && (entry->found.st_mode & S_IFMT) == entry->format;
}

static void claim(const Entry *entry) {
  host->set(entry->call, HEARTH_FIELD_PHYSICAL_ID, entry->id);
  host->set(entry->call, HEARTH_FIELD_ATTRIBUTES, entry->attributes);
}

/* YAML reads 0644 as octal but 644 as decimal, so refuse a number that clearly lacks its zero.
 * Returns ANY_MODE for an invalid mode. */
static int parse_mode(HearthCall *call, const HearthValue *value) {
  int64_t number;
  if (host->integer(call, value, &number)) {
    bool lacks_zero = number == 400 || number == 440 || number == 444 || number == 500;
    return number < 0 || number > ACCESSPERMS || lacks_zero ? ANY_MODE : (int)number;
  }
  size_t length;
  const char *text = host->string(call, value, &length);
  long mode = length && strspn(text, "01234567") == length ? strtol(text, NULL, 8) : ANY_MODE;
  return mode > ALLPERMS ? ANY_MODE : (int)mode;
}

static int wanted_mode(const Entry *entry) {
  return parse_mode(entry->call, property(entry->call, "mode"));
}

static bool has_wanted_mode(const Entry *entry) {
  int mode = wanted_mode(entry);
  return mode == ANY_MODE || mode == (int)(entry->found.st_mode & ALLPERMS);
}

/* Computed from what was written or read. Reading the path again might see a later change. */
static void set_version(const Entry *entry, mode_t mode, const HearthValue *body) {
  size_t length = 0;
  const char *text = entry->body ? host->string(entry->call, body, &length) : "";
  if (text)
    host->set(entry->call, HEARTH_FIELD_VERSION, version_of(entry->call, mode, text, length));
}

static void warn_of_new_owner(const Entry *entry) {
  struct stat now;
  if (entry->format != S_IFREG || !is_there(entry) || lstat(entry->path, &now) < 0)
    return;
  if (now.st_uid != entry->found.st_uid)
    host->warn(entry->call, "only root could keep the owner of %s, so it is now this user's",
               entry->path);
  if (now.st_gid != entry->found.st_gid)
    host->warn(entry->call, "this user is not in the group of %s, so it now has another",
               entry->path);
}

static void claim_as_written(const Entry *entry) {
  int mode = wanted_mode(entry);
  struct stat written = {.st_mode = mode};
  warn_of_new_owner(entry);
  claim(entry);
  if (mode != ANY_MODE || lstat(entry->path, &written) == 0)
    set_version(entry, entry->format | (written.st_mode & ALLPERMS),
                entry->body ? property(entry->call, entry->body) : NULL);
}

static bool is_text(const GString *bytes) {
  const char *end = bytes->str + bytes->len;
  for (const char *at = bytes->str; !g_utf8_validate_len(at, end - at, &at); at++)
    if (*at) /* GLib stops at a NUL too, which a template's string may hold */
      return false;
  return true;
}

/* The content or target. Binary or oversized content is {bytes: SIZE}, which is never written. */
static int read_body(const Entry *entry, const HearthValue **body) {
  HearthCall *call = entry->call;
  const HearthValue *wanted = property(call, entry->body);
  size_t length;
  const char *text = host->string(call, wanted, &length);
  g_autoptr(GString) bytes = g_string_sized_new(PATH_MAX);
  int error = 0;
  if (entry->format == S_IFREG) {
    error = disk_read_file(entry->path, MAX(length, LONGEST_CONTENT), bytes);
  } else {
    ssize_t size = readlink(entry->path, bytes->str, PATH_MAX);
    error = size < 0 ? errno : 0;
    g_string_set_size(bytes, MAX(size, 0));
  }
  if (error && error != EFBIG)
    return error;
  if (text && bytes->len == length && !memcmp(bytes->str, text, length))
    *body = wanted;
  else if (!error && is_text(bytes))
    *body = host->make_string(call, bytes->str, bytes->len);
  else
    *body = host->make_map(call,
                           (const HearthValue *[]){make_text(call, "bytes"),
                                                   host->make_integer(call, entry->found.st_size)},
                           1);
  return 0;
}

static bool has_wanted_body(const Entry *entry) {
  const HearthValue *body = NULL;
  return is_there(entry) &&
         (!entry->body || (!read_body(entry, &body) &&
                           host->equal(entry->call, body, property(entry->call, entry->body))));
}

/* Makes the object as the template says, in place of whatever is there. */
static int put(Entry *entry) {
  const struct stat *old = entry->exists ? &entry->found : NULL;
  int mode = wanted_mode(entry);
  disk_sweep(entry->path);
  if (has_wanted_body(entry))
    return has_wanted_mode(entry) ? 0 : disk_set_mode(entry->path, mode);
  if (entry->format == S_IFDIR)
    return disk_put_directory(entry->path, old, mode);
  size_t length;
  const char *body = host->string(entry->call, property(entry->call, entry->body), &length);
  if (!body)
    return EILSEQ; /* ignore_changes has kept a {bytes: SIZE} */
  return entry->format == S_IFREG
             ? disk_put_file(entry->path, old, body, length, mode, &entry->lost)
             : disk_put_symlink(entry->path, old, body);
}

static const char *difference(const Entry *entry) {
  if (!is_there(entry))
    return "is another kind of thing; move it away, or import it as what it is";
  if (!has_wanted_body(entry))
    return "differs; move it away, or adopt it with \"hearth import\"";
  return has_wanted_mode(entry)
             ? NULL
             : "has another mode; move it away, or adopt it with \"hearth import\"";
}

static void adopt_existing(const Entry *entry) {
  const char *objection = difference(entry);
  if (objection) {
    g_autofree char *words = g_strdup_printf("the path exists already, and %s:", objection);
    fail_with(entry->call, words, entry->path);
    return;
  }
  claim(entry);
  host->adopt(entry->call);
  if (entry->format == S_IFDIR && !disk_is_empty_directory(entry->path))
    host->set(entry->call, HEARTH_FIELD_STATE, make_text(entry->call, "found in use"));
}

/* Whether the path belongs to the instance that this one replaces. A FIFO, a socket or a device
 * cannot, since hearth makes none. */
static bool is_inherited(const Entry *entry) {
  mode_t mode = entry->found.st_mode;
  return (S_ISREG(mode) || S_ISDIR(mode) || S_ISLNK(mode)) &&
         host->equal(entry->call, entry->id, host->field(entry->call, HEARTH_FIELD_REPLACED_ID));
}

static void create_entry(HearthCall *call) {
  g_auto(Entry) entry = {0};
  if (!entry_at(&entry, call, property(call, "path")))
    return;
  int error = entry.exists && !is_inherited(&entry) ? EEXIST : put(&entry);
  if (error == EEXIST && look(&entry))
    adopt_existing(&entry);
  else if (succeeds(&entry, "create", error))
    claim_as_written(&entry);
}

/* A symlink or an empty directory may be overwritten, since no data is lost. */
static void update_entry(HearthCall *call) {
  g_auto(Entry) entry = {0};
  if (!entry_at_id(&entry, call))
    return;
  if (entry.is_diverted)
    host->fail(call, "a symlink now leads its path to %s; refresh the stack first", entry.path);
  else if (entry.exists && !is_there(&entry) && !is_inherited(&entry) &&
           !S_ISLNK(entry.found.st_mode) && !disk_is_empty_directory(entry.path))
    host->fail(call, "%s is now another kind of thing; move it away", entry.path);
  else if (succeeds(&entry, "update", put(&entry)))
    claim_as_written(&entry);
}

static void warn_of_foreign_object(const Entry *entry) {
  if (entry->is_diverted)
    host->warn(entry->call, "a symlink now leads its path to %s, which is left alone", entry->path);
  else if (entry->exists)
    host->warn(entry->call, "%s is another kind of thing, and is left alone", entry->path);
}

static void destroy_entry(HearthCall *call) {
  g_auto(Entry) entry = {0};
  if (!entry_at_id(&entry, call))
    return;
  if (!entry.is_diverted)
    disk_sweep(entry.path);
  if (!is_there(&entry)) {
    warn_of_foreign_object(&entry);
    return;
  }
  int error = disk_remove(entry.path, &entry.found);
  if (error != ENOTEMPTY)
    succeeds(&entry, "delete", error);
  else if (host->field(call, HEARTH_FIELD_STATE))
    host->warn(call, "%s had content before the stack adopted it, so it is kept", entry.path);
  else
    host->fail(call, "%s is not empty; empty it, or give it \"deletion_policy: Retain\"",
               entry.path);
}

static bool path_leads_to(HearthCall *call, const char *id) {
  g_autofree char *path = resolve(call, property(call, "path"));
  return path && !g_strcmp0(path, id);
}

/* The stack's folder may have changed since a relative path was resolved. The object stays. */
static bool once_led_to(HearthCall *call, const char *id) {
  const char *text = host->string(call, property(call, "path"), NULL);
  if (!text || *text == '/' || !host->field(call, HEARTH_FIELD_TOKEN))
    return false;
  g_autofree char *tail = g_canonicalize_filename(text, "/");
  return g_str_has_suffix(id, tail);
}

/* Whatever is as the template says keeps the template's spelling. */
static void report(const Entry *entry) {
  HearthCall *call = entry->call;
  const HearthValue *pairs[6] = {make_text(call, "path"), entry->id};
  size_t count = 2;
  if (property(call, "mode")) {
    g_autofree char *digits = g_strdup_printf("%04o", entry->found.st_mode & ALLPERMS);
    pairs[count++] = make_text(call, "mode");
    pairs[count++] = has_wanted_mode(entry) ? property(call, "mode") : make_text(call, digits);
  }
  if (entry->body) {
    pairs[count++] = make_text(call, entry->body);
    succeeds(entry, "read", read_body(entry, &pairs[count++]));
  }
  if (path_leads_to(call, entry->path) || once_led_to(call, entry->path))
    pairs[1] = property(call, "path");
  host->set(call, HEARTH_FIELD_PROPERTIES, host->make_map(call, pairs, count / 2));
  claim(entry);
  set_version(entry, entry->found.st_mode, pairs[count - 1]);
}

static void read_entry(HearthCall *call) {
  g_auto(Entry) entry = {0};
  if (!entry_at_id(&entry, call))
    return;
  if (is_there(&entry)) {
    report(&entry);
  } else {
    warn_of_foreign_object(&entry);
    host->missing(call);
  }
}

/* Between mkdir and chmod, a directory lacks the bits that the umask took. */
static bool is_partly_created(const Entry *entry) {
  return entry->format == S_IFDIR && is_there(entry) && disk_is_empty_directory(entry->path) &&
         !(entry->found.st_mode & ACCESSPERMS & ~wanted_mode(entry));
}

static void recover_entry(HearthCall *call) {
  g_auto(Entry) entry = {0};
  if (!entry_at(&entry, call, property(call, "path")))
    return;
  if (!difference(&entry))
    adopt_existing(&entry);
  else if (is_partly_created(&entry))
    report(&entry);
  else
    host->missing(call);
}

/* The same mode or path, written another way, is no change. */
static void plan_entry(HearthCall *call) {
  const HearthValue *old = host->field(call, HEARTH_FIELD_OLD_PROPERTIES);
  int mode = parse_mode(call, property(call, "mode"));
  if (mode != ANY_MODE && mode == parse_mode(call, host->get(call, old, "mode")))
    host->decide(call, "mode", HEARTH_CHANGE_NONE);
  if (path_leads_to(call, text_of_field(call, HEARTH_FIELD_PHYSICAL_ID)))
    host->decide(call, "path", HEARTH_CHANGE_NONE);
}

/* The name is "file:PATH", as in other plugins, so that one file is recognised across types. */
static void identify_entry(HearthCall *call) {
  const char *id = text_of_field(call, HEARTH_FIELD_PHYSICAL_ID);
  g_autofree char *path =
      id && once_led_to(call, id) ? g_strdup(id) : resolve(call, property(call, "path"));
  g_autofree char *name = path ? g_strconcat("file:", path, NULL) : NULL;
  if (name)
    host->set(call, HEARTH_FIELD_OBJECT_NAME, make_text(call, name));
}

static void check_path(HearthCall *call, const char *name) {
  size_t length;
  const char *text = host->string(call, property(call, name), &length);
  if (text && (!length || length >= PATH_MAX || strlen(text) != length))
    reject(call, property(call, name), name, "a path of 1 to 4095 bytes with no NUL");
}

static void check_entry(HearthCall *call) {
  check_path(call, "path");
  check_path(call, "target");
  const HearthValue *mode = property(call, "mode");
  if (mode && parse_mode(call, mode) == ANY_MODE)
    reject(call, mode, "mode", "octal digits in quotes, such as '0644'");
}

#define PATH_TYPE(title, about, more_properties)                                                   \
  {                                                                                                \
    .size = sizeof(HearthType), .nature = HEARTH_EFFECTFUL, .flags = HEARTH_TYPE_SHARED_IDS,       \
    .name = (title), .summary = (about),                                                           \
    .schema = "attributes:\n"                                                                      \
              "  path: {description: The absolute path., stable: true}\n"                          \
              "properties:\n"                                                                      \
              "  path:\n"                                                                          \
              "    description: Absolute, or relative to the stack's working folder.\n"            \
              "    type: string\n"                                                                 \
              "    required: true\n" more_properties,                                              \
    .check = check_entry, .plan = plan_entry, .create = create_entry, .update = update_entry,      \
    .destroy = destroy_entry, .read = read_entry, .recover = recover_entry,                        \
    .notifier = &path_notifier, .identify = identify_entry,                                        \
  }

#define MODE                                                                                       \
  "  mode:\n"                                                                                      \
  "    description: Octal, such as '0644'. Without it the umask decides, and any mode will do.\n"  \
  "    update: in_place\n"

const HearthType file_type =
    PATH_TYPE("Local::File", "A file, written atomically",
              "  content: {type: string, default: '', update: in_place}\n" MODE);

const HearthType directory_type =
    PATH_TYPE("Local::Directory", "A directory, deleted only when it is empty", MODE);

const HearthType symlink_type =
    PATH_TYPE("Local::Symlink", "A symbolic link",
              "  target:\n"
              "    description: Stored as it is, so a relative one starts at the link's folder.\n"
              "    type: string\n"
              "    required: true\n"
              "    update: in_place\n");
