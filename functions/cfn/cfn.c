#include "functions/cfn/cfn.h"

#include "functions/hot/hot.h"

static void check_ref(HearthCall *call, const HearthValue *name) {
  int32_t kind = hearth->kind(call, name);
  if (kind == HEARTH_LIST || kind == HEARTH_MAP || kind == HEARTH_UNKNOWN)
    reject(call, name, "the argument", "written as the name of a resource or a parameter");
  else if (hearth->is_resource(call, name))
    hearth->depend(call, name, NULL);
}

static const HearthValue *ref_parameter(HearthCall *call, const HearthValue *name) {
  return hearth->parameter(call, name);
}

static const HearthValue *ref(HearthCall *call, const HearthValue *name) {
  return hearth->is_resource(call, name) ? hearth->reference(call, name)
                                         : hearth->parameter(call, name);
}

static void check_get_att(HearthCall *call, const HearthValue *arguments) {
  if (expect_arguments(call, arguments, 2, 2, "[resource, attribute]"))
    hearth->depend(call, hearth->argument(call, 0), hearth->argument(call, 1));
}

static void check_find_in_map(HearthCall *call, const HearthValue *arguments) {
  expect_arguments(call, arguments, 3, 3, "[mapping, key, key]");
}

static const HearthValue *find_in_map(HearthCall *call, const HearthValue *arguments) {
  const HearthValue *value = hearth->mappings(call);
  for (size_t i = 0; value && i < hearth->count(call, arguments); i++) {
    const HearthValue *key = hearth->item(call, arguments, i);
    if ((value = hot_step_into(call, value, key)))
      continue;
    hearth->blame(call, key);
    hearth->fail(call, i ? "the mapping has no key %s" : "there is no mapping %s",
                 hearth->text(call, key, HEARTH_TEXT_BRIEF, NULL));
  }
  return value;
}

static void check_select(HearthCall *call, const HearthValue *arguments) {
  expect_arguments(call, arguments, 2, 2, "[index, list] or [key, map]");
}

/* Whatever is not there is the empty string. */
static const HearthValue *select_from(HearthCall *call, const HearthValue *collection,
                                      const HearthValue *selector) {
  const HearthValue *found = NULL;
  int64_t index;
  if (is_kind(call, collection, HEARTH_MAP)) {
    if (!expect(call, selector, HEARTH_STRING, "a map's key"))
      return unknown_result(call);
    found = hearth->lookup(call, collection, selector);
  } else if (is_kind(call, collection, HEARTH_LIST)) {
    if (is_unknown(call, selector))
      return selector;
    if (!read_integer(call, selector, &index))
      return reject(call, selector, "a list's index", "an integer");
    found = item_at(call, collection, index);
  } else if (!is_kind(call, collection, HEARTH_NULL)) {
    return reject(call, collection, "what is selected from", "a list or a map");
  }
  return found ? found : hearth->make_string(call, "", 0);
}

static const HearthValue *select_item(HearthCall *call, const HearthValue *arguments) {
  const HearthValue *selector = hearth->item(call, arguments, 0);
  const HearthValue *collection = hearth->item(call, arguments, 1);
  int64_t index;
  if (is_unknown(call, collection))
    return is_unknown(call, selector) || is_kind(call, selector, HEARTH_STRING) ||
                   read_integer(call, selector, &index)
               ? collection
               : reject(call, selector, "the index or key", "an integer or a string");
  if (is_empty_string(call, collection))
    return collection;
  Span json = span_of(call, collection);
  const HearthValue *parsed =
      json.start ? hearth->parse_json(call, json.start, json.length) : collection;
  return parsed ? select_from(call, parsed, selector)
                : reject(call, collection, "a string that is selected from", "JSON");
}

static void check_split(HearthCall *call, const HearthValue *arguments) {
  expect_arguments(call, arguments, 2, 2, "[delimiter, string]");
  hearth->check_argument(call, HEARTH_WHOLE);
}

/* Lazy, because the delimiter is taken as it is written. */
static const HearthValue *split(HearthCall *call, const HearthValue *arguments) {
  const HearthValue *delimiter = hearth->item(call, arguments, 0);
  return is_kind(call, delimiter, HEARTH_STRING)
             ? hot_split(call, delimiter, hearth->argument(call, 1))
             : reject(call, delimiter, "the delimiter", "written as a string");
}

static void check_replace(HearthCall *call, const HearthValue *arguments) {
  if (expect_arguments(call, arguments, 2, 2, "[params, template]"))
    expect(call, hearth->item(call, arguments, 0), HEARTH_MAP, "params");
}

static const HearthValue *replace(HearthCall *call, const HearthValue *arguments) {
  return hot_replace(call, hearth->item(call, arguments, 1), hearth->item(call, arguments, 0),
                     REPLACE_SCALARS);
}

/* Heat leaves the encoding to the client that sends the text on. */
static const HearthValue *base64(HearthCall *call, const HearthValue *string) {
  expect(call, string, HEARTH_STRING, "the argument");
  return string;
}

static const HearthValue *get_azs(HearthCall *call, G_GNUC_UNUSED const HearthValue *region) {
  return hearth->fail(call, "there is no cloud to ask for its availability zones");
}

static const FacadeNames facade_names = {"Metadata", "DeletionPolicy", "UpdatePolicy"};

static void check_resource_facade(HearthCall *call, const HearthValue *name) {
  hot_facade_field(call, name, &facade_names);
}

static const HearthValue *resource_facade(HearthCall *call, const HearthValue *name) {
  return hot_facade(call, name, &facade_names);
}

static void check_not(HearthCall *call, const HearthValue *arguments) {
  expect_arguments(call, arguments, 1, 1, "[condition]");
}

static const HearthValue *negate(HearthCall *call, const HearthValue *arguments) {
  return hot_not(call, hearth->item(call, arguments, 0));
}

#define CFN_FUNCTION(...)                                                                          \
  FUNCTION(.formats = HEARTH_FORMAT_HEAT_CFN | HEARTH_FORMAT_AWS_CFN, __VA_ARGS__)
#define AWS_FUNCTION(...) FUNCTION(.formats = HEARTH_FORMAT_AWS_CFN, __VA_ARGS__)
#define JUNCTION .flags = CONDITION_FLAGS, .check = hot_check_junction

const HearthFunction *const cfn_functions[] = {
    FUNCTION(.name = "Ref", .signature = "NAME -> any", .example = "{Ref: Server}",
             .summary = "A resource's reference, or a parameter's value", .until = JUNO,
             .check = check_ref, .evaluate = ref),
    FUNCTION(.name = "Fn::Select", .signature = "[INDEX or KEY, COLLECTION] -> any",
             .example = "{'Fn::Select': [0, [a, b]]}", .summary = "An item of a list or a map",
             .until = LIBERTY, .flags = HEARTH_FUNCTION_HANDLES_UNKNOWN, .check = check_select,
             .evaluate = select_item),
    FUNCTION(.name = "Fn::Join", .signature = "[DELIMITER, LIST] -> string",
             .example = "{'Fn::Join': ['-', [a, b]]}",
             .summary = "Strings, with a delimiter between them", .until = JUNO,
             .flags = HEARTH_FUNCTION_HANDLES_UNKNOWN, .check = hot_check_join_strings,
             .evaluate = hot_join_strings),
    FUNCTION(.name = "Fn::Split", .signature = "[DELIMITER, TEXT] -> list",
             .example = "{'Fn::Split': ['-', a-b]}", .summary = "The pieces of a string",
             .until = JUNO, .flags = HEARTH_FUNCTION_LAZY | HEARTH_FUNCTION_HANDLES_UNKNOWN,
             .check = check_split, .evaluate = split),
    FUNCTION(.name = "Fn::Replace", .signature = "[MAP, TEXT] -> string",
             .example = "{'Fn::Replace': [{N: one}, host-N]}",
             .summary = "A text with its placeholders filled in", .until = JUNO,
             .flags = HEARTH_FUNCTION_HANDLES_UNKNOWN, .check = check_replace, .evaluate = replace),
    FUNCTION(.name = "Fn::Base64", .signature = "TEXT -> string", .example = "{'Fn::Base64': text}",
             .summary = "A string, unchanged", .until = JUNO,
             .flags = HEARTH_FUNCTION_HANDLES_UNKNOWN, .evaluate = base64),
    FUNCTION(.name = "Fn::MemberListToMap", .signature = "[KEY_FIELD, VALUE_FIELD, LIST] -> map",
             .example =
                 "{'Fn::MemberListToMap': [Name, Value, [.member.0.Name=a, .member.0.Value=b]]}",
             .summary = "A map from a list of members' fields", .until = JUNO,
             .flags = HEARTH_FUNCTION_HANDLES_UNKNOWN, .check = cfn_check_member_list_to_map,
             .evaluate = cfn_member_list_to_map),
    FUNCTION(.name = "Fn::GetAZs", .signature = "REGION -> list", .example = "{'Fn::GetAZs': ''}",
             .summary = "Fails, as there is no cloud with availability zones", .until = JUNO,
             .flags = HEARTH_FUNCTION_HANDLES_UNKNOWN, .evaluate = get_azs),
    FUNCTION(.name = "Fn::ResourceFacade",
             .signature = "Metadata, DeletionPolicy or UpdatePolicy -> any",
             .example = "{'Fn::ResourceFacade': Metadata}",
             .summary = "The metadata or a policy of the resource that owns this stack",
             .until = JUNO, .check = check_resource_facade, .evaluate = resource_facade),
    CFN_FUNCTION(.name = "Fn::GetAtt", .signature = "[RESOURCE, ATTRIBUTE] -> any",
                 .example = "{'Fn::GetAtt': [Server, PublicIp]}",
                 .summary = "An attribute of a resource", .flags = HEARTH_FUNCTION_HANDLES_UNKNOWN,
                 .check = check_get_att, .evaluate = hot_get_attr_then_select),
    CFN_FUNCTION(.name = "Fn::FindInMap", .signature = "[MAP, KEY, KEY] -> any",
                 .example = "{'Fn::FindInMap': [Images, small, id]}",
                 .summary = "A value of the Mappings section",
                 .flags = HEARTH_FUNCTION_IN_CONDITIONS | HEARTH_FUNCTION_HANDLES_UNKNOWN,
                 .check = check_find_in_map, .evaluate = find_in_map),
    AWS_FUNCTION(.name = "Fn::If", .signature = "[CONDITION, THEN, ELSE] -> any",
                 .example = "{'Fn::If': [IsSmall, 1, 4]}",
                 .summary = "One of two values, chosen by a condition",
                 .flags = HEARTH_FUNCTION_LAZY | HEARTH_FUNCTION_TAKES_CONDITION |
                          HEARTH_FUNCTION_HANDLES_UNKNOWN,
                 .check = hot_check_if, .evaluate = hot_if),
    AWS_FUNCTION(.name = "Ref", .signature = "NAME -> any", .example = "{Ref: Server}",
                 .summary = "In a condition, a parameter's value",
                 .flags = HEARTH_FUNCTION_ONLY_CONDITIONS, .evaluate = ref_parameter),
    AWS_FUNCTION(.name = "Fn::Equals", .signature = "[VALUE, VALUE] -> boolean",
                 .example = "{'Fn::Equals': [{Ref: Tier}, production]}",
                 .summary = "Whether two values are equal", .flags = CONDITION_FLAGS,
                 .check = hot_check_equals, .evaluate = hot_equals),
    AWS_FUNCTION(.name = "Fn::Not", .signature = "[CONDITION] -> boolean",
                 .example = "{'Fn::Not': [IsSmall]}", .summary = "The opposite of a condition",
                 .flags = CONDITION_FLAGS, .check = check_not, .evaluate = negate),
    AWS_FUNCTION(JUNCTION, .name = "Fn::And", .signature = "[CONDITION, ...] -> boolean",
                 .example = "{'Fn::And': [IsSmall, IsPublic]}",
                 .summary = "Whether all conditions hold", .evaluate = hot_and),
    AWS_FUNCTION(JUNCTION, .name = "Fn::Or", .signature = "[CONDITION, ...] -> boolean",
                 .example = "{'Fn::Or': [IsSmall, IsPublic]}",
                 .summary = "Whether any condition holds", .evaluate = hot_or),
    NULL,
};
