"""Reads templates as hearth does and as an editor does, and holds them to the schema."""

import json
import re

import jsonschema
import yaml
from harness import HearthCase

TAG = "tag:yaml.org,2002:"


class Yaml11(yaml.CSafeLoader):
    """As Heat reads: a date is a string, and so is every key."""

    def construct_mapping(self, node, deep=False):
        return {str(key): value for key, value in super().construct_mapping(node, deep).items()}


for name in "timestamp", "value", "binary":
    Yaml11.add_constructor(TAG + name, Yaml11.construct_yaml_str)


class Yaml12(Yaml11):
    """As editors read, by the core schema of YAML 1.2: `yes` and `1_000` are strings."""

    yaml_implicit_resolvers = {}

    def construct_yaml_int(self, node):
        return int(node.value, {"0x": 16, "0o": 8}.get(node.value[:2], 10))


Yaml12.add_constructor(TAG + "int", Yaml12.construct_yaml_int)
for name, pattern in {
    "null": "~|null|Null|NULL|",
    "bool": "true|True|TRUE|false|False|FALSE",
    "int": "[-+]?[0-9]+|0o[0-7]+|0x[0-9a-fA-F]+",
    "float": r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?|[-+]?\.(inf|Inf|INF)",
    "merge": "<<",
}.items():
    Yaml12.add_implicit_resolver(TAG + name, re.compile(f"({pattern})$"), None)


def readings(text):
    """The document in each version of YAML, or just once if they agree."""
    if text.lstrip().startswith("{"):
        return [json.loads(text)]
    old, new = yaml.load(text, Yaml11), yaml.load(text, Yaml12)
    return [old] if repr(old) == repr(new) else [old, new]


class SchemaCase(HearthCase):
    def load_schema(self, *options):
        """Gives the warnings."""
        done = self.hearth("schema", *options)
        self.schema = json.loads(done.stdout, parse_constant=self.fail)
        self.validator = jsonschema.Draft7Validator(self.schema)
        return done.stderr

    def flagged(self, document):
        """Paths such as resources.a.type, each with a message."""
        return {
            ".".join(map(str, error.absolute_path)): error.message[:200]
            for error in self.validator.iter_errors(document)
        }
