"""Takes the same templates through Heat and through hearth, and says what came out differently."""

import hashlib
import json
import os
import re
import time
from pathlib import Path

from cloud_case import HEAT
from cloud_objects import UUID, Finder
from comparison_differences import DIFFERENCES

STAGES = "create", "update", "remove"

# They differ between any two objects.
INCIDENTAL = re.compile(
    r"revision_number|standard_attr_id|hostId|links|fingerprint|.*(_at|^created|^updated)"
    r"|OS-EXT-SRV-ATTR:(instance_name|reservation_id)|provider:segmentation_id"
    r"|hearth_mark|stack_owner|content-type|serial|.*timestamp|date|last-modified|x-(trans|openstack-request)-id"
    r"|(gigabytes|snapshots|volumes)_(test|type)-.*"  # limits on the volume types of other tests
)
UNORDERED = {"security_group_rules", "security_groups", "tags", "subnets", "ports", "members"}
UNORDERED |= {"listeners", "pools", "l7policies", "rules", "records", "routes", "sub_ports"}
UNORDERED |= {"secret_refs", "access", "groups", "roles", "port_forwardings", "allowed_cidrs"}


class Heat:
    def __init__(self, case):
        self.api, self.path = case.api, None

    def wait(self, earlier):
        while True:
            stack = self.api.get(HEAT, f"{self.path}?resolve_outputs=false")
            has_begun = (stack["updated_time"], stack["stack_status"]) != earlier
            if has_begun and not stack["stack_status"].endswith("IN_PROGRESS"):
                self.last = stack["updated_time"], stack["stack_status"]
                return stack["stack_status_reason"] if "FAILED" in stack["stack_status"] else None
            time.sleep(1)

    def deploy(self, template):
        """Gives the reason for a failure, or None."""
        if self.path:
            time.sleep(1)  # its times are in whole seconds
            self.api.send(HEAT, "PUT", self.path, {"template": template})
            return self.wait(self.last)
        made = self.api.send(HEAT, "POST", "stacks", {"stack_name": "demo", "template": template})
        self.path = f"stacks/demo/{made['stack']['id']}"
        return self.wait(None)

    def resources(self):
        return {
            row["resource_name"]: (row["physical_resource_id"], row["resource_status"])
            for row in self.api.get(HEAT, f"{self.path}/resources")
        }

    def outputs(self):
        names = [each["output_key"] for each in self.api.get(HEAT, f"{self.path}/outputs")]
        return {
            name: self.api.get(HEAT, f"{self.path}/outputs/{name}")["output_value"]
            for name in names
        }

    def destroy(self):
        self.api.send(HEAT, "DELETE", self.path)
        return self.wait(self.last)


class Hearth:
    def __init__(self, case):
        self.case = case

    def deploy(self, template):
        self.case.write("main.yaml", json.dumps(template, indent=1))
        done = self.case.deploy("--continue-on-error", status=None)
        assert self.case.db.exists(), done.stderr
        if not done.returncode:
            self.case.assertEqual(self.case.preview(), {})
        return done.stderr if done.returncode else None

    def resources(self):
        rows = self.case.resources()
        return {name: (row["physical_id"], row["status"]) for name, row in rows.items()}

    def outputs(self):
        return self.case.json("outputs", "demo", "--show-secrets")

    def destroy(self):
        done = self.case.hearth("destroy", "demo", status=None)
        return done.stderr if done.returncode else None


class Masker:
    """Puts words in the place of what is chosen at random: ids, addresses and parts of names."""

    def __init__(self, names, templates):
        self.names, self.text = names, json.dumps(templates)

    def unless_given(self, word):
        return lambda match: match[0] if f'"{match[0]}"' in self.text else word

    def mask_text(self, text):
        text = re.sub(f"^hearth:{UUID}$", "", text)
        text = re.sub(
            f"{UUID}|(?<![0-9a-z])[0-9a-f]{{32}}\\b",
            lambda m: f"<{self.names.get(m[0], 'id')}>",
            text,
        )
        text = re.sub(r"-[0-9a-z]{12}\b", "-<random>", text)
        text = re.sub(
            r"^instance-\w+$|^(ssh-rsa AAAAB|-----BEGIN )(?s:.*)", self.unless_given("<made>"), text
        )
        text = re.sub(r"fa:16:3e(:\w\w){3}", self.unless_given("<mac>"), text)
        text = re.sub(r"\d{4}-\d\d-\d\dT[\d:.]+Z?", "<time>", text)
        text = re.sub(r"^host-[\w-]+", "host-<address>", text)
        if f'"{text}"' in self.text or "/" in text:
            return text
        text = re.sub(r"^(\d+\.\d+\.\d+)\.(?!(1|254)$)\d+$", r"\1.<host>", text)
        return re.sub(r"^(fd00:\w+):.*:\w+$", r"\1:<host>", text)

    def mask(self, value, key=None):
        if isinstance(value, dict):
            return {
                self.mask_text(name): self.mask(each, name)
                for name, each in value.items()
                if not INCIDENTAL.fullmatch(name)
            }
        if isinstance(value, list):
            items = [self.mask(each) for each in value]
            if key in UNORDERED:
                items.sort(key=lambda each: json.dumps(each, sort_keys=True))
            return items
        if key == "description" and value is None:
            return ""
        return self.mask_text(value) if isinstance(value, str) else value


def without(template, names):
    """Less these resources, and those that need them."""
    texts = {key: json.dumps(each) for key, each in template["resources"].items()}
    users = {
        key
        for key, text in texts.items()
        if any(re.search(f'"get_(resource": |attr": \\[)"{name}"', text) for name in names)
    }
    if users - names:
        return without(template, names | users)
    return {
        **template,
        "resources": {key: each for key, each in template["resources"].items() if key not in names},
        "outputs": {
            key: each for key, each in template["outputs"].items() if key.split(".")[0] not in names
        },
    }


class Play:
    """`seen` maps "RESOURCE/STAGE" to what became of that resource."""

    def __init__(self, engine, api):
        self.engine, self.api = engine, api
        self.finder = None
        self.names = {api.project: "project", api.user: "user"}
        self.seen, self.identifiers, self.failed, self.complaints = {}, {}, set(), []

    def deploy(self, stage, template):
        """A failure stops a stack, so what fails is left out from then on."""
        while complaint := self.engine.deploy(without(template, self.failed)):
            self.complaints.append(complaint)
            rows = self.engine.resources()
            failed = {name for name in rows if rows[name][1].endswith("FAILED")} - self.failed
            assert failed, complaint
            self.failed |= failed
            self.seen.update({f"{name}/{stage}": {"failed": True} for name in failed})

    def observe(self, stage, template):
        self.api.await_deletions()
        rows, outputs = self.engine.resources(), self.engine.outputs()
        self.finder = Finder(self.api, without(template, self.failed), rows)
        for name, definition in self.finder.definitions.items():
            kind, identifier = definition["type"], rows[name][0]
            facts = self.seen[f"{name}/{stage}"] = {"failed": False}
            if self.finder.has_object(name):
                facts["object"] = self.finder.read(name) or {}
            if self.finder.has_own_id(name):
                self.names[self.finder.id_of(name)] = name
            if name in outputs:
                facts["attributes"] = outputs[name]
            if f"{name}.show" in outputs:
                facts["show"] = outputs[f"{name}.show"]
            if kind == "OS::Nova::HostAggregate":
                for each in facts["object"], facts["show"]:
                    each.update(id=None, uuid=None)
            if kind == "OS::Nova::KeyPair":  # a replacement may have the same name
                identifier = facts["object"].pop("id", None)
                (facts.get("show") or {}).pop("id", None)
            facts["replaced"] = self.identifiers.get(name, identifier) != identifier
            self.identifiers[name] = identifier


def play(engine, api, templates, after_stage=lambda stage, run: None):
    """What was seen at each stage, and the engine's complaints."""
    run = Play(engine, api)
    for stage, template in zip(STAGES, templates, strict=False):
        run.deploy(stage, template)
        run.observe(stage, template)
        after_stage(stage, run)
    complaint = engine.destroy()
    run.seen["stack/destroy"] = {"failed": bool(complaint), "left": sorted(api.belongings())}
    for name in filter(run.finder.has_object, run.finder.definitions):
        run.seen[f"{name}/destroy"] = {"failed": False, "object": run.finder.read(name)}
    return Masker(run.names, templates).mask(run.seen), [*run.complaints, complaint or ""]


def differences(heat, hearth, path=""):
    """Yields (path, Heat's value, hearth's value)."""
    if isinstance(heat, dict) and isinstance(hearth, dict):
        keys = (
            ["failed"] if heat.get("failed") != hearth.get("failed") else sorted({*heat, *hearth})
        )
        for key in keys if path else sorted({*heat} & {*hearth}):  # nothing follows a failure
            yield from differences(
                heat.get(key, "absent"), hearth.get(key, "absent"), f"{path}/{key}"
            )
    elif isinstance(heat, list) and isinstance(hearth, list) and len(heat) == len(hearth):
        for index, pair in enumerate(zip(heat, hearth, strict=True)):
            yield from differences(*pair, f"{path}/{index}")
    elif heat != hearth or type(heat) is not type(hearth):
        yield path[1:], heat, hearth


def unexplained(case, heats, ours):
    return [
        f"{case}/{path}: Heat {json.dumps(heat):.200}, hearth {json.dumps(hearth):.200}"
        for path, heat, hearth in differences(heats, ours)
        if not any(re.fullmatch(pattern, f"{case}/{path}") for pattern in DIFFERENCES)
    ]


def outdated(case, heats, ours):
    paths = [f"{case}/{path}" for path, *_ in differences(heats, ours)]
    return [
        f"no longer differs: {pattern}"
        for pattern in DIFFERENCES
        if pattern.startswith(f"{case}/") and not any(re.fullmatch(pattern, each) for each in paths)
    ]


def kept(templates, play_on_heat):
    """Heat's results, which COMPARE_KEEP may hold from an earlier run."""
    if "COMPARE_KEEP" not in os.environ:
        return play_on_heat()
    digest = hashlib.sha256(json.dumps(templates).encode()).hexdigest()
    file = Path(os.environ["COMPARE_KEEP"], digest)
    if not file.exists():
        file.write_text(json.dumps(play_on_heat()))
    return json.loads(file.read_text())
