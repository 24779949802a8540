#!/usr/bin/python3
"""A provider for the faults, and the corners of the protocol, that no real one gives on request.

It appends each request to $FAKE_FOLDER/calls, and takes its orders from $FAKE_FOLDER/orders.json.
An order is named after a call, or is one of these:

    protocol, version   of the protocol, and of the resource's schema
    identity_version    of the identity's schema; None for a provider without identities
    release             2 for a schema with other attributes, whose defaults a read fills in
    legacy              True to answer as the old SDK does
    replace             the paths at which a change needs a replacement
    existing            the names that a read finds; by default all
    deferred            the call whose answer is deferred
"""

import json
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import msgpack

FOLDER = Path(os.environ.get("FAKE_FOLDER", ""))
UNKNOWN = msgpack.ExtType(0, b"\0")
PRIVATE = b"\0\xffprivate"
SINGLE, LIST, SET, MAP, GROUP = range(1, 6)
REQUIRED, OPTIONAL, COMPUTED, SENSITIVE = range(4, 8)

METHODS = {  # in protocols 5 and 6
    "schema": ("GetSchema", "GetProviderSchema"),
    "identity_schemas": ("GetResourceIdentitySchemas",) * 2,
    "validate_settings": ("PrepareProviderConfig", "ValidateProviderConfig"),
    "validate": ("ValidateResourceTypeConfig", "ValidateResourceConfig"),
    "validate_data": ("ValidateDataSourceConfig", "ValidateDataResourceConfig"),
    "configure": ("Configure", "ConfigureProvider"),
    "upgrade": ("UpgradeResourceState",) * 2,
    "upgrade_identity": ("UpgradeResourceIdentity",) * 2,
    "read": ("ReadResource",) * 2,
    "plan": ("PlanResourceChange",) * 2,
    "apply": ("ApplyResourceChange",) * 2,
    "read_data": ("ReadDataSource",) * 2,
    "function": ("CallFunction",) * 2,
    "stop": ("Stop", "StopProvider"),
}
DEFERRED_FIELDS = {"read": 4, "plan": 6, "read_data": 3}


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, *parts):
    """An integer, or text and bytes joined."""
    if parts and isinstance(parts[0], int):
        return varint(number << 3) + varint(parts[0])
    body = b"".join(part.encode() if isinstance(part, str) else part for part in parts)
    return varint(number << 3 | 2) + varint(len(body)) + body


def all_fields(data):
    """Pairs of a number and a value."""
    rest = iter(data)

    def take_varint(byte):
        return byte if byte < 128 else byte & 127 | take_varint(next(rest)) << 7

    for first in rest:
        tag, value = take_varint(first), take_varint(next(rest))
        yield tag >> 3, bytes(next(rest) for _ in range(value)) if tag & 7 else value


def fields(data):
    """Of a repeated field, the last."""
    return dict(all_fields(data))


def unpack(dynamic_value):
    return msgpack.unpackb(fields(dynamic_value)[1], unicode_errors="surrogateescape")


def pack(value):
    return field(1, msgpack.packb(value, unicode_errors="surrogateescape"))


def attribute(name, kind, *flags):
    return field(1, name) + field(2, json.dumps(kind)) + b"".join(field(flag, 1) for flag in flags)


def block(*attributes):
    return b"".join(field(2, each) for each in attributes)


def nested_block(name, nesting, *attributes):
    return field(3, field(1, name), field(2, block(*attributes)), field(3, nesting))


def functions():
    """Each gives its arguments back, as JSON."""

    def parameter(number, name, kind, allows_null=False):
        return field(number, field(1, name), field(2, json.dumps(kind)), field(3, allows_null))

    shape = ["object", {"port": "number", "zones": ["set", "string"]}]
    signatures = {
        "mixed": parameter(1, "rule", shape)
        + parameter(1, "note", "string", allows_null=True)
        + parameter(2, "flags", "bool"),
        "old": field(7, "use mixed"),
    }
    result = field(3, field(1, json.dumps("string")))
    return b"".join(
        field(7, field(1, name), field(2, each, result)) for name, each in signatures.items()
    )


def path_steps(path):
    return b"".join(field(1, field(3 if isinstance(step, int) else 1, step)) for step in path)


def diagnostic(number, text, path=(), severity=1):
    return field(number, field(1, severity), field(2, text), field(4, path_steps(path)))


def with_new_attributes(state, tier, weight):
    """Those of release 2, where they are not set."""
    if not state or orders().get("release") != 2:
        return state
    rules = [rule | {"weight": rule.get("weight") or weight} for rule in state["rule"]]
    return {"hook": None} | state | {"tier": state.get("tier") or tier, "rule": rules}


def orders():
    return json.loads((FOLDER / "orders.json").read_text())


class Provider(grpc.GenericRpcHandler):
    def __init__(self):
        self.protocol = orders().get("protocol", 5)
        self.stopped = threading.Event()
        self.names = {
            f"/tfplugin{self.protocol}.Provider/{both[self.protocol - 5]}": name
            for name, both in METHODS.items()
        }
        if orders().get("identity_version", 0) is None:
            del self.names[f"/tfplugin{self.protocol}.Provider/GetResourceIdentitySchemas"]
        self.names["/plugin.GRPCController/Shutdown"] = "shutdown"

    def service(self, details):
        name = self.names.get(details.method)
        return name and grpc.unary_unary_rpc_method_handler(lambda data, _: self.call(name, data))

    def call(self, name, data):
        record = {"name": name, "pid": os.getpid(), "fields": fields(data), "env": dict(os.environ)}
        with open(FOLDER / "calls", "ab") as log:
            log.write(pickle.dumps(record))
        order = orders().get(name)
        if order == "crash":
            sys.stderr.write("noise\n" * 1000 + "panic: no such luck\n\n" + "frame\n" * 1000)
            sys.stderr.flush()
            os._exit(2)
        if order == "chatter":
            sys.stderr.write("a line of its log\n" * 100_000)
        if order == "hang":
            self.stopped.wait()
        if order == "garble":
            return b"\x0a\xff"
        answer = getattr(self, name)(data if name == "function" else fields(data), order)
        if orders().get("deferred") == name:
            answer += field(DEFERRED_FIELDS[name], field(1, 3))
        return answer

    def thing(self):
        is_new = orders().get("release") == 2
        port = attribute("port", "number", REQUIRED)
        rule = [port, attribute("serial", "number", COMPUTED)]
        rule += [attribute("weight", "number", OPTIONAL, COMPUTED)] if is_new else []
        hook = port, attribute("secret", "string", OPTIONAL, 5 + self.protocol)
        attributes = [
            attribute("id", "string", COMPUTED),
            attribute("name", "string", REQUIRED),
            attribute("note", "string", OPTIONAL),
            attribute("size", "number", OPTIONAL),
            attribute("tier", "string", OPTIONAL)
            if is_new
            else attribute("enabled", "bool", OPTIONAL),
            attribute("labels", ["map", "string"], OPTIONAL),
            attribute("zones", ["set", "string"], OPTIONAL),
            attribute("anything", "dynamic", OPTIONAL),
            attribute("password", "string", OPTIONAL, SENSITIVE),
            attribute("once", "string", OPTIONAL, 5 + self.protocol),  # write-only
            attribute("token", "string", COMPUTED, SENSITIVE),
            attribute("url", "string", COMPUTED),
            attribute("blob", "string", COMPUTED),
        ]
        if self.protocol == 6:
            nested = field(10, field(1, port), field(3, MAP))
            attributes.append(field(1, "listeners") + nested + field(OPTIONAL, 1))
            days, slot = (
                attribute("days", "number", OPTIONAL),
                attribute("slot", "number", COMPUTED),
            )
            nested = field(10, field(1, days), field(1, slot), field(3, SINGLE))
            attributes.append(field(1, "backup") + nested + field(OPTIONAL, 1) + field(COMPUTED, 1))
        return (
            block(*attributes)
            + nested_block("rule", SET, *rule)
            + nested_block("timeouts", SINGLE, attribute("create", "string", OPTIONAL))
            + nested_block("limits", GROUP, attribute("most", "number", OPTIONAL))
            + nested_block("route", MAP, port)
            + (nested_block("hook", LIST, *hook) if is_new else b"")
        )

    def schema(self, _, order):
        has_default = os.environ.get("FAKE_REGION") and os.environ.get("FAKE_STRICT") != "true"
        is_required = order == "demanding" and not has_default
        settings = block(
            attribute("region", "string", REQUIRED if is_required else OPTIONAL),
            attribute("key", "string", OPTIONAL, SENSITIVE),
        )
        echo = block(attribute("text", "string", REQUIRED), attribute("echo", "string", COMPUTED))
        thing = field(1, orders().get("version", 1)) + field(2, self.thing())
        return (
            field(1, field(2, settings))
            + field(2, field(1, "fake_thing"), field(2, thing))
            + field(3, field(1, "fake_echo"), field(2, field(2, echo)))
            + functions()
            + (b"" if order == "needed" else field(6, field(1, 1), field(2, 1)))
        )

    def identity_schemas(self, *_):
        schema = field(1, orders().get("identity_version", 0))
        return field(1, field(1, "fake_thing"), field(2, schema))

    def validate_settings(self, _, order):
        return diagnostic(2, "no such region", ["region"]) if order == "fail" else b""

    def validate(self, request, order):
        if order == "fail":
            return diagnostic(1, "too low", ["rule", 1, "port"]) + diagnostic(
                1, "and another thing"
            )
        return diagnostic(1, "old hat", ["name"], severity=2) if order == "warn" else b""

    def validate_data(self, *_):
        return b""

    def configure(self, request, order):
        self.settings = unpack(request[2])
        if order == "spawn":
            child = subprocess.Popen(["sleep", "600"])
            (FOLDER / "child").write_text(str(child.pid))
        return diagnostic(1, f"refused: {self.settings}") if order == "fail" else b""

    def upgrade(self, request, order):
        state = json.loads(fields(request[3])[1].decode(errors="surrogateescape"))
        if anything := state["anything"]:
            state["anything"] = [json.dumps(anything["type"]).encode(), anything["value"]]
        return field(1, pack(with_new_attributes(state | (order or {}), None, None)))

    def upgrade_identity(self, request, _):
        return field(1, field(1, pack({"was": json.loads(fields(request[3])[1])})))

    def read(self, request, order):
        state = with_new_attributes(unpack(request[2]), "basic", 1)
        if order == "fail":
            return diagnostic(2, "the server is away")
        is_gone = order == "gone" or state["name"] not in orders().get("existing", [state["name"]])
        changes = {"url": UNKNOWN} if order == "unfinished" else order or {}
        identity = request.get(6, field(1, pack({"n": "read"})))
        state = None if is_gone else state | changes
        return field(1, pack(state)) + field(3, request[3]) + field(5, identity)

    def plan(self, request, order):
        prior, planned = unpack(request[2]), with_new_attributes(unpack(request[3]), "basic", 1)
        if order == "refuse a create" and not prior:
            return diagnostic(4, "there is no room")
        if planned and not prior:
            planned |= dict.fromkeys(("id", "token", "url", "blob"), UNKNOWN)
        for rule in planned["rule"] if planned else []:
            rule["serial"] = UNKNOWN if order == "recompute" else rule["serial"] or UNKNOWN
        paths = orders().get("replace", [["id"], ["name"]])
        return (
            field(1, pack(planned))
            + b"".join(field(2, path_steps(path)) for path in paths)
            + field(3, PRIVATE, b" planned")
            + field(5, orders().get("legacy", False))
        )

    def apply(self, request, order):
        prior, state = unpack(request[2]), unpack(request[3])
        if state and not prior:
            state |= {
                "id": UNKNOWN if order == "unfinished" else f"thing-{state['name']}",
                "token": "made-up-token",
                "url": f"https://{state['password']}@{self.settings['region']}",
                "blob": "\udcff\0end",
            }
        if state:
            rules = [rule | {"serial": rule["port"] + 1} for rule in state["rule"]]
            state |= {"rule": rules[::-1], "zones": state["zones"] and state["zones"][::-1]}
            state |= order if isinstance(order, dict) else {}
        answer = field(1, pack(state)) + field(2, PRIVATE) + field(5, field(1, pack({"n": 1})))
        answer += field(4, orders().get("legacy", False))
        if order in ("fail", "hang"):
            answer += diagnostic(3, f"it went wrong with {unpack(request[4])}")
        return answer

    def read_data(self, request, order):
        config = unpack(request[2])
        echo = UNKNOWN if order == "unfinished" else config["text"] + (order or "")
        return field(1, pack(config | {"echo": echo}))

    def function(self, data, order):
        arguments = [unpack(value) for number, value in all_fields(data) if number == 2]
        if order == "fail":
            return field(2, field(1, f"no use for {arguments[1]}"), field(2, 1))
        result = UNKNOWN if order == "unfinished" else json.dumps(arguments)
        return b"" if order == "nothing" else field(1, pack(result))

    def stop(self, *_):
        self.stopped.set()
        return b""

    def shutdown(self, *_):
        os._exit(0)


def main():
    provider = Provider()
    server = grpc.server(ThreadPoolExecutor(32), [provider])
    socket = Path(os.environ["TMPDIR"]) / "socket"
    server.add_insecure_port(f"unix:{socket}")
    server.start()
    print(f"1|{provider.protocol}|unix|{socket}|grpc|", flush=True)
    server.wait_for_termination()


if __name__ == "__main__":
    main()
