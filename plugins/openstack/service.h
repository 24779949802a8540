/* A service and its REST collections, as data. services/ has them; api.c carries them out. */
#pragma once

#include "plugins/openstack/job.h"

enum {
  LISTS_VERSIONS = 1, /* an endpoint without the right version is asked for its versions */
  PROJECT_IN_URL = 2, /* the project's id follows the version */
  FILTERS_ALL = 4,    /* a list takes any key of its objects in its query */
  USES_HEADERS = 8,   /* an object's fields are the headers of requests and answers */
};

typedef struct {
  const char *title;
  const char *const *types; /* its names in a catalog, the best first */
  const char *version;      /* as in its URLs; NULL takes the catalog's URL as it is */
  const char *microversion; /* the usual one, or NULL if it has none */
  unsigned traits;
  const char *equals; /* the operator for a value that has a colon, if filters take operators */
  /* Whether the body (nullable) of a 404 is the service's own error for a missing object. */
  bool (*says_gone)(Job *job, Value *body);
  /* Whether a 409 only says that another change is under way, however long that takes. Optional. */
  bool (*says_locked)(Job *job, Value *body);
} Service;

/* What an object's status means. All of it is optional. */
typedef struct {
  const char *const *busy, *const *failed, *const *gone;
  const char *key;  /* of the status, if that is not "status" */
  const char *task; /* the key of a second status, which means busy whenever it is set */
} States;

enum {
  FILTERS = 1,             /* a list takes `name` in its query */
  DESCRIBED = 2,           /* its objects have a description, which can carry a mark */
  ANY_ID = 4,              /* an id need not look like a UUID */
  OWN_PROJECT = 8,         /* a name means one of this project's, even for an administrator */
  LINGERS = 16,            /* a deleted object is still there for a while */
  PER_USER = 32,           /* only its user sees an object */
  WRAPS_ITEMS = 64,        /* each item of a list is wrapped, as a single object is */
  PAGES_BY_OFFSET = 128,   /* a page has no link to the next */
  DELETE_NEEDS_IDLE = 256, /* a busy object cannot be deleted */
  MAY_BE_HIDDEN = 512,     /* a user may use an object by its id without seeing it */
  URL_IDS = 1024,          /* an id is the object's URL */
  HOLDS_SECRETS = 2048,    /* an object shows a pass phrase or a signed URL */
  LISTED_WHOLE = 4096,     /* a list takes `limit`, and shows each object as a GET of it does */
  CREATED_WHOLE = 8192,    /* the answer to a create shows the object as a GET of it does */
  CREATED_BUSY = 16384,    /* a new object takes a while */
};

typedef struct Collection Collection;
struct Collection {
  const Service *service;
  const char *noun;
  const char *path;       /* {name} stands for the id in the resource's PARENT field of that name */
  const char *one, *many; /* the keys that wrap an object and a list, if any do */
  unsigned traits;
  States states;

  /* Where it differs from the usual: */
  const char *id_key;      /* "id" */
  const char *mark_key;    /* "description" */
  const char *update_verb; /* "PUT" */
  const char *listing;     /* the path that lists whole objects: `path` */
  const char *query;       /* what a list needs in order to show every object */
  const char *links;       /* the key of a page's links: `many` and "_links" */
  const char *hints;       /* the key for scheduler hints */
  const char *shown_in;    /* the microversion of the attribute `show` */
  const char *unshown;     /* a key that `show` leaves out */
  const char *unlisted;    /* a key of `show` that a list leaves out; once empty, it stays so */
  /* The objects that have this name, where it is not simply their `name`. */
  Value *(*named)(Job *job, const Collection *collection, const char *name);
};
