"""A graph of resources, in terms that both languages can express."""

import base64
import graphlib
import hashlib
from dataclasses import dataclass, field

TYPES = {
    "id": "random_id",
    "pet": "random_pet",
    "null": "null_resource",
    "ids": "random_id",  # a ResourceGroup, or `count`
    "file": "local_file",
    "role": "postgresql_role",
    "member": "postgresql_grant_role",
    "database": "postgresql_database",
    "schema": "postgresql_schema",
}
KEEPERS = {"id": "keepers", "pet": "keepers", "null": "triggers", "ids": "keepers"}
IN_POSTGRESQL = "role", "member", "database", "schema"
UNIQUE = "<unique>"  # in a name; each engine puts its own prefix there, as they share a server

# Nested stacks, or modules. Each can also be called by its name with a 2 after it.
ROOT = ()
SCOPES = ROOT, ("app",), ("app", "inner"), ("web",)


# An expression is a Ref, a Pick, a Call, a scalar, or a list or dict of expressions.


@dataclass(frozen=True)
class Ref:
    """An attribute, or one item of it. An attribute of a group is a list."""

    key: str
    attribute: str
    item: str | int | None = None
    crosses_whole: bool = False  # the item is selected only after the stack boundaries

    def __repr__(self):
        item = "" if self.item is None else f"[{self.item}{', whole' * self.crosses_whole}]"
        return f"{self.key}.{self.attribute}{item}"


@dataclass(frozen=True)
class Pick:
    """An item of a computed list or map. HOT has no function for this, so `via` says how."""

    collection: object
    item: str | int
    via: str  # value, yaql, or the type of a nested stack's parameter
    name: str  # of the resource that it may need

    def __repr__(self):
        return f"{self.via}({self.collection})[{self.item}]"


@dataclass(frozen=True)
class Call:
    function: str
    arguments: list

    def __repr__(self):
        return f"{self.function}({', '.join(map(repr, self.arguments))})"


FUNCTIONS = {
    "join": ".".join,
    "first_word": lambda text: text.split(".")[0],
    "format": lambda before, text: f"{before}-{text}",
    "md5": lambda text: hashlib.md5(text.encode()).hexdigest(),
    "if": lambda condition, then, otherwise: then if condition else otherwise,
    "merge": lambda first, second: first | second,
    "concat": lambda first, second: first + second,
    "repeat": lambda items: [f"each-{item}" for item in items],
}


@dataclass
class Node:
    key: str  # stands for the node, whatever its name and scope
    kind: str
    scope: tuple
    name: str
    properties: dict
    count: int = 0  # only a group has one
    parent: str | None = None  # the role of a membership, or the database of a schema
    protect: bool = False
    create_first: bool = False
    ignore: list = field(default_factory=list)  # as in HOT: "content", "keepers.a" or "*"

    def instances(self):
        return [f"{self.key}/{index}" for index in range(self.count)] or [self.key]

    def reads(self):
        return {ref.key for ref in refs(self.properties)}

    def __str__(self):
        options = ["protect"] * self.protect + ["create first"] * self.create_first
        options += [f"count {self.count}"] * bool(self.count)
        options += [f"ignore {path}" for path in self.ignore]
        place = "/".join((*self.scope, self.name))
        return f"{place}: {TYPES[self.kind]} {self.properties} {', '.join(options)}".strip()


def key_of(instance):
    return instance.partition("/")[0]


def refs(expression):
    match expression:
        case Ref():
            yield expression
        case Pick(collection=inner) | Call(arguments=inner):
            yield from refs(inner)
        case dict():
            yield from refs(list(expression.values()))
        case list():
            for item in expression:
                yield from refs(item)


class Unpredictable(Exception):
    """The value is read from a node that ignores changes, so it depends on the past."""


@dataclass
class Graph:
    nodes: dict = field(default_factory=dict)
    renamed_scopes: set = field(default_factory=set)

    def scopes(self):
        """The root, and those that hold a node at any depth."""
        used = {node.scope[:depth] for node in self.nodes.values() for depth in range(3)}
        return [scope for scope in SCOPES if scope in used | {ROOT}]

    def scope_names(self, scope):
        return [
            name + "2" * (scope[: depth + 1] in self.renamed_scopes)
            for depth, name in enumerate(scope)
        ]

    def with_dependencies(self, keys):
        found, pending = set(), list(keys)
        while pending:
            if (key := pending.pop()) in self.nodes and key not in found:
                found.add(key)
                pending += self.nodes[key].reads()
        return found

    def with_dependents(self, keys):
        return {key for key in self.nodes if self.with_dependencies([key]) & set(keys)}

    def created_first(self):
        """OpenTofu extends create_before_destroy to all that the resource depends on."""
        return self.with_dependencies(key for key, node in self.nodes.items() if node.create_first)

    def has_cycle(self):
        """As Heat sees it: a nested stack is one resource of its parent."""
        sorter = graphlib.TopologicalSorter()
        for node in self.nodes.values():
            for key in node.reads():
                reader, source = (*node.scope, node.key), (*self.nodes[key].scope, key)
                if reader == source:
                    return True
                sorter.add(*next((a, b) for a, b in zip(reader, source, strict=False) if a != b))
        try:
            sorter.prepare()
        except graphlib.CycleError:
            return True
        return False

    def evaluate(self, expression, ids, unique):
        """The right value, given the id of each instance and the engine's prefix."""
        match expression:
            case Ref(key, attribute, item):
                value = self.attribute(self.nodes[key], attribute, ids, unique)
                return value if item is None else value[item]
            case Pick(collection, item):
                return self.evaluate(collection, ids, unique)[item]
            case Call(function, arguments):
                return FUNCTIONS[function](*self.evaluate(arguments, ids, unique))
            case dict():
                return {key: self.evaluate(item, ids, unique) for key, item in expression.items()}
            case list():
                return [self.evaluate(item, ids, unique) for item in expression]
            case str():
                return expression.replace(UNIQUE, unique)
        return expression

    def attribute(self, node, attribute, ids, unique):
        if attribute in ("id", "hex"):
            values = [ids[instance] for instance in node.instances()]
            if attribute == "hex":
                values = [base64.urlsafe_b64decode(value + "==").hex() for value in values]
            return values if node.count else values[0]
        if node.ignore:
            raise Unpredictable
        return self.evaluate(node.properties[attribute], ids, unique)
