"""Tells a lifecycle sequence briefly: each edit, each command, and what the world saw of it."""

import re

UUID = re.compile(r"\b([0-9a-f]{4})[0-9a-f]{4}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b")


def brief(value):
    match value:
        case list():
            return f"[{','.join(map(brief, value))}]"
        case {"get_resource": name}:
            return name
        case {"get_attr": path} | {"get_param": list(path)}:
            return ".".join(map(str, path))
        case {"get_param": name}:
            return name
        case {"properties": inner} | {"rolling_update": inner}:
            return f"({brief(inner)})"
        case dict():
            return " ".join(f"{key}={brief(each)}" for key, each in value.items() if each != [])
    return str(value)


def outline(templates, file="main.yaml", prefix=""):
    """A line for each resource, and for each nested stack's output, by path."""
    lines = {}
    for name, definition in templates[file]["resources"].items():
        rest = dict(definition)
        type, properties, lifecycle = (
            rest.pop(key, {}) for key in ("type", "properties", "lifecycle")
        )
        kind = "stack" if type in templates else type.rpartition(":")[2]
        lines[prefix + name] = f"{kind} {brief(properties | lifecycle | rest)}"
        if type in templates:
            lines[prefix + name] += f" -> ids={brief(templates[type]['outputs']['ids']['value'])}"
            lines |= outline(templates, type, f"{prefix}{name}/")
    return lines


class Story:
    def __init__(self, title):
        self.lines, self.outline = [title], {}

    def tell(self, line):
        self.lines.append(line)

    def tell_edit(self, templates):
        old, new = self.outline, outline(templates)
        self.tell("edit")
        self.lines += [f"  - {path}" for path in old if path not in new]
        for path, line in new.items():
            if old.get(path) != line:
                self.tell(f"  {'~' if path in old else '+'} {path}: {line}")
        self.outline = new

    def tell_run(self, run, fault):
        words = [str(each) for each in run.argv if each not in ("demo", "-t", "main.yaml")]
        self.tell(f"{' '.join(words)}{f' (fault: {fault})' * bool(fault)} -> {run.status}")
        acts = [f"{what} {run.name(id)}" for what, id in run.journal]
        if acts:
            self.tell(f"    world: {', '.join(acts)}")
        if run.status:
            said = [line for line in run.errors.splitlines() if ": " in line]
            self.lines += [f"    says: {line.strip()[:200]}" for line in said[-2:]]

    def __str__(self):
        return UUID.sub(r"#\1", "\n".join(self.lines))
