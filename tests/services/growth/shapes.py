"""Trees of n leaves. Each writes its templates, and gives the paths of its leaves in order.

A leaf is a function of its file's name and of the text to add to its content.
"""

from effects import group, param, ref, resource

PARAMETERS = {
    "folder": {"type": "string", "default": "a"},
    "rev": {"type": "string", "default": "1"},
}
PASSED_ON = {name: param(name) for name in PARAMETERS}


def joined(*parts):
    return {"list_join": ["", list(parts)]}


def file_leaf(name, more="", **sections):
    path, content = joined(param("folder"), "/", name), joined(param("rev"), more)
    return resource("Local::File", path=path, content=content, **sections)


def value_leaf(name, more="", **sections):
    value = {"digest": ["md5", joined(param("folder"), name, param("rev"), more)]}
    return resource("OS::Heat::Value", value=value, **sections)


def wide(write, leaf, count):
    names = [f"r{i}" for i in range(count)]
    write("main.yaml", {name: leaf(f"f{i}") for i, name in enumerate(names)}, [*map(ref, names)])
    return names


def chained(write, leaf, count):
    links = {f"r{i}": leaf(f"f{i}", ref(f"r{i - 1}") if i else "") for i in range(count)}
    write("main.yaml", links, ref(f"r{count - 1}"))
    return list(links)


def grouped(write, leaf, count):
    member = {key: value for key, value in leaf("f%index%").items() if key != "lifecycle"}
    write("main.yaml", {"g": group(count, member)}, {"get_attr": ["g", "refs"]})
    return [f"g/{i}" for i in range(count)]


def nested(write, leaf, count):
    """Stacks of two leaves, each inside a stack of its own, which reads the output of the last."""
    more = {"number": {"type": "string"}, "last": {"type": "string"}}
    own = {name: param(name) for name in more}
    leaves = {name: leaf(joined(name, param("number")), param("last")) for name in "xy"}
    write("inner.yaml", leaves, ref("x"), more)
    inner = resource("inner.yaml", **own, **PASSED_ON)
    write("outer.yaml", {"in": inner}, {"get_attr": ["in", "out"]}, more)
    stacks = {
        f"s{i}": resource(
            "outer.yaml",
            number=str(i),
            last={"get_attr": [f"s{i - 1}", "out"]} if i else "",
            **PASSED_ON,
        )
        for i in range(count // 2)
    }
    write("main.yaml", stacks, {"get_attr": ["s0", "out"]})
    return [f"{stack}/in/{name}" for stack in stacks for name in "xy"]
