/* hearth's plugin interface: template functions, resource types, constraints and policies.
 *
 * A plugin built against this header loads, without rebuilding, in every later hearth of the same
 * HEARTH_ABI_MAJOR. Structs only grow at their end, and zero in a new field means the old
 * behaviour. docs/plugins.md is the guide.
 *
 * Rules for every callback:
 *  - Values belong to the host and last until the callback returns. Nothing is freed or counted.
 *  - NULL stands for "no value". Every host function takes it, and one that builds on it gives
 *    NULL again, so a plugin need not test each step. After fail(), the result is ignored.
 *  - What a callback makes after it has read a secret is secret, and the arguments of its messages
 *    are masked. Values that it only passes on keep their own marks.
 *  - No exception, longjmp or exit may cross this boundary. */
#ifndef HEARTH_PLUGIN_H
#define HEARTH_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HEARTH_ABI_MAJOR 1

#ifdef __GNUC__
#define HEARTH_EXPORT __attribute__((visibility("default")))
#define HEARTH_PRINTF __attribute__((format(printf, 2, 3)))
#else
#define HEARTH_EXPORT
#define HEARTH_PRINTF
#endif

typedef struct HearthCall HearthCall;     /* one running callback */
typedef struct HearthValue HearthValue;   /* immutable */
typedef struct HearthParent HearthParent; /* the resource that owns a nested stack */

enum {
  HEARTH_ABSENT = -1, /* the kind of NULL */
  HEARTH_NULL = 0,
  HEARTH_BOOLEAN = 1,
  HEARTH_INTEGER = 2,
  HEARTH_FLOAT = 3,
  HEARTH_STRING = 4,
  HEARTH_LIST = 5,
  HEARTH_MAP = 6,
  HEARTH_UNKNOWN = 7 /* not known until the stack is deployed */
};

/* Styles of text(). */
enum {
  HEARTH_TEXT_PLAIN = 0, /* as Heat makes a string of a value: abc, 1.0, True, None, ['a'] */
  HEARTH_TEXT_JSON = 1,  /* as Heat writes JSON: ASCII, sorted keys, a blank after ',' and ':' */
  HEARTH_TEXT_BRIEF = 2  /* short, for messages; masks secrets instead of reading them */
};

/* What can be asked of a resource. "parent" marks those of parent_field(), "set" those of set().
 * A reference that equals a secret attribute is secret too. */
enum {
  HEARTH_FIELD_NAME = 0,            /* parent; in a function, field() gives the function's */
  HEARTH_FIELD_TYPE = 1,            /* parent */
  HEARTH_FIELD_PROPERTIES = 2,      /* parent; set, by check, read and recover */
  HEARTH_FIELD_METADATA = 3,        /* parent only */
  HEARTH_FIELD_DELETION_POLICY = 4, /* parent; in destroy, if it is not "Delete" */
  HEARTH_FIELD_UPDATE_POLICY = 5,   /* parent only */
  HEARTH_FIELD_OLD_PROPERTIES = 6,  /* in plan and update */
  HEARTH_FIELD_PHYSICAL_ID = 7,     /* set; a new UUID if create sets none */
  HEARTH_FIELD_REFERENCE = 8,       /* set; what get_resource gives, if not the physical id */
  HEARTH_FIELD_ATTRIBUTES = 9,      /* set; a map */
  HEARTH_FIELD_STATE = 10,          /* set; private to the type */
  HEARTH_FIELD_TOKEN = 11,          /* a UUID stored before an effectful create, to mark its work */
  HEARTH_FIELD_REPLACED_ID = 12,   /* in create, its plan, or a revival: the instance it replaces */
  HEARTH_FIELD_FOLDER = 13,        /* the stack's working folder */
  HEARTH_FIELD_WAITS = 14,         /* how often this step has called wait() so far */
  HEARTH_FIELD_STACK_NAME = 15,    /* in create and update */
  HEARTH_FIELD_PREMATURE = 16,     /* in a plan on a thread: its dependencies have yet to change */
  HEARTH_FIELD_VERSION = 17,       /* set, by create, update and read; see HearthNotifier */
  HEARTH_FIELD_PLAN_FOLLOWS = 18,  /* in check: slow work can be left to the whole plan and step */
  HEARTH_FIELD_LOCATION = 19,      /* set, by identify: where its physical id is unique */
  HEARTH_FIELD_OBJECT_NAME = 20,   /* set, by identify: a string that only this object has */
  HEARTH_FIELD_DELETE_BEGUN = 21,  /* in read: true after a delete that did not finish */
  HEARTH_FIELD_PENDING_TYPES = 22, /* in plan: a map whose keys are types that may change first */
  HEARTH_FIELD_PATH = 23,          /* parent only: as in "web/0", without the root stack's name */
  HEARTH_FIELD_FROM_HEAT = 24,     /* in read: the id is Heat's; a map of its secret attributes */
  /* In read, and in a preview's plan: whatever was seen of the world since this time is fresh
   * enough, so calls may share a request. In microseconds of CLOCK_MONOTONIC. */
  HEARTH_FIELD_FRESH_SINCE = 25
};

/* What a changed property needs. */
enum {
  HEARTH_CHANGE_NONE = 0, /* it means the same as before */
  HEARTH_CHANGE_UPDATE = 1,
  HEARTH_CHANGE_REPLACE = 2,
  HEARTH_CHANGE_STORE = 3, /* a setting for later steps; a delete that has failed takes it too */
  /* An update that wipes the object, as a rebuild does, or detaches a port or a volume from it. Use
     it only if the host is new enough to have adopt(). */
  HEARTH_CHANGE_DESTRUCTIVE = 4
};

/* The host's functions. Before using one that a later release added, check `size`. */
typedef struct HearthHost {
  uint32_t size, abi_major;

  /* Fails the callback; only the first failure counts. Gives NULL. */
  const HearthValue *(*fail)(HearthCall *call, const char *format, ...)HEARTH_PRINTF;
  void (*warn)(HearthCall *call, const char *format, ...) HEARTH_PRINTF;
  /* Points later messages at an argument or property, if the template has it as a literal. */
  void (*blame)(HearthCall *call, const HearthValue *value);
  /* Counts `steps` of work, and asks whether a value of `bytes` may be built. Gives 0 once the
   * callback has failed, as it does when either is beyond the user's limits. */
  int32_t (*spend)(HearthCall *call, uint64_t steps, uint64_t bytes);

  /* Reading. A value of another kind gives 0 or NULL. */
  int32_t (*kind)(HearthCall *call, const HearthValue *value);
  int32_t (*truth)(HearthCall *call, const HearthValue *value); /* 0: null, false, 0 or empty */
  /* Gives 0, and leaves `out` alone, beyond 64 bits too; text() has every digit. */
  int32_t (*integer)(HearthCall *call, const HearthValue *value, int64_t *out);
  double (*number)(HearthCall *call, const HearthValue *value);
  /* UTF-8 that ends in NUL and may contain NUL. `length` may be NULL. */
  const char *(*string)(HearthCall *call, const HearthValue *value, size_t *length);
  size_t (*count)(HearthCall *call, const HearthValue *list_or_map);
  const HearthValue *(*item)(HearthCall *call, const HearthValue *list_or_map, size_t index);
  const HearthValue *(*key)(HearthCall *call, const HearthValue *map, size_t index);
  const HearthValue *(*get)(HearthCall *call, const HearthValue *map, const char *key);
  const HearthValue *(*lookup)(HearthCall *call, const HearthValue *map, const HearthValue *key);
  /* Deeply; the order of keys does not count, and 1, 1.0 and true are equal. */
  int32_t (*equal)(HearthCall *call, const HearthValue *a, const HearthValue *b);
  /* Any value as text, like string(). */
  const char *(*text)(HearthCall *call, const HearthValue *value, int32_t style, size_t *length);

  /* Making. */
  const HearthValue *(*make_null)(HearthCall *call);
  const HearthValue *(*make_boolean)(HearthCall *call, int32_t boolean);
  const HearthValue *(*make_integer)(HearthCall *call, int64_t integer);
  const HearthValue *(*make_float)(HearthCall *call, double real);
  /* Fails the callback unless the text is UTF-8. */
  const HearthValue *(*make_string)(HearthCall *call, const char *text, size_t length);
  const HearthValue *(*make_list)(HearthCall *call, const HearthValue *const *items, size_t count);
  /* `pairs` alternates `count` string keys with their values; a repeated key takes its last. */
  const HearthValue *(*make_map)(HearthCall *call, const HearthValue *const *pairs, size_t count);
  /* These two give NULL, without failing, for text that is no number, or is not JSON. */
  const HearthValue *(*parse_number)(HearthCall *call, const char *text, size_t length);
  const HearthValue *(*parse_json)(HearthCall *call, const char *text, size_t length);

  /* For functions: the stack. A name that it lacks fails the callback. */
  const HearthValue *(*parameter)(HearthCall *call, const HearthValue *name);
  int32_t (*is_resource)(HearthCall *call, const HearthValue *name);
  /* In check: the call will ask for this resource, and for this attribute unless it is NULL. */
  void (*depend)(HearthCall *call, const HearthValue *resource, const HearthValue *attribute);
  const HearthValue *(*reference)(HearthCall *call, const HearthValue *resource);
  /* `path` is a list: an attribute's name, then keys and indexes. Empty, it gives them all. */
  const HearthValue *(*attribute)(HearthCall *call, const HearthValue *resource,
                                  const HearthValue *path);
  /* A file that the template names with get_file. */
  const HearthValue *(*file)(HearthCall *call, const HearthValue *name);
  const HearthValue *(*mappings)(HearthCall *call);
  /* The boolean that a condition's name, or a boolean, stands for. */
  const HearthValue *(*condition)(HearthCall *call, const HearthValue *name);
  /* Evaluates item `index` of the argument list, or with HEARTH_WHOLE the whole argument. During
   * check, whatever comes from a resource is unknown. */
  const HearthValue *(*argument)(HearthCall *call, size_t index);
  /* In the check of a lazy function: checks one argument, and takes on its dependencies. */
  void (*check_argument)(HearthCall *call, size_t index);
  /* A result that leaves its item out of the enclosing list or map. A function that asks for it,
   * and then gives an unknown, says that the item may yet be left out. */
  const HearthValue *(*omit)(HearthCall *call);
  /* NULL in a root stack. Costs nothing; parent_field() reads what it must, when it is asked. */
  const HearthParent *(*parent)(HearthCall *call);
  const HearthValue *(*parent_field)(HearthCall *call, const HearthParent *parent, int32_t field);

  /* For resource types: the resource being worked on. */
  const HearthValue *(*field)(HearthCall *call, int32_t field);
  void (*set)(HearthCall *call, int32_t field, const HearthValue *value);
  /* In an effectful create: returns once the physical id and state set so far are durable. */
  void (*record)(HearthCall *call);
  /* In read and recover: there is no such object. */
  void (*missing)(HearthCall *call);
  /* In plan: overrides what the schema says of one changed property. */
  void (*decide)(HearthCall *call, const char *property, int32_t change);
  /* For effectful types: after it returns, the callback is called again in so many seconds, or
   * sooner if the run is cancelled. No thread is held meanwhile. */
  void (*wait)(HearthCall *call, double seconds);
  int32_t (*cancelled)(HearthCall *call);
  /* In check, and for types without effects: the attributes of the tree's HEARTH_TYPE_FINDABLE
   * resource with this physical id, or NULL. */
  const HearthValue *(*find)(HearthCall *call, const HearthValue *physical_id);
  /* What the plugin's `bind` gave for this stack. Online constraints may ask too. */
  const HearthValue *(*binding)(HearthCall *call);

  /* For a type that knows better than the host what is secret, or not known yet. */
  const HearthValue *(*make_unknown)(HearthCall *call);
  int32_t (*is_secret)(HearthCall *call, const HearthValue *value); /* at any depth; not a read */
  /* Returns the value with the secret mark set or cleared throughout, or the same pointer if
   * nothing changes. A plugin that clears it must itself keep the secret out of messages and
   * results. */
  const HearthValue *(*mark)(HearthCall *call, const HearthValue *value, int32_t secret);

  /* In create and recover: the object was there before, so a rollback must not delete it. */
  void (*adopt)(HearthCall *call);

  /* One line on standard error, under --verbose. Once the callback has read a secret, the arguments
   * are masked, even under --show-secrets. */
  void (*log)(HearthCall *call, const char *format, ...) HEARTH_PRINTF;

  /* For a plugin that runs providers: programs that hearth.lock pins. Returns the version that
   * check_pin() has accepted in this run, else the pinned one, else NULL. */
  const char *(*pinned_version)(HearthCall *call, const char *provider);
  /* In find_type and find_function, before the program is run. `version` is "" if it has none.
   * Gives 0, and fails the callback, if a lock file does not pin this very program. */
  int32_t (*check_pin)(HearthCall *call, const char *provider, const char *version,
                       const char *path);

  /* The resource that owns the stack of `parent`, or NULL if that is a root. For a group's member,
   * it is the group. It reads at most one row. */
  const HearthParent *(*parent_of)(HearthCall *call, const HearthParent *parent);
  /* As a template is read. Fails the callback, with the line and the cause, if it is not YAML. */
  const HearthValue *(*parse_yaml)(HearthCall *call, const char *text, size_t length);

  /* For a server whose guest may talk to hearth. In create, `settings` is a map of format,
   * transport, container, object and collectors; see docs/plugins.md. Returns a map of the
   * `metadata` to hand to the guest and the `metadata_url`, or NULL if guests have no way to reach
   * hearth. In update it returns the same again, and in destroy it removes what create set up. */
  const HearthValue *(*enrol_guest)(HearthCall *call, const HearthValue *settings);

  /* In a pure function: this one result may differ next time, as when it has read the clock. */
  void (*impure)(HearthCall *call);
} HearthHost;

#define HEARTH_WHOLE SIZE_MAX

enum {
  HEARTH_FUNCTION_LAZY = 1,             /* evaluates and checks its arguments itself */
  HEARTH_FUNCTION_HANDLES_UNKNOWN = 2,  /* else meeting an unknown makes the result unknown */
  HEARTH_FUNCTION_IN_CONDITIONS = 4,    /* allowed in conditions too */
  HEARTH_FUNCTION_ONLY_CONDITIONS = 8,  /* exists nowhere but in conditions */
  HEARTH_FUNCTION_TAKES_CONDITION = 16, /* its first argument is a condition */
  HEARTH_FUNCTION_PURE = 32 /* its result follows from its arguments and the host's answers */
};

enum {
  HEARTH_FORMAT_HOT = 1,      /* heat_template_version */
  HEARTH_FORMAT_HEAT_CFN = 2, /* HeatTemplateFormatVersion */
  HEARTH_FORMAT_AWS_CFN = 4   /* AWSTemplateFormatVersion */
};

typedef struct HearthFunction {
  uint32_t size, flags;
  const char *name, *summary;
  /* Gives the result. A lazy function gets its arguments as written, unevaluated. */
  const HearthValue *(*evaluate)(HearthCall *call, const HearthValue *arguments);
  /* Optional. Runs before anything is deployed, on the arguments as written, with each call inside
   * them unknown. A failure here refuses the template, even in an output, and evaluate is not
   * called. */
  void (*check)(HearthCall *call, const HearthValue *arguments);
  /* Where it exists; zero is everywhere. HOT versions are dates. From `until` on it is refused,
   * unless a function of the same name has taken over. */
  const char *since, *until;
  uint32_t formats, reserved;
  /* Optional help, for `hearth plugins NAME`: the arguments and the result, as in
   * "[PREFIX, NUMBER] -> string", and a call as a template would have it. */
  const char *signature, *example;
} HearthFunction;

enum {
  HEARTH_EFFECTFUL = 0,  /* acts on the world, from worker threads, after its intent is stored */
  HEARTH_GENERATING = 1, /* makes data once, and touches nothing */
  HEARTH_PURE = 2        /* its attributes follow from its properties: create runs on every walk */
};

enum {
  HEARTH_TYPE_DELETE_FIRST = 1,   /* a replacement deletes before it creates */
  HEARTH_TYPE_REPLACE_FAILED = 2, /* after a failed update it is replaced, not updated again */
  HEARTH_TYPE_FINDABLE = 4,       /* see find() */
  HEARTH_TYPE_PLACEHOLDER = 8,    /* its properties are not evaluated; every attribute is null */
  HEARTH_TYPE_SHARED_IDS = 16,    /* equal physical ids are one object, as with paths */
  HEARTH_TYPE_TRACELESS = 32,     /* an interrupted create leaves nothing behind */
  HEARTH_TYPE_WHOLE_PLAN = 64,    /* see `plan` */
  HEARTH_TYPE_PROVIDER = 128,     /* see `provider` */
  HEARTH_TYPE_PLANS_CREATE = 256, /* see `plan` */
  HEARTH_TYPE_SNAPSHOTS = 512     /* under the deletion policy "Snapshot", destroy keeps a copy */
};

/* Notifies `hearth watch` of changes. A version is any value that stands for one state of an
 * object; it is only compared for equality, and never stored. All three callbacks are required. */
typedef struct HearthNotifier {
  uint32_t size, reserved;
  /* Returns a listener for a list of objects, and a file descriptor that becomes readable when one
   * may have changed. Types that share a notifier share a listener. */
  void *(*listen)(HearthCall *call, const HearthValue *physical_ids, int32_t *descriptor);
  /* Must not block. Gives a map of the physical ids of the objects that may have changed to their
   * latest versions, or to null where that is not known. A failure ends the listener. */
  const HearthValue *(*drain)(HearthCall *call, void *listener);
  void (*release)(void *listener);
} HearthNotifier;

/* Every callback is optional, but an effectful type without `update` is always replaced. */
typedef struct HearthType {
  uint32_t size, nature, flags, reserved;
  const char *name, *summary;
  const char *schema; /* YAML: `properties` and `attributes` */
  /* Looks at the properties, which fit the schema but may hold unknowns, and may rewrite them. */
  void (*check)(HearthCall *call);
  /* Called when properties have changed. If some are unknown, decide for the worst case.
   *
   * With HEARTH_TYPE_WHOLE_PLAN it runs on a worker thread, even if nothing has changed, and with
   * no old properties before a create or a replacement. It may then decide() on any name, and set
   * the attributes that the step will leave. If it sets the state too, as after an upgrade, that is
   * stored even when no update is called. Failures of such a type, and of a provider, are reported
   * even if it has met an unknown.
   *
   * With HEARTH_TYPE_PLANS_CREATE only a create is planned in that way, so that the type can check
   * its prerequisites before anything is changed. */
  void (*plan)(HearthCall *call);
  void (*create)(HearthCall *call);
  void (*update)(HearthCall *call);
  void (*destroy)(HearthCall *call); /* an object that is already gone is no failure */
  /* Sets the attributes and properties of the object with the physical id. Changes nothing. After a
   * delete that did not finish, setting any field says that the object is intact. A generating type
   * is read only in an import, and the id is then the value that it once made. */
  void (*read)(HearthCall *call);
  /* After an interrupted create: sets what create would have set, or says missing(). */
  void (*recover)(HearthCall *call);
  /* Names of types, ending in NULL. A resource waits for the resources of those types in its stack,
   * unless they depend on it. */
  const char *const *after;
  /* The name of a HEARTH_TYPE_PROVIDER. A property called "provider" that is not given gets the
   * reference of the nearest such resource up the tree. */
  const char *provider;
  const HearthNotifier *notifier; /* for a type that has `read` */
  /* Sets the location and the object's name, as far as the properties tell them. Asks no service.
   * Instances with one location, and one physical id or name, are taken for one object. */
  void (*identify)(HearthCall *call);
  /* As Heat's actions of these names. Both must be idempotent. */
  void (*suspend)(HearthCall *call);
  void (*resume)(HearthCall *call);
} HearthType;

enum { HEARTH_CONSTRAINT_ONLINE = 1 /* it asks a service, so validate and render leave it out */ };

/* For `custom_constraint`: fails the call if the value does not pass. */
typedef struct HearthConstraint {
  uint32_t size, flags;
  const char *name, *summary;
  void (*check)(HearthCall *call, const HearthValue *value);
} HearthConstraint;

/* For --policy. A resource is a map of path, type, action, destructive and properties. fail() is
 * a mandatory verdict and warn() an advisory one. A callback that met an unknown is asked again
 * later. */
typedef struct HearthPolicy {
  uint32_t size, reserved;
  const char *name, *summary;
  void (*resource)(HearthCall *call, const HearthValue *resource); /* optional */
  void (*tree)(HearthCall *call, const HearthValue *resources);    /* optional */
} HearthPolicy;

enum {
  HEARTH_SERIAL = 0,  /* one callback of this plugin at a time, on any thread */
  HEARTH_PARALLEL = 1 /* any number at once, though only one for each resource */
};

/* Each list is NULL, or an array of pointers that ends in NULL. All of it must last forever. */
typedef struct HearthPlugin {
  uint32_t size, abi_major, threading, reserved;
  const char *name, *summary; /* the name is the file's, without ".so" */
  const HearthFunction *const *functions;
  const HearthType *const *types;
  const HearthConstraint *const *constraints;
  const HearthPolicy *const *policies;
  /* Optional. For a name that no type has so far: its descriptor, or NULL. */
  const HearthType *(*find_type)(HearthCall *call, const char *name);
  /* Optional. Called before a stack's resources are worked on, with its last result for that stack,
   * or NULL. Returns what to remember, such as the cloud, or fails to refuse the stack. */
  const HearthValue *(*bind)(HearthCall *call, const HearthValue *remembered);
  const char *version; /* optional; as in "1.2.0" or "2.0-rc1", for templates to ask for */
  /* Optional. For a name with "::" in it, in a file that lists this plugin: the descriptor of the
   * function, or NULL if that is a plain map's key. */
  const HearthFunction *(*find_function)(HearthCall *call, const char *name);
  /* Only of the plugin "openstack": carries out hearth's own requests to Swift and to Heat; see
   * docs/plugins.md. */
  const HearthValue *(*ask_cloud)(HearthCall *call, const HearthValue *request);
} HearthPlugin;

/* The one symbol that a plugin exports. `host` lasts forever. */
HEARTH_EXPORT const HearthPlugin *hearth_plugin_init(const HearthHost *host);

#ifdef __cplusplus
}
#endif

#endif
