/* A resource type as data: its properties, how they map to an API, and the few steps in which it
 * differs from the rest. objects.c and links.c carry the descriptions out. */
#pragma once

#include "plugins/openstack/names.h"
#include "plugins/openstack/values.h"

typedef enum { TEXT, INTEGER, BOOLEAN, LIST, TEXTS, MAP } Shape;

enum {
  REQUIRED = 1,
  IN_PLACE = 2, /* otherwise a change replaces the resource */
  UNSENT = 4,   /* it is not in the body of a create or an update; the type sees to it */
  UNREAD = 8,   /* the cloud does not show it as it was given */
  LOCAL = UNSENT | UNREAD,
  SETTING = 16 | IN_PLACE | LOCAL, /* it only steers later steps */
  SECRET = 32,
  JOINT = 64,                    /* an update sends all of these or none */
  SPREAD = 128,                  /* its entries go into the body itself */
  AT_LEAST = 256,                /* the cloud may add items, and chooses them if there are none */
  ORDERED = 512,                 /* the order of its items counts */
  DESTRUCTIVE = 1024 | IN_PLACE, /* an update takes from a server something that it runs on */
};

typedef struct Field Field;
struct Field {
  const char *name;
  Shape shape;
  unsigned traits;
  const char *fallback, *constraint; /* in YAML, as the schema has them */
  const char *formerly;              /* an older spelling of the name */
  const char *sent_as, *read_as;     /* the API's keys, where they differ */
  const char *cleared;               /* in JSON, what is sent once the property is taken away */
  const char *refused;               /* why it may not be used */
  const Collection *names;           /* what it holds the names or ids of */
  const Field *fields;               /* of a map, or of each item of a list */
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

/* Something between two objects. Its `ends` are its properties in the API's form. */
typedef struct {
  const char *first, *second;           /* the keys of the ends that an id names; see links.c */
  bool may_exist;                       /* a create that finds it there takes it over */
  bool (*holds)(Job *job, Value *ends); /* makes the job wait while that is changing */
  void (*join)(Job *job, Value *ends);
  void (*part)(Job *job, Value *ends);
} Link;

struct Kind {
  const char *name, *summary;
  const Collection *collection; /* either this */
  const Link *link;             /* or this */
  const Field *fields;          /* each list ends in an empty entry */
  const Attribute *attributes;
  const char *const *after;
  bool goes_first; /* it cannot stand beside its like, so it is deleted before it is replaced */

  /* All optional. */
  void (*check)(Job *job);
  void (*plan)(Job *job);
  /* Looks for what it names outside the fields' `names`, before its predecessor loses anything. */
  void (*check_names)(Job *job);
  /* Gets ready for the create, and has the last word on its body and microversion. */
  Value *(*prepare)(Job *job, Value *body, const char **microversion);
  void (*created)(Job *job, Value *answer); /* for what only the create's answer tells */
  /* Takes the next step from the object towards job->wanted, in place of put_changes(). */
  void (*converge)(Job *job, Value *object);
  /* The object with further keys, for attributes and for properties that are read. */
  Value *(*enrich)(Job *job, Value *object);
  /* The ports that it has made besides its object. */
  Value *(*own_ports)(Job *job);
  /* Whether a refresh should have the object replaced. */
  bool (*is_spoilt)(Job *job, Value *object);
};

#define FIELDS(...) ((const Field[]){__VA_ARGS__, {0}})
#define ATTRIBUTES(...) ((const Attribute[]){__VA_ARGS__, {0}})
#define ONE_OF(values) "allowed_values: [" values "]"
#define VALID(constraint) "custom_constraint: " constraint

/* What several types have. */
#define NAME_FIELD                                                                                 \
  { "name", TEXT, IN_PLACE }
#define TAGS_FIELD                                                                                 \
  { "tags", TEXTS, IN_PLACE | UNSENT, .cleared = "[]" }
#define PROJECT_FIELD                                                                              \
  { "tenant_id", TEXT, .encode = encode_project }
#define ADMIN_STATE_FIELD                                                                          \
  { "admin_state_up", BOOLEAN, IN_PLACE, .fallback = "true" }
#define VALUE_SPECS_FIELD(traits)                                                                  \
  { "value_specs", MAP, SPREAD | (traits), .fallback = "{}" }
#define QOS_POLICY_FIELD                                                                           \
  {                                                                                                \
    "qos_policy", TEXT, IN_PLACE, .sent_as = "qos_policy_id", .cleared = "null",                   \
                                  .names = &qos_policies                                           \
  }
#define METADATA_FIELD                                                                             \
  {                                                                                                \
    "metadata", MAP, IN_PLACE, .fallback = "{}", .encode = encode_metadata,                        \
                               .observe = observe_metadata                                         \
  }

extern const Kind net_kind, provider_net_kind, subnet_kind, port_kind, router_kind,
    router_interface_kind, floating_ip_kind, floating_ip_association_kind, security_group_kind,
    security_group_rule_kind, server_kind, key_pair_kind, server_group_kind, volume_kind,
    volume_attachment_kind;
