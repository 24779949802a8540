"""Mistakes that the schema flags, and oddities that it lets pass. hearth judges each too."""

import jsonschema
from harness import TEST_PLUGINS
from validation import SchemaCase, readings

HOT = "heat_template_version: wallaby\n"
AWS = "AWSTemplateFormatVersion: '2010-09-09'\n"
HEAT_CFN = "HeatTemplateFormatVersion: '2012-12-12'\n"
NAME = "{get_param: OS::stack_name}"


def resource(keys):
    return HOT + "resources: {r: {" + keys + "}}"


def typed(name, properties):
    return resource(f"type: {name}, properties: {{{properties}}}")


def random(properties):
    return typed("OS::Heat::RandomString", properties)


def server(properties):
    return typed("OS::Nova::Server", "flavor: f, image: i, " + properties)


def value(keys):
    return resource("type: OS::Heat::Value, properties: {value: 1}, " + keys)


def group(keys):
    member = "properties: {resource_def: {type: OS::Heat::None}}"
    return resource(f"type: OS::Heat::ResourceGroup, {member}, {keys}")


def parameter(keys):
    return HOT + "parameters: {p: {" + keys + "}}"


R = "resources.r"
P = "resources.r.properties"

# Each template, and the one place that is flagged.
MISTAKES = [
    ("resources: {}", ""),
    ("heat_template_version: 2020-01-01", "heat_template_version"),
    (HOT + "resource: {}", ""),
    (HOT + "Resources: {}", ""),
    (HOT + "resources: [a]", "resources"),
    (HOT + "plugins: local", "plugins"),
    (HOT + "outputs: {o: {description: d}}", "outputs.o"),
    (HOT + "conditions: {c: maybe}", "conditions.c"),
    (HOT + "conditions: {c: {equal: [1, 1]}}", "conditions.c"),
    (HOT + "parameter_groups: [{label: a}]", "parameter_groups.0"),
    (parameter("default: 1"), "parameters.p"),
    (parameter("type: str"), "parameters.p.type"),
    (parameter("type: string, defualt: a"), "parameters.p"),
    (parameter("type: string, constraints: {length: {min: 1}}"), "parameters.p.constraints"),
    (parameter("type: string, constraints: [lenght: {min: 1}]"), "parameters.p.constraints.0"),
    (
        parameter("type: number, constraints: [range: {min: low}]"),
        "parameters.p.constraints.0.range.min",
    ),
    (resource("properties: {}"), R),
    (resource("type: [a]"), R + ".type"),
    (resource("type: OS::Heat::Value"), R),
    (resource("type: OS::Heat::None, properties: [a]"), P),
    (value("dependson: a"), R),
    (value("depends_on: {a: b}"), R + ".depends_on"),
    (value("metadata: text"), R + ".metadata"),
    (value("condition: null"), R + ".condition"),
    (value("deletion_policy: Keep"), R + ".deletion_policy"),
    (value("lifecycle: {protected: true}"), R + ".lifecycle"),
    (value("lifecycle: {protect: always}"), R + ".lifecycle.protect"),
    (value("update_policy: {batch_create: {}}"), R + ".update_policy"),
    (group("update_policy: {rolling: {}}"), R + ".update_policy"),
    (
        group("update_policy: {batch_create: {max_batch_size: 0}}"),
        R + ".update_policy.batch_create.max_batch_size",
    ),
    (typed("OS::Heat::Value", "type: string"), P),
    (typed("OS::Heat::Value", "value: 1, type: text"), P + ".type"),
    (typed("OS::Heat::ResourceGroup", "resource_def: {}"), P + ".resource_def"),
    (typed("Local::File", "path: [a]"), P + ".path"),
    (typed("Local::File", "path: 1.5"), P + ".path"),
    (typed("Local::File", "path: {get_parm: p}"), P + ".path"),
    (typed("Local::File", "path: {get_param: OS::stack_name, and: more}"), P + ".path"),
    (typed("Local::File", "path: {equals: [1, 1]}"), P + ".path"),
    (random("lenght: 8"), P),
    (random("length: 8 bytes"), P + ".length"),
    (random("length: 0"), P + ".length"),
    (server("config_drive: 1"), P + ".config_drive"),
    (server("metadata: [a]"), P + ".metadata"),
    (server("networks: {network: a}"), P + ".networks"),
    (server("networks: [netwrok: a]"), P + ".networks.0"),
    (server("block_device_mapping: [volume_id: a]"), P + ".block_device_mapping.0"),
    (AWS + "resources: {}", ""),
    (AWS + "Parameters: {p: {Type: string}}", "Parameters.p.Type"),
    (HEAT_CFN + "Resources: {r: {Type: Local::File, Properties: {}}}", "Resources.r.Properties"),
]

ODDITIES = [
    HOT + "parameters:\nresources: []\noutputs: ''\nparameter_groups: {}\nplugins:",
    HOT + "conditions: {a: yes, b: {not: a}}",
    HOT + "outputs: {o: {value: null, colour: red}}",
    parameter("type: number, hidden: 1, constraints: [range: {min: '1', max: null}]"),
    value("deletion_policy: {if: [true, retain, Delete]}, lifecycle: {protect: 'TRUE'}"),
    value("update_policy: {}, lifecycle: {map_merge: []}"),
    resource("type: OS::Heat::RandomString"),
    resource("type: OS::Heat::Value, properties: {map_merge: [value: 1]}"),
    resource("type: OS::Heat::Value, condition: false, properties: {unheard: of}"),
    resource("type: OS::Heat::Value, external_id: abc"),
    resource("type: OS::Heat::None, properties: {a: 1}, update_policy: {b: 2}"),
    typed("child.yaml", "anything: 1"),
    typed("Mapped::Type", "anything: 1"),
    typed("Local::File", "path: 7, content: true"),
    typed("Local::File", f"path: {NAME}, content: null"),
    typed("OS::Heat::ResourceGroup", "count: 0, resource_def: {type: OS::Heat::None}"),
    random("length: ' +1_0 '"),
    random("length: 1_0"),
    random("length: 512.5"),
    random("length: true"),
    server("config_drive: yes"),
    server(f"networks: [{{network: {NAME}}}, {{if: [false, {{}}]}}]"),
    server("diskConfig: {if: [true, AUTO, other]}, security_groups: {str_split: [',', a]}"),
    AWS + "Resources: {r: {Type: Local::File, Properties: {path: {Ref: AWS::Region}}, Other: 1}}",
    HEAT_CFN + "Parameters: {p: {Type: Number, MinValue: '1'}}\nMappings: {a: {b: {c: d}}}",
]

PLUGIN_SCHEMA = """
properties:
  text: {type: string, constraints: [allowed_values: ['4', 'True', 4]]}
  short: {type: string, constraints: [length: {max: 2}]}
  whole: {type: integer, constraints: [allowed_values: [1, '2']]}
  real: {type: number, default: .inf, constraints: [range: {min: 0.5, max: .inf}]}
  words: {type: list, constraints: [allowed_values: [a, b], length: {min: 1}]}
update_policy:
  pace: {type: integer}
"""


class Rules(SchemaCase):
    def setUp(self):
        super().setUp()
        self.assertEqual(self.load_schema(), "")
        self.template("parameters: {anything: {type: number}}", "child.yaml")
        self.write("env.yaml", "resource_registry: {Mapped::Type: child.yaml}")

    def assert_flagged(self, text, *places):
        for document in readings(text):
            flagged = self.flagged(document)
            self.assertEqual(list(flagged), list(places), flagged)

    def validate(self, text, status):
        self.hearth(
            "validate", "-t", self.write("main.yaml", text), "-e", "env.yaml", status=status
        )

    def test_it_is_a_valid_schema_whose_references_all_resolve(self):
        self.assertIs(jsonschema.validators.validator_for(self.schema), jsonschema.Draft7Validator)
        jsonschema.Draft7Validator.check_schema(self.schema)
        references = {each["$ref"] for each in maps_in(self.schema) if "$ref" in each}
        self.assertEqual(references, {f"#/definitions/{n}" for n in self.schema["definitions"]})

    def test_no_definition_is_directly_its_own_items(self):
        """yaml-language-server follows `items` without end."""
        for name, definition in self.schema["definitions"].items():
            self.assertNotEqual(definition.get("items"), {"$ref": f"#/definitions/{name}"})

    def test_mistakes_are_flagged_where_they_are(self):
        for text, place in MISTAKES:
            with self.subTest(text):
                self.validate(text, status=1)
                self.assert_flagged(text, place)

    def test_oddities_that_hearth_accepts_pass(self):
        for text in ODDITIES:
            with self.subTest(text):
                self.validate(text, status=0)
                self.assert_flagged(text)

    def test_for_each(self):
        file = "type: Local::File, for_each: {a: {b: c}}, properties: "
        batches = "update_policy: {batch_create: {max_batch_size: 2}, rolling_update: {}}"
        for text, *places in [
            [value("for_each: [a, b], " + batches)],
            [value(f"for_each: [{NAME}]")],
            [value("for_each: {get_param: p}")],
            [resource("type: child.yaml, for_each: {}, " + batches)],
            [resource(file + "{path: {each: key}, content: {each: value}}")],
            [resource(file + "{path: {each: [value, b, 0]}}")],
            [resource(file + "{each: value}")],
            [resource(file + "{path: {each: name}}"), P + ".path.each"],
            [resource(file + "{path: {each: [b]}}"), P + ".path.each"],
            [value("for_each: a"), R + ".for_each"],
            [value("for_each: [[a]]"), R + ".for_each.0"],
            [value("for_each: [a], update_policy: {rolling: {}}"), R + ".update_policy"],
        ]:
            with self.subTest(text):
                self.assert_flagged(text, *places)

    def test_it_offers_every_type_and_function_with_its_summary(self):
        definitions = self.schema["definitions"]
        names = definitions["type_name"]["anyOf"]
        types = {each["name"]: each["summary"] for each in self.json("types")}
        types.pop("Hearth::ForEach", None)
        self.assertEqual({n["const"]: n["description"] for n in names if "const" in n}, types)
        functions = {name for plugin in self.json("plugins") for name in plugin["functions"]}
        offered = definitions["any"]["properties"] | definitions["condition"]["properties"]
        self.assertEqual(offered.keys(), functions | {"each"})
        self.assertEqual([name for name in offered if not offered[name].get("description")], [])

    def test_properties_keep_their_descriptions_and_defaults(self):
        declared = self.json("types", "Local::File")["properties"]
        fields = self.schema["definitions"]["Local::File"]["else"]["properties"]
        self.assertEqual(fields["path"]["description"], declared["path"]["description"])
        self.assertEqual(fields["content"]["default"], "")

    def load_plugin_type(self, declarations):
        """Gives the warnings. The plugin `faulty` takes its type's schema from the environment."""
        (self.folder / "plugins").mkdir()
        (self.folder / "plugins" / "faulty.so").symlink_to(TEST_PLUGINS / "faulty.so")
        self.env.update(SCHEMA=declarations, HEARTH_PLUGIN_PATH=str(self.folder / "plugins"))
        return self.load_schema()

    def test_a_plugin_on_the_path_adds_its_types_and_functions(self):
        self.assertEqual(self.load_plugin_type(PLUGIN_SCHEMA), "")
        jsonschema.Draft7Validator.check_schema(self.schema)
        for keys, *places in [
            ["properties: {text: {echo: '4'}}"],
            ["properties: {text: 4, whole: '02', words: [a], real: 1.0e+300, short: ab}"],
            ["properties: {text: true, whole: 2.5}, update_policy: {pace: 1}"],
            ["properties: {text: 5}", P + ".text"],
            ["properties: {whole: 3}", P + ".whole"],
            ["properties: {words: [a, c]}", P + ".words.1"],
            ["properties: {words: []}", P + ".words"],
            ["properties: {real: 0.25}", P + ".real"],
            ["properties: {short: abc}", P + ".short"],
            ["update_policy: {pace: fast}", R + ".update_policy.pace"],
        ]:
            with self.subTest(keys):
                text = resource("type: Faulty::Thing, " + keys) + "\nplugins: [faulty]"
                self.validate(text, status=1 if places else 0)
                self.assert_flagged(text, *places)

    def test_a_type_with_an_invalid_schema_is_left_out_with_a_warning(self):
        warnings = self.load_plugin_type("properties: {a: {type: text}}")
        self.assertIn("the schema of Faulty::Thing is invalid", warnings)
        self.assertNotIn("Faulty::Thing", self.schema["definitions"])
        self.assertIn("Local::File", self.schema["definitions"])


def maps_in(node):
    if isinstance(node, dict):
        yield node
        node = list(node.values())
    for item in node if isinstance(node, list) else []:
        yield from maps_in(item)
