"""The same resource graphs written for hearth and Heat (HOT) and for OpenTofu (HCL).

Each has N resources that only hold a value, so that a run measures the engine alone. The
parameter `rev` reaches exactly one of them, which is the output `out`. Each workload returns what
the output `end` must be.
"""

from itertools import pairwise
from pathlib import Path

HOT = "heat_template_version: wallaby\nparameters:\n  rev: {type: string, default: a}\nresources:\n"
HCL = 'variable "rev" { default = "a" }\n'
REV = "{get_param: rev}", "var.rev"


def write(folder: Path, values: list[tuple[str, str]], stem: str = "main") -> None:
    """Outputs: `out` is the last value, `end` the one before it."""
    hot = "".join(
        f"  r{i}:\n    type: OS::Heat::Value\n    properties:\n      value: {value}\n"
        for i, (value, _) in enumerate(values)
    )
    hcl = "".join(
        f'resource "terraform_data" "r{i}" {{ input = {value} }}\n'
        for i, (_, value) in enumerate(values)
    )
    hot += "outputs:\n"
    for name, i in ("out", len(values) - 1), ("end", len(values) - 2):
        hot += f"  {name}: {{value: {{get_attr: [r{i}, value]}}}}\n"
        hcl += f'output "{name}" {{ value = terraform_data.r{i}.output }}\n'
    save(folder, stem, hot, hcl)


def save(folder: Path, stem: str, hot: str, hcl: str) -> None:
    (folder / "hcl" / stem).mkdir(parents=True, exist_ok=True)
    (folder / f"{stem}.yaml").write_text(HOT + hot)
    (folder / "hcl" / stem / "main.tf").write_text(HCL + hcl)


def constants(count: int) -> list[tuple[str, str]]:
    return [(f"v{i}", f'"v{i}"') for i in range(count)]


def wide(folder: Path, n: int) -> str:
    """One stack of independent resources."""
    write(folder, [*constants(n - 1), REV])
    return f"v{n - 2}"


def chain(folder: Path, n: int) -> str:
    """One stack in which each resource reads the one before it."""
    links = [(f"{{get_attr: [r{i}, value]}}", f"terraform_data.r{i}.output") for i in range(n - 2)]
    write(folder, [*constants(1), *links, REV])
    return "v0"


def nest(folder: Path, stem: str, child: str, count: int) -> None:
    """Only the last of the nested stacks is given `rev`."""
    revs = list(enumerate([("a", '"a"')] * (count - 1) + [REV]))
    hot = "".join(
        f"  s{i}:\n    type: {child}.yaml\n    properties: {{rev: {rev}}}\n" for i, (rev, _) in revs
    )
    hcl = "".join(
        f'module "s{i}" {{\n  source = "../{child}"\n  rev = {rev}\n}}\n' for i, (_, rev) in revs
    )
    hot += "outputs:\n"
    for name in "out", "end":
        hot += f"  {name}: {{value: {{get_attr: [s{count - 1}, {name}]}}}}\n"
        hcl += f'output "{name}" {{ value = module.s{count - 1}.{name} }}\n'
    save(folder, stem, hot, hcl)


def tree(folder: Path, n: int) -> str:
    """N/100 nested stacks, each of 10 nested stacks, each of 10 resources."""
    write(folder, [*constants(9), REV], "leaf")
    nest(folder, "branch", "leaf", 10)
    nest(folder, "main", "branch", max(1, n // 100))
    return "v8"


def deep(folder: Path, n: int) -> str:
    """Every stack holds 10 stacks or 10 resources. N is a power of 10."""
    stems = [f"level{depth}" for depth in range(len(str(n)) - 2)] + ["main"]
    write(folder, [*constants(9), REV], stems[0])
    for child, stem in pairwise(stems):
        nest(folder, stem, child, 10)
    return "v8"


ALL = {"wide": wide, "chain": chain, "tree": tree, "deep": deep}


def add_effects(folder: Path) -> None:
    """Turns each value into an OS::Heat::TestResource, whose steps take the path of real ones."""
    for path in folder.glob("*.yaml"):
        text = path.read_text().replace("OS::Heat::Value", "OS::Heat::TestResource")
        path.write_text(text.replace(", value]", ", output]"))


def delays(folder: Path, n: int) -> None:
    wait = "{type: OS::Heat::Delay, properties: {min_wait: 0.1}}"
    (folder / "main.yaml").write_text(HOT + "".join(f"  r{i}: {wait}\n" for i in range(n)))


def files(folder: Path, n: int) -> None:
    hot = "".join(
        f"  r{i}: {{type: Local::File, properties: {{path: f{i}, content: v{i}}}}}\n"
        for i in range(n)
    )
    hcl = "".join(
        f'resource "local_file" "r{i}" {{\n  filename = "f{i}"\n  content = "v{i}"\n}}\n'
        for i in range(n)
    )
    save(folder, "main", hot, hcl)


def parent(folder: Path, n: int) -> None:
    """`wide`, and in it one nested stack that has metadata."""
    write(folder, constants(2), "child")
    hot = "".join(
        f"  r{i}: {{type: OS::Heat::Value, properties: {{value: {i}}}}}\n" for i in range(n - 1)
    )
    (folder / "main.yaml").write_text(
        HOT + hot + "  child: {type: child.yaml, metadata: {team: web}}\n"
    )
