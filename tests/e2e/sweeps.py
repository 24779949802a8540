"""What the sweeps over storage faults and over damage share.

Each takes a sample, the same in every run. With STORAGE_SWEEP=all it takes every case, and prints
its counts.
"""

import os
import shutil
import sys

from effects import EffectsCase, attr, group, param, resource, thing

IS_WHOLE = os.environ.get("STORAGE_SWEEP") == "all"
DEPLOY = ("deploy", "demo", "-t", "main.yaml")
UPDATE = (*DEPLOY, "--parameter", "v=2")
LARGE = "x" * 9000  # a blob, on several pages


def world_at(version):
    return sorted(["base", f"inner{version}", f"kept={version}", "m0", "m1", f"top=inner{version}"])


def report(test, counts):
    if IS_WHOLE:
        print(f"\n{test.id()}: {dict(sorted(counts.items()))}", file=sys.stderr)


class SweepCase(EffectsCase):
    """A nested stack. Its update replaces one object, and changes two in place."""

    def setUp(self):
        super().setUp()
        self.stack(
            "child.yaml",
            ["v"],
            {"name": attr("inner", "name"), "large": LARGE},
            inner=thing({"list_join": ["", ["inner", param("v")]]}),
            kept=thing("kept", value=param("v"), metadata={"tier": "back"}),
        )
        self.stack(
            parameters={"v": {"type": "string", "default": "1"}},
            outputs={"name": attr("child", "name")},
            base=thing("base"),
            key=resource("OS::Heat::RandomString"),
            child=resource("child.yaml", v=param("v"), depends_on="base"),
            members=group(2, thing("m%index%")),
            top=thing("top", value=attr("child", "name")),
        )

    def save(self):
        self.saved = {
            path: path.read_bytes()
            for path in [*self.folder.glob("hearth.db"), *self.objects.iterdir()]
        }

    def restore(self):
        shutil.rmtree(self.objects)
        self.objects.mkdir()
        self.log.write_text("")
        for path in self.folder.glob("*.db*"):
            path.unlink()
        for path, content in self.saved.items():
            path.write_bytes(content)
