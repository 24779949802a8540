"""Seeded graphs, and edits of them."""

import copy
import itertools
import random
from dataclasses import dataclass, field

from graph import (
    IN_POSTGRESQL,
    KEEPERS,
    ROOT,
    SCOPES,
    UNIQUE,
    Call,
    Graph,
    Node,
    Pick,
    Ref,
    key_of,
    refs,
)

KINDS = {"id": 5, "pet": 2, "null": 4, "ids": 2, "file": 5, "role": 1.5, "database": 1.5}
WITH_CHILD = "role", "database"
SMALLEST_GROUP = 2


@dataclass
class Step:
    """A graph to deploy, and what else the engines are told."""

    graph: Graph
    story: list = field(default_factory=list)
    replace: list = field(default_factory=list)  # instances
    moved_node: str | None = None
    moved_scope: tuple | None = None
    renamed_without_move: str | None = None


class Inapplicable(Exception):
    """This edit does not fit the graph, and another is drawn."""


def is_valid(graph):
    # OpenTofu fails to create a second database or role of one name, and the members of a
    # ResourceGroup take no lifecycle options.
    kinds = {graph.nodes[key].kind for key in graph.created_first()}
    return not graph.has_cycle() and kinds.isdisjoint((*IN_POSTGRESQL, "ids"))


class Editor:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.serial = itertools.count(1)
        self.graph = self.deployed = Graph()

    def first_step(self):
        step = Step(Graph())
        for _ in range(self.random.randint(6, 9)):
            step = self.edit(step, {self.add: 1})
        for _ in range(self.random.randint(0, 3)):
            step = self.edit(step, {self.toggle_ignore: 2, self.toggle_order: 2, self.protect: 1})
        return Step(step.graph, ["create"])

    def next_step(self, graph):
        weights = {
            self.change: 10,
            self.force_replacement: 4,
            self.add: 2,
            self.remove: 2,
            self.resize: 1,
            self.move: 3,
            self.rename_scope: 1,
            self.rename_without_move: 0.7,
            self.toggle_ignore: 2,
            self.toggle_order: 1.5,
            self.protect: 0.5,
        }
        step = Step(graph)
        # Alone, since hearth's protection ends only once a deployment has stored that.
        if any(node.protect for node in graph.nodes.values()) and self.chance(0.1):
            return self.edit(step, {self.unprotect: 1})
        for _ in range(self.random.randint(1, 3)):
            step = self.edit(step, weights, graph)
        return step

    def edit(self, step, weights, deployed=None):
        self.deployed = deployed or Graph()
        for _ in range(200):
            draft = copy.deepcopy(step)
            self.graph = draft.graph
            try:
                draft.story.append(self.weighted(weights)(draft))
            except Inapplicable:
                continue
            if is_valid(draft.graph):
                return draft
        return step

    def chance(self, probability):
        return self.random.random() < probability

    def weighted(self, weights):
        return self.random.choices(list(weights), list(weights.values()))[0]

    def some(self, fits=lambda node: True):
        nodes = [node for node in self.graph.nodes.values() if fits(node)]
        if not nodes:
            raise Inapplicable
        return self.random.choice(nodes)

    # Expressions

    def word(self, prefix="v"):
        return f"{prefix}{next(self.serial)}"

    def item_ref(self, node, attribute, item):
        return Ref(node.key, attribute, item, self.chance(0.5))

    def text_refs(self, node):
        if node.kind == "ids":
            return [self.item_ref(node, "hex", index) for index in range(SMALLEST_GROUP)]
        if node.kind in KEEPERS:
            items = [self.item_ref(node, KEEPERS[node.kind], key) for key in "ab"]
            return [*items, Ref(node.key, "id"), *[Ref(node.key, "hex")] * (node.kind == "id")]
        if node.kind == "role":
            return [Ref(node.key, "name"), self.item_ref(node, "search_path", 0)]
        names = {"file": ["id", "filename", "content"], "database": ["id", "name", "encoding"]}
        return [Ref(node.key, name) for name in names.get(node.kind, [])]

    def text(self, depth=2):
        roll = self.random.random()
        choices = [ref for node in self.graph.nodes.values() for ref in self.text_refs(node)]
        if roll < 0.25 or not choices:
            return self.word()
        if roll < 0.7 or depth == 0:
            return self.random.choice(choices)
        match self.random.choice(["join", "format", "md5", "first_word", "pick", "pick", "pick"]):
            case "join":
                return Call("join", [self.texts(depth - 1)])
            case "format":
                return Call("format", [self.word(), self.text(depth - 1)])
            case "pick":
                return self.wrap(self.text(depth - 1))
            case function:
                return Call(function, [self.text(depth - 1)])

    def texts(self, depth):
        groups = [node for node in self.graph.nodes.values() if node.count]
        if groups and self.chance(0.3):
            return Ref(self.random.choice(groups).key, "hex")
        return [self.text(depth), self.text(depth)]

    def wrap(self, wanted):
        """Gives the same value as `wanted`, by way of something that holds other values too."""
        other = self.text(0)
        via = self.weighted({"value": 4, "json": 4, "yaql": 1})
        match self.random.choice(["list", "concat", "map", "merge", "repeat", "if"]):
            case "list":
                collection, item = [other, wanted], 1
            case "concat":
                collection, item = Call("concat", [[wanted], self.texts(0)]), 0
            case "repeat":
                collection, item = Call("concat", [[wanted], Call("repeat", [self.texts(0)])]), 0
            case "map":
                collection, item = {"x": other, "y": wanted}, "y"
            case "merge":
                collection = Call("merge", [{"x": other, "y": self.text(0)}, {"y": wanted}])
                item = "y"
            case _:
                arms = [True, wanted, other] if self.chance(0.5) else [False, other, wanted]
                return Call("if", arms)
        if isinstance(item, int) and self.chance(0.3):
            via = "comma_delimited_list"
        return Pick(collection, item, via, self.word("pick"))

    def maybe_wrap(self, wanted):
        return self.wrap(wanted) if self.chance(0.3) else wanted

    def single_keepers(self):
        return [n for n in self.graph.nodes.values() if n.kind in KEEPERS and not n.count]

    def keepers(self):
        """Every such map has an encoding, so that a database can depend on it."""
        if (sources := self.single_keepers()) and self.chance(0.25):
            source = self.random.choice(sources)
            whole = Ref(source.key, KEEPERS[source.kind])
            return whole if self.chance(0.4) else Call("merge", [whole, {"a": self.text()}])
        second = self.word() if self.chance(0.6) else self.text()
        return {"a": self.text(), "b": second, "encoding": "UTF8"}

    def encoding(self):
        if (sources := self.single_keepers()) and self.chance(0.75):
            source = self.random.choice(sources)
            return self.maybe_wrap(self.item_ref(source, KEEPERS[source.kind], "encoding"))
        return self.maybe_wrap(self.random.choice(["UTF8", "LATIN1"]))

    def short_name(self, prefix):
        """A valid name for a file or a schema, whatever it is made of."""
        return Call("format", [prefix, Call("md5", [self.text(1)])])

    def editable_properties(self, kind, key):
        match kind:
            case "file":
                name = self.short_name(key) if self.chance(0.3) else f"{key}-fixed"
                return {"filename": name, "content": self.text()}
            case "role":
                limit = next(self.serial)
                return {"connection_limit": limit, "search_path": [self.short_name("s")]}
            case "database":
                return {"connection_limit": next(self.serial), "encoding": self.encoding()}
            case "member" | "schema":
                return {}
        return {KEEPERS[kind]: self.keepers()}

    # Edits. Each changes self.graph, and returns a line of the story.

    def new_node(self, kind, **properties):
        key = self.word(kind)
        if kind in ("id", "ids"):
            properties["byte_length"] = 8
        elif kind == "pet":
            properties["length"] = 5
        elif kind in ("role", "database", "schema"):
            properties["name"] = f"{UNIQUE}_{key}"
        properties |= self.editable_properties(kind, key)
        node = Node(key, kind, self.random.choice([ROOT, *SCOPES]), key, properties)
        self.graph.nodes[key] = node
        return node

    def add(self, step):
        node = self.new_node(self.weighted(KINDS))
        if node.kind == "ids":
            node.count = SMALLEST_GROUP + self.random.randrange(2)
        if node.kind == "role":
            node.ignore = ["roles"]  # as the provider's manual asks, beside postgresql_grant_role
        if node.kind not in WITH_CHILD or self.chance(0.3):
            return f"add {node}"
        # These go when their parent does, whether or not an engine asks for it.
        parent = self.maybe_wrap(Ref(node.key, self.random.choice(["name", "name", "id"])))
        if node.kind == "role":
            child = self.new_node("member", role=parent, grant_role="pg_monitor")
        else:
            child = self.new_node("schema", database=parent)
        child.parent = node.key
        return f"add {node}; add {child}"

    def remove(self, step):
        key = self.some().key
        gone = [node for node in self.graph.nodes.values() if key in (node.key, node.parent)]
        # prevent_destroy goes with its block, while `protect` stays: there is no equivalent.
        if any(node.protect or is_named(step, node) for node in gone):
            raise Inapplicable
        for node in gone:
            del self.graph.nodes[node.key]
        lines = [f"remove {node.key}" for node in gone]
        for node in self.graph.nodes.values():
            for name, value in node.properties.items():
                if any(ref.key == key for ref in refs(value)):
                    if node.parent:
                        node.properties[name] = Ref(node.parent, "name")
                    else:
                        node.properties[name] = self.editable_properties(node.kind, node.key)[name]
                    lines.append(f"set {node.key}.{name} = {node.properties[name]!r}")
        if not self.graph.nodes:
            raise Inapplicable
        return "; ".join(lines)

    def change(self, step):
        read = set().union(*(node.reads() for node in self.graph.nodes.values()))
        any_node = self.chance(0.3)
        node = self.some(lambda node: not node.parent and (any_node or node.key in read))
        name, value = self.random.choice([*self.editable_properties(node.kind, node.key).items()])
        if isinstance(node.properties[name], dict) and self.chance(0.8):
            item = self.random.choice("ab")
            value = node.properties[name][item] = self.word() if self.chance(0.6) else self.text()
            return f"set {node.key}.{name}[{item}] = {value!r}"
        node.properties[name] = value
        return f"set {node.key}.{name} = {value!r}"

    def force_replacement(self, step):
        node = self.some(lambda node: node.key in self.deployed.nodes)
        if node.key == step.renamed_without_move:
            raise Inapplicable
        step.replace.append(self.random.choice(node.instances()[:SMALLEST_GROUP]))
        return f"force the replacement of {step.replace[-1]}"

    def resize(self, step):
        node = self.some(lambda node: node.count and not node.protect)
        node.count = self.random.choice([n for n in range(SMALLEST_GROUP, 5) if n != node.count])
        return f"resize {node.key} to {node.count}"

    def movable(self, step, fits=lambda node: True):
        if step.moved_node or step.moved_scope or step.renamed_without_move:
            raise Inapplicable
        return self.some(lambda node: node.key in self.deployed.nodes and fits(node))

    def relocate(self, node):
        scope = self.random.choice(SCOPES)
        if scope == node.scope or self.chance(0.3):
            node.name = self.word(f"{node.key}_")
        node.scope = scope
        return "/".join((*scope, node.name))

    def move(self, step):
        node = self.movable(step)
        step.moved_node = node.key
        return f"move {node.key} to {self.relocate(node)}"

    def rename_without_move(self, step):
        """Not in PostgreSQL, where OpenTofu's create and delete would race, and one may fail."""
        node = self.movable(step, lambda node: node.kind not in IN_POSTGRESQL)
        if node.protect or is_named(step, node):
            raise Inapplicable
        step.renamed_without_move = node.key
        return f"rename {node.key} to {self.relocate(node)}, and declare no move"

    def rename_scope(self, step):
        node = self.movable(step, lambda node: node.scope)
        step.moved_scope = node.scope[: self.random.randint(1, len(node.scope))]
        self.graph.renamed_scopes ^= {step.moved_scope}
        return f"move the whole of {'/'.join(step.moved_scope)} to another name"

    def toggle_ignore(self, step):
        node = self.some(lambda node: node.kind in ("id", "pet", "null", "file"))
        if node.ignore:
            node.ignore = []
        elif name := KEEPERS.get(node.kind):
            node.ignore = [self.random.choice([f"{name}.a", f"{name}.b", name, "*"])]
        else:
            node.ignore = [self.random.choice(["content", "filename", "*"])]
        return f"set ignore_changes of {node.key} to {node.ignore}"

    def toggle_order(self, step):
        node = self.some()
        node.create_first = not node.create_first
        return f"let {node.key} {'create' if node.create_first else 'delete'} first"

    def protect(self, step):
        node = self.some(lambda node: not node.protect and node.key != step.renamed_without_move)
        node.protect = True
        return f"protect {node.key}"

    def unprotect(self, step):
        node = self.some(lambda node: node.protect)
        node.protect = False
        return f"unprotect {node.key}"


def is_named(step, node):
    """Whether the step already moves, renames or replaces the node."""
    named = [step.moved_node, step.renamed_without_move, *map(key_of, step.replace)]
    in_moved_scope = step.moved_scope and node.scope[: len(step.moved_scope)] == step.moved_scope
    return node.key in named or in_moved_scope
