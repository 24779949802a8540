"""Writes a step as HOT templates and as OpenTofu modules, both in JSON."""

import json

from graph import ROOT, TYPES, Call, Pick, Ref, key_of


class Writer:
    """Carries values between scopes, up through outputs and down through parameters."""

    def __init__(self, step, deployed, server):
        self.step, self.graph, self.deployed, self.server = step, step.graph, deployed, server
        self.inputs = {scope: {} for scope in self.graph.scopes()}
        self.outputs = {scope: {} for scope in self.graph.scopes()}

    def providers(self):
        """Also those of resources that are to be deleted."""
        nodes = [*self.graph.nodes.values(), *self.deployed.nodes.values()]
        return sorted({TYPES[node.kind].partition("_")[0] for node in nodes})

    def reference(self, ref, scope):
        node = self.graph.nodes[ref.key]
        if scope == node.scope:
            return self.attribute(node, ref.attribute, ref.item)
        carried = Ref(ref.key, ref.attribute) if ref.crosses_whole else ref
        item = ref.item if ref.crosses_whole else None
        name = f"{ref.key}_{ref.attribute}" + ("" if carried.item is None else f"_{carried.item}")
        if node.scope[: len(scope)] == scope:
            child = node.scope[: len(scope) + 1]
            self.outputs[child][name] = self.reference(carried, child)
            return self.output(self.graph.scope_names(child)[-1], name, item)
        self.inputs[scope][name] = carried, self.reference(carried, scope[:-1])
        return self.parameter(name, item)

    def instance_address(self, instance):
        node = self.graph.nodes[key_of(instance)]
        return self.address(self.graph, node, instance.partition("/")[2])


def file_stem(scope):
    return scope[-1] if scope else "main"


def path_with(item, *path):
    return [*path] if item is None else [*path, item]


class Hot(Writer):
    def files(self):
        self.resources = {scope: {} for scope in self.graph.scopes()}
        self.relays = {}
        for node in self.graph.nodes.values():
            self.resources[node.scope][node.name] = self.resource(node)
        if "postgresql" in self.providers():
            server = {"type": "TF::Provider::postgresql", "properties": self.server}
            self.resources[ROOT]["server"] = server
        for scope in self.graph.scopes()[1:]:
            self.resources[scope[:-1]][self.graph.scope_names(scope)[-1]] = self.stack(scope)
        sections = {f"{file_stem(scope)}.yaml": self.template(scope) for scope in self.resources}
        return {
            name: {"heat_template_version": "wallaby"} | each
            for name, each in (sections | self.relays).items()
        }

    def template(self, scope):
        inputs, outputs = self.inputs[scope].items(), self.outputs[scope].items()
        return {
            "parameters": {name: {"type": self.parameter_type(ref)} for name, (ref, _) in inputs},
            "resources": self.resources[scope],
            "outputs": {name: {"value": value} for name, value in outputs},
        }

    def parameter_type(self, ref):
        if ref.item is not None:
            return "string"
        if self.graph.nodes[ref.key].count:
            return "comma_delimited_list"
        return "json" if ref.attribute in ("keepers", "triggers", "search_path") else "string"

    def stack(self, scope):
        properties = {name: value for name, (_, value) in self.inputs[scope].items()}
        stack = {"type": f"{file_stem(scope)}.yaml", "properties": properties}
        if scope == self.step.moved_scope:
            stack["lifecycle"] = {"moved_from": "/" + "/".join(self.deployed.scope_names(scope))}
        return stack

    def resource(self, node):
        properties = self.expression(node.properties, node.scope)
        resource = {"type": f"TF::{TYPES[node.kind]}", "properties": properties}
        if node.count:
            properties = {"count": node.count, "resource_def": resource}
            resource = {"type": "OS::Heat::ResourceGroup", "properties": properties}
        lifecycle = {}
        if node.protect:
            lifecycle["protect"] = True
        if node.ignore:
            lifecycle["ignore_changes"] = node.ignore
        if node.key in self.graph.created_first():
            lifecycle["delete_before_replace"] = False
        if node.key == self.step.moved_node:
            old = self.address(self.deployed, self.deployed.nodes[node.key])
            lifecycle["moved_from"] = f"/{old}"
        return resource | ({"lifecycle": lifecycle} if lifecycle else {})

    def address(self, graph, node, index=""):
        return "/".join([*graph.scope_names(node.scope), node.name, *filter(None, [index])])

    def attribute(self, node, attribute, item):
        if attribute == "id":
            return {"get_resource": node.name}
        if node.count and item is not None:
            return {"get_attr": [node.name, f"resource.{item}.{attribute}"]}
        return {"get_attr": path_with(item, node.name, attribute)}

    def output(self, stack, name, item):
        return {"get_attr": path_with(item, stack, name)}

    def parameter(self, name, item):
        return {"get_param": path_with(item, name)}

    def expression(self, expression, scope):
        match expression:
            case Ref():
                return self.reference(expression, scope)
            case Pick():
                return self.pick(expression, scope)
            case Call(function, arguments):
                return self.call(function, self.expression(arguments, scope))
            case dict():
                return {key: self.expression(item, scope) for key, item in expression.items()}
            case list():
                return [self.expression(item, scope) for item in expression]
        return expression

    def pick(self, pick, scope):
        collection = self.expression(pick.collection, scope)
        if pick.via == "yaql":
            return {"yaql": {"expression": f"$.data[{pick.item!r}]", "data": collection}}
        if pick.via == "value":
            helper = {"type": "OS::Heat::Value", "properties": {"value": collection}}
            self.resources[scope][pick.name] = helper
            return {"get_attr": [pick.name, "value", pick.item]}
        name = f"item_{pick.item}_of_{pick.via}.yaml"
        self.relays[name] = {
            "parameters": {"all": {"type": pick.via}},
            "outputs": {"item": {"value": {"get_param": ["all", pick.item]}}},
        }
        self.resources[scope][pick.name] = {"type": name, "properties": {"all": collection}}
        return {"get_attr": [pick.name, "item"]}

    def call(self, function, arguments):
        first, last = arguments[0], arguments[-1]
        return {
            "join": {"list_join": [".", first]},
            "first_word": {"str_split": [".", first, 0]},
            "format": {"str_replace": {"template": f"{first}-TEXT", "params": {"TEXT": last}}},
            "md5": {"digest": ["md5", first]},
            "if": {"if": [{"equals": [first, True]}, *arguments[1:]]},
            "merge": {"map_merge": arguments},
            "concat": {"list_concat": arguments},
            "repeat": {"repeat": {"for_each": {"ITEM": first}, "template": "each-ITEM"}},
        }[function]


HCL_CALLS = {
    "join": 'join(".", {})',
    "first_word": 'split(".", {})[0]',
    "format": 'format("%s-%s", {}, {})',
    "md5": "md5({})",
    "if": "({} ? {} : {})",
    "merge": "merge({}, {})",
    "concat": "concat({}, {})",
    "repeat": '[for item in {} : format("each-%s", item)]',
}


def provider_source(name):
    """Its place in the mirror, as conda-forge lays that out."""
    return f"registry.terraform.io/hashicorp/{name}"


def module_file(scope):
    return "/".join((*scope, "main.tf.json"))


def interpolate(text):
    return "${" + text + "}"


def subscript(item):
    return "" if item is None else f"[{json.dumps(item)}]"


class Hcl(Writer):
    def files(self, prevent_destroy):
        modules = {scope: {} for scope in self.graph.scopes()}

        def section(scope, name):
            return modules[scope].setdefault(name, {})

        for node in self.graph.nodes.values():
            of_type = section(node.scope, "resource").setdefault(TYPES[node.kind], {})
            of_type[node.name] = self.resource(node, prevent_destroy)
        for scope in modules:
            sources = {name: {"source": provider_source(name)} for name in self.providers()}
            section(scope, "terraform")["required_providers"] = sources
            for name, value in self.outputs[scope].items():
                section(scope, "output")[name] = {"value": interpolate(value)}
            if scope:
                call = {"source": f"./{scope[-1]}"}
                section(scope[:-1], "module")[self.graph.scope_names(scope)[-1]] = call
                for name, (_, value) in self.inputs[scope].items():
                    section(scope, "variable")[name] = {}
                    call[name] = interpolate(value)
        if "postgresql" in self.providers():
            section(ROOT, "provider")["postgresql"] = self.server
        if move := self.move():
            modules[ROOT]["moved"] = [dict(zip(("from", "to"), move, strict=True))]
        return {module_file(scope): module for scope, module in modules.items()}

    def move(self):
        graphs = self.deployed, self.graph
        if key := self.step.moved_node:
            return [self.address(graph, graph.nodes[key]) for graph in graphs]
        if scope := self.step.moved_scope:
            return [".".join(self.module_path(graph, scope)) for graph in graphs]
        return None

    def resource(self, node, prevent_destroy):
        block = {
            name: interpolate(self.expression(value, node.scope))
            for name, value in node.properties.items()
        }
        if node.count:
            block["count"] = node.count
        block["lifecycle"] = {
            "prevent_destroy": node.protect and prevent_destroy,
            "create_before_destroy": node.create_first,
            "ignore_changes": "all" if node.ignore == ["*"] else node.ignore,
        }
        return block

    def module_path(self, graph, scope):
        return [f"module.{name}" for name in graph.scope_names(scope)]

    def address(self, graph, node, index=""):
        path = ".".join([*self.module_path(graph, node.scope), TYPES[node.kind], node.name])
        return f"{path}[{index}]" if index else path

    def attribute(self, node, attribute, item):
        resource = f"{TYPES[node.kind]}.{node.name}"
        if node.count:
            return f"{resource}{subscript(item) or '[*]'}.{attribute}"
        return f"{resource}.{attribute}{subscript(item)}"

    def output(self, module, name, item):
        return f"module.{module}.{name}{subscript(item)}"

    def parameter(self, name, item):
        return f"var.{name}{subscript(item)}"

    def expression(self, expression, scope):
        match expression:
            case Ref():
                return self.reference(expression, scope)
            case Pick(collection, item):
                return f"({self.expression(collection, scope)}){subscript(item)}"
            case Call(function, arguments):
                return HCL_CALLS[function].format(*(self.expression(a, scope) for a in arguments))
            case dict():
                pairs = (f"{key} = {self.expression(v, scope)}" for key, v in expression.items())
                return "{" + ", ".join(pairs) + "}"
            case list():
                return "[" + ", ".join(self.expression(item, scope) for item in expression) + "]"
        return json.dumps(expression)
