/* Pins the plugin ABI: this file stops compiling if a field moves or a constant changes. Lines are
 * only ever added. It has no entry point, which the loader's tests use. */
#include <hearth/plugin.h>

/* A field lies after so many 32-bit numbers and so many pointers. */
#define FIELD(Struct, field, numbers, pointers)                                                    \
  _Static_assert(offsetof(Struct, field) ==                                                        \
                     (numbers) * sizeof(uint32_t) + (pointers) * sizeof(void *),                   \
                 #Struct "." #field " has moved")
#define CONSTANT(name, value) _Static_assert((name) == (value), #name " has changed")

FIELD(HearthHost, size, 0, 0);
FIELD(HearthHost, abi_major, 1, 0);
FIELD(HearthHost, fail, 2, 0);
FIELD(HearthHost, warn, 2, 1);
FIELD(HearthHost, blame, 2, 2);
FIELD(HearthHost, spend, 2, 3);
FIELD(HearthHost, kind, 2, 4);
FIELD(HearthHost, truth, 2, 5);
FIELD(HearthHost, integer, 2, 6);
FIELD(HearthHost, number, 2, 7);
FIELD(HearthHost, string, 2, 8);
FIELD(HearthHost, count, 2, 9);
FIELD(HearthHost, item, 2, 10);
FIELD(HearthHost, key, 2, 11);
FIELD(HearthHost, get, 2, 12);
FIELD(HearthHost, lookup, 2, 13);
FIELD(HearthHost, equal, 2, 14);
FIELD(HearthHost, text, 2, 15);
FIELD(HearthHost, make_null, 2, 16);
FIELD(HearthHost, make_boolean, 2, 17);
FIELD(HearthHost, make_integer, 2, 18);
FIELD(HearthHost, make_float, 2, 19);
FIELD(HearthHost, make_string, 2, 20);
FIELD(HearthHost, make_list, 2, 21);
FIELD(HearthHost, make_map, 2, 22);
FIELD(HearthHost, parse_number, 2, 23);
FIELD(HearthHost, parse_json, 2, 24);
FIELD(HearthHost, parameter, 2, 25);
FIELD(HearthHost, is_resource, 2, 26);
FIELD(HearthHost, depend, 2, 27);
FIELD(HearthHost, reference, 2, 28);
FIELD(HearthHost, attribute, 2, 29);
FIELD(HearthHost, file, 2, 30);
FIELD(HearthHost, mappings, 2, 31);
FIELD(HearthHost, condition, 2, 32);
FIELD(HearthHost, argument, 2, 33);
FIELD(HearthHost, check_argument, 2, 34);
FIELD(HearthHost, omit, 2, 35);
FIELD(HearthHost, parent, 2, 36);
FIELD(HearthHost, parent_field, 2, 37);
FIELD(HearthHost, field, 2, 38);
FIELD(HearthHost, set, 2, 39);
FIELD(HearthHost, record, 2, 40);
FIELD(HearthHost, missing, 2, 41);
FIELD(HearthHost, decide, 2, 42);
FIELD(HearthHost, wait, 2, 43);
FIELD(HearthHost, cancelled, 2, 44);
FIELD(HearthHost, find, 2, 45);
FIELD(HearthHost, binding, 2, 46);
FIELD(HearthHost, make_unknown, 2, 47);
FIELD(HearthHost, is_secret, 2, 48);
FIELD(HearthHost, mark, 2, 49);
FIELD(HearthHost, adopt, 2, 50);
FIELD(HearthHost, log, 2, 51);
FIELD(HearthHost, pinned_version, 2, 52);
FIELD(HearthHost, check_pin, 2, 53);
FIELD(HearthHost, parent_of, 2, 54);
FIELD(HearthHost, parse_yaml, 2, 55);
FIELD(HearthHost, enrol_guest, 2, 56);
FIELD(HearthHost, impure, 2, 57);

FIELD(HearthFunction, size, 0, 0);
FIELD(HearthFunction, flags, 1, 0);
FIELD(HearthFunction, name, 2, 0);
FIELD(HearthFunction, summary, 2, 1);
FIELD(HearthFunction, evaluate, 2, 2);
FIELD(HearthFunction, check, 2, 3);
FIELD(HearthFunction, since, 2, 4);
FIELD(HearthFunction, until, 2, 5);
FIELD(HearthFunction, formats, 2, 6);
FIELD(HearthFunction, reserved, 3, 6);
FIELD(HearthFunction, signature, 4, 6);
FIELD(HearthFunction, example, 4, 7);

FIELD(HearthType, size, 0, 0);
FIELD(HearthType, nature, 1, 0);
FIELD(HearthType, flags, 2, 0);
FIELD(HearthType, reserved, 3, 0);
FIELD(HearthType, name, 4, 0);
FIELD(HearthType, summary, 4, 1);
FIELD(HearthType, schema, 4, 2);
FIELD(HearthType, check, 4, 3);
FIELD(HearthType, plan, 4, 4);
FIELD(HearthType, create, 4, 5);
FIELD(HearthType, update, 4, 6);
FIELD(HearthType, destroy, 4, 7);
FIELD(HearthType, read, 4, 8);
FIELD(HearthType, recover, 4, 9);
FIELD(HearthType, after, 4, 10);
FIELD(HearthType, provider, 4, 11);
FIELD(HearthType, notifier, 4, 12);
FIELD(HearthType, identify, 4, 13);
FIELD(HearthType, suspend, 4, 14);
FIELD(HearthType, resume, 4, 15);

FIELD(HearthNotifier, size, 0, 0);
FIELD(HearthNotifier, reserved, 1, 0);
FIELD(HearthNotifier, listen, 2, 0);
FIELD(HearthNotifier, drain, 2, 1);
FIELD(HearthNotifier, release, 2, 2);

FIELD(HearthConstraint, size, 0, 0);
FIELD(HearthConstraint, flags, 1, 0);
FIELD(HearthConstraint, name, 2, 0);
FIELD(HearthConstraint, summary, 2, 1);
FIELD(HearthConstraint, check, 2, 2);

FIELD(HearthPolicy, size, 0, 0);
FIELD(HearthPolicy, reserved, 1, 0);
FIELD(HearthPolicy, name, 2, 0);
FIELD(HearthPolicy, summary, 2, 1);
FIELD(HearthPolicy, resource, 2, 2);
FIELD(HearthPolicy, tree, 2, 3);

FIELD(HearthPlugin, size, 0, 0);
FIELD(HearthPlugin, abi_major, 1, 0);
FIELD(HearthPlugin, threading, 2, 0);
FIELD(HearthPlugin, reserved, 3, 0);
FIELD(HearthPlugin, name, 4, 0);
FIELD(HearthPlugin, summary, 4, 1);
FIELD(HearthPlugin, functions, 4, 2);
FIELD(HearthPlugin, types, 4, 3);
FIELD(HearthPlugin, constraints, 4, 4);
FIELD(HearthPlugin, policies, 4, 5);
FIELD(HearthPlugin, find_type, 4, 6);
FIELD(HearthPlugin, bind, 4, 7);
FIELD(HearthPlugin, version, 4, 8);
FIELD(HearthPlugin, find_function, 4, 9);
FIELD(HearthPlugin, ask_cloud, 4, 10);

CONSTANT(HEARTH_ABI_MAJOR, 1);
CONSTANT(HEARTH_WHOLE, SIZE_MAX);

CONSTANT(HEARTH_ABSENT, -1);
CONSTANT(HEARTH_NULL, 0);
CONSTANT(HEARTH_BOOLEAN, 1);
CONSTANT(HEARTH_INTEGER, 2);
CONSTANT(HEARTH_FLOAT, 3);
CONSTANT(HEARTH_STRING, 4);
CONSTANT(HEARTH_LIST, 5);
CONSTANT(HEARTH_MAP, 6);
CONSTANT(HEARTH_UNKNOWN, 7);

CONSTANT(HEARTH_TEXT_PLAIN, 0);
CONSTANT(HEARTH_TEXT_JSON, 1);
CONSTANT(HEARTH_TEXT_BRIEF, 2);

CONSTANT(HEARTH_FIELD_NAME, 0);
CONSTANT(HEARTH_FIELD_TYPE, 1);
CONSTANT(HEARTH_FIELD_PROPERTIES, 2);
CONSTANT(HEARTH_FIELD_METADATA, 3);
CONSTANT(HEARTH_FIELD_DELETION_POLICY, 4);
CONSTANT(HEARTH_FIELD_UPDATE_POLICY, 5);
CONSTANT(HEARTH_FIELD_OLD_PROPERTIES, 6);
CONSTANT(HEARTH_FIELD_PHYSICAL_ID, 7);
CONSTANT(HEARTH_FIELD_REFERENCE, 8);
CONSTANT(HEARTH_FIELD_ATTRIBUTES, 9);
CONSTANT(HEARTH_FIELD_STATE, 10);
CONSTANT(HEARTH_FIELD_TOKEN, 11);
CONSTANT(HEARTH_FIELD_REPLACED_ID, 12);
CONSTANT(HEARTH_FIELD_FOLDER, 13);
CONSTANT(HEARTH_FIELD_WAITS, 14);
CONSTANT(HEARTH_FIELD_STACK_NAME, 15);
CONSTANT(HEARTH_FIELD_PREMATURE, 16);
CONSTANT(HEARTH_FIELD_VERSION, 17);
CONSTANT(HEARTH_FIELD_PLAN_FOLLOWS, 18);
CONSTANT(HEARTH_FIELD_LOCATION, 19);
CONSTANT(HEARTH_FIELD_OBJECT_NAME, 20);
CONSTANT(HEARTH_FIELD_DELETE_BEGUN, 21);
CONSTANT(HEARTH_FIELD_PENDING_TYPES, 22);
CONSTANT(HEARTH_FIELD_PATH, 23);
CONSTANT(HEARTH_FIELD_FROM_HEAT, 24);
CONSTANT(HEARTH_FIELD_FRESH_SINCE, 25);

CONSTANT(HEARTH_CHANGE_NONE, 0);
CONSTANT(HEARTH_CHANGE_UPDATE, 1);
CONSTANT(HEARTH_CHANGE_REPLACE, 2);
CONSTANT(HEARTH_CHANGE_STORE, 3);
CONSTANT(HEARTH_CHANGE_DESTRUCTIVE, 4);

CONSTANT(HEARTH_FUNCTION_LAZY, 1);
CONSTANT(HEARTH_FUNCTION_HANDLES_UNKNOWN, 2);
CONSTANT(HEARTH_FUNCTION_IN_CONDITIONS, 4);
CONSTANT(HEARTH_FUNCTION_ONLY_CONDITIONS, 8);
CONSTANT(HEARTH_FUNCTION_TAKES_CONDITION, 16);
CONSTANT(HEARTH_FUNCTION_PURE, 32);

CONSTANT(HEARTH_FORMAT_HOT, 1);
CONSTANT(HEARTH_FORMAT_HEAT_CFN, 2);
CONSTANT(HEARTH_FORMAT_AWS_CFN, 4);

CONSTANT(HEARTH_EFFECTFUL, 0);
CONSTANT(HEARTH_GENERATING, 1);
CONSTANT(HEARTH_PURE, 2);

CONSTANT(HEARTH_TYPE_DELETE_FIRST, 1);
CONSTANT(HEARTH_TYPE_REPLACE_FAILED, 2);
CONSTANT(HEARTH_TYPE_FINDABLE, 4);
CONSTANT(HEARTH_TYPE_PLACEHOLDER, 8);
CONSTANT(HEARTH_TYPE_SHARED_IDS, 16);
CONSTANT(HEARTH_TYPE_TRACELESS, 32);
CONSTANT(HEARTH_TYPE_WHOLE_PLAN, 64);
CONSTANT(HEARTH_TYPE_PROVIDER, 128);
CONSTANT(HEARTH_TYPE_PLANS_CREATE, 256);
CONSTANT(HEARTH_TYPE_SNAPSHOTS, 512);

CONSTANT(HEARTH_CONSTRAINT_ONLINE, 1);

CONSTANT(HEARTH_SERIAL, 0);
CONSTANT(HEARTH_PARALLEL, 1);
