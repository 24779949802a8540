/* A resource type as data: its properties, how they map to an API, and the few steps in which it
 * differs from the rest. objects.c and links.c carry the descriptions out. */
#pragma once

#include "plugins/openstack/names.h"
#include "plugins/openstack/values.h"

typedef enum { TEXT, INTEGER, NUMBER, BOOLEAN, LIST, TEXTS, MAP } Shape;

enum {
  REQUIRED = 1,
  IN_PLACE = 2, /* otherwise a change replaces the resource */
  UNSENT = 4,   /* it is not in the body of a create or an update; the type sees to it */
  UNREAD = 8,   /* the cloud does not show it as it was given */
  LOCAL = UNSENT | UNREAD,
  SETTING = 16 | IN_PLACE | LOCAL, /* it only affects what hearth does later */
  SECRET = 32,
  JOINT = 64,                       /* an update sends all of these or none */
  SPREAD = 128,                     /* its entries go into the body itself */
  AT_LEAST = 256,                   /* the cloud may add items or keys; it fills an empty list */
  ORDERED = 512,                    /* the order of its items counts */
  DESTRUCTIVE = 1024 | IN_PLACE,    /* an update takes from a server something that it runs on */
  PARENT = 2048 | REQUIRED | LOCAL, /* its id is part of the collection's path */
  IMMUTABLE = 4096,                 /* a change is refused */
};

/* The items of a list or a map that the API adds and removes one at a time; see entries.h. An entry
 * of a map is a map with one key. */
typedef struct {
  void (*add)(Job *job, Value *object, Value *entry);
  void (*remove)(Job *job, Value *object, Value *entry);
  Value *(*list)(Job *job,
                 Value *object); /* if the object does not show them under the field's key */
} Entries;

typedef struct Field Field;
struct Field {
  const char *name;
  Shape shape;
  unsigned traits;
  const char *fallback,
      *constraint;               /* in YAML, as the schema has them; each of TEXTS is constrained */
  const char *formerly;          /* an older spelling of the name */
  const char *sent_as, *read_as; /* the API's keys, where they differ */
  const char *cleared;           /* in JSON, what is sent once the property is taken away */
  const char *refused;           /* why it may not be used */
  const char *ignored;           /* why it has no effect, for a warning */
  const Collection *names;       /* what it holds the names or ids of */
  const Field *fields;           /* of a map, or of each item of a list */
  const Entries *entries;
  Value *(*encode)(Job *job,
                   Value *value); /* the last step to the API's form; NULL sends nothing */
  Value *(*observe)(Job *job, Value *wanted, Value *object); /* gives `wanted` if that holds */
};

enum { STABLE = 1, HIDDEN = 2, AS_TEXT = 4 };

typedef struct {
  const char *name;
  unsigned traits;
  const char *key; /* in the object, if it is not the name */
} Attribute;

/* An association of two objects, such as an attachment. Its `ends` are its properties in the API's
 * form. */
typedef struct {
  const char *first, *second; /* the keys of the ends that an id names; see links.c */
  const char *choices;        /* without a `second`: the id's other forms, for a message */
  const char *reference;      /* the key of the end that get_resource gives; nullable */
  bool may_exist;             /* a create that finds it there takes it over */
  bool (*holds)(Job *job, Value *ends); /* makes the job wait while that is changing */
  void (*join)(Job *job, Value *ends);
  void (*unjoin)(Job *job, Value *ends);
  Value *(*parse)(Job *job, const char *id); /* the ends, for an id of another form; optional */
} Link;

/* The callbacks for one sort of Kind. */
typedef struct {
  void (*create)(Job *job), (*update)(Job *job), (*destroy)(Job *job);
  void (*read)(Job *job), (*recover)(Job *job);
} Lifecycle;

struct Kind {
  const char *name, *summary;
  const Collection *collection; /* either this */
  const Link *link;             /* or this */
  const Lifecycle *lifecycle;   /* or this */
  const Field *fields;          /* each list ends in an empty entry */
  const Attribute *attributes;
  const char *const *after;
  size_t longest_name; /* of a generated name; 0 is the usual 255 */
  bool deletes_first;  /* two cannot exist at once, so it is deleted before it is replaced */
  bool has_local_ids;  /* another project or cloud may have an object of the same id */
  bool snapshots;      /* its `deleting` carries out the deletion policy Snapshot */

  /* All optional. */
  void (*check)(Job *job);
  void (*plan)(Job *job);
  /* Runs before the create, and gives its final body and microversion. */
  Value *(*prepare)(Job *job, Value *body, const char **microversion);
  /* The part of a create's body by which to find an object that cannot be marked. */
  Value *(*sought)(Job *job, Value *body);
  void (*created)(Job *job, Value *answer); /* for what only the create's answer tells */
  /* Takes the next step from the object towards job->wanted, in place of put_changes(). */
  void (*converge)(Job *job, Value *object);
  /* The object with further keys, for attributes and for properties that are read. */
  Value *(*enrich)(Job *job, Value *object);
  /* The objects in `parts_in` that belong to it, and are deleted after it. */
  Value *(*parts)(Job *job);
  const Collection *parts_in;
  /* Notes in the state what an import finds, before its properties are compared. */
  void (*imported)(Job *job, Value *object);
  /* Comes first in each round of its delete. */
  void (*deleting)(Job *job, Value *object);
  void (*deleted)(Job *job); /* once it and its parts are gone */
  void (*suspend)(Job *job), (*resume)(Job *job);
  /* Whether a refresh should have the object replaced. */
  bool (*needs_replacing)(Job *job, Value *object);
};

#define FIELDS(...) ((const Field[]){__VA_ARGS__, {0}})
#define ATTRIBUTES(...) ((const Attribute[]){__VA_ARGS__, {0}})
#define ONE_OF(values) "allowed_values: [" values "]"
#define VALID(constraint) "custom_constraint: " constraint
#define RANGE(bounds) "range: {" bounds "}"
