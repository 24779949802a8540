"""Takes the same templates through Heat and through hearth, and says what came out differently."""

import json
import re
import time

from cloud_case import CINDER, HEAT, NEUTRON, NOVA

STAGES = "create", "update", "remove"

# Where the cloud keeps each type's object. A link is seen in the objects that it joins.
COLLECTIONS = {
    "OS::Cinder::Volume": (CINDER, "volumes"),
    "OS::Neutron::FloatingIP": (NEUTRON, "floatingips"),
    "OS::Neutron::Net": (NEUTRON, "networks"),
    "OS::Neutron::Port": (NEUTRON, "ports"),
    "OS::Neutron::ProviderNet": (NEUTRON, "networks"),
    "OS::Neutron::QoSPolicy": (NEUTRON, "qos/policies"),
    "OS::Neutron::Router": (NEUTRON, "routers"),
    "OS::Neutron::SecurityGroup": (NEUTRON, "security-groups"),
    "OS::Neutron::SecurityGroupRule": (NEUTRON, "security-group-rules"),
    "OS::Neutron::Subnet": (NEUTRON, "subnets"),
    "OS::Nova::KeyPair": (NOVA, "os-keypairs"),
    "OS::Nova::Server": (NOVA, "servers"),
    "OS::Nova::ServerGroup": (NOVA, "os-server-groups"),
}
# They differ between any two objects.
INCIDENTAL = re.compile(
    r"revision_number|standard_attr_id|hostId|links|fingerprint|.*(_at|^created|^updated)"
    r"|OS-EXT-SRV-ATTR:(instance_name|reservation_id)|provider:segmentation_id"
)
UNORDERED = {"security_group_rules", "security_groups", "tags", "subnets", "ports", "members"}
UUID = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"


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
            time.sleep(2)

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


def read_object(api, kind, identifier):
    service, collection = COLLECTIONS[kind]
    if collection == "os-keypairs" and identifier not in [
        each["keypair"]["name"] for each in api.get(service, collection)
    ]:
        return {}
    found = api.get(service, f"{collection}/{identifier}")
    if collection in ("servers", "routers"):
        found["ports"] = api.get(NEUTRON, f"ports?device_id={identifier}")
    if collection == "servers":
        found["volumes"] = api.get(NOVA, f"servers/{identifier}/os-volume_attachments")
    return found


class Masker:
    """Puts words in the place of what is chosen at random: ids, addresses and parts of names."""

    def __init__(self, names, templates):
        self.names, self.text = names, json.dumps(templates)

    def unless_given(self, word):
        return lambda match: match[0] if f'"{match[0]}"' in self.text else word

    def mask_text(self, text):
        text = re.sub(f"^hearth:{UUID}$", "", text)
        text = re.sub(
            f"{UUID}|\\b[0-9a-f]{{32}}\\b", lambda m: f"<{self.names.get(m[0], 'id')}>", text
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
        for name, definition in without(template, self.failed)["resources"].items():
            kind, identifier = definition["type"], rows[name][0]
            facts = self.seen[f"{name}/{stage}"] = {"failed": False}
            if kind in COLLECTIONS:
                self.names[identifier] = name
                facts["object"] = read_object(self.api, kind, identifier)
            if name in outputs:
                facts.update(attributes=outputs[name], show=outputs[f"{name}.show"])
            if kind == "OS::Nova::KeyPair":  # a replacement may have the same name
                identifier = facts["object"].pop("id", None)
                (facts.get("show") or {}).pop("id", None)
            facts["replaced"] = self.identifiers.get(name, identifier) != identifier
            self.identifiers[name] = identifier


def play(engine, api, templates):
    """What was seen at each stage, and the engine's complaints."""
    run = Play(engine, api)
    for stage, template in zip(STAGES, templates, strict=True):
        run.deploy(stage, template)
        run.observe(stage, template)
    complaint = engine.destroy()
    run.seen["stack/destroy"] = {"failed": bool(complaint), "left": sorted(api.belongings())}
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
