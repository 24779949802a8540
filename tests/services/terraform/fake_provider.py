#!/usr/bin/python3
"""A provider for the faults, and the corners of the protocol, that no real one gives on request.

It appends each request to $FAKE_FOLDER/calls, and takes its orders from $FAKE_FOLDER/orders.json.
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
    "validate_settings": ("PrepareProviderConfig", "ValidateProviderConfig"),
    "validate": ("ValidateResourceTypeConfig", "ValidateResourceConfig"),
    "validate_data": ("ValidateDataSourceConfig", "ValidateDataResourceConfig"),
    "configure": ("Configure", "ConfigureProvider"),
    "upgrade": ("UpgradeResourceState",) * 2,
    "read": ("ReadResource",) * 2,
    "plan": ("PlanResourceChange",) * 2,
    "apply": ("ApplyResourceChange",) * 2,
    "read_data": ("ReadDataSource",) * 2,
    "stop": ("Stop", "StopProvider"),
}


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, *parts):
    """An integer, or text and bytes joined."""
    if parts and isinstance(parts[0], int):
        return varint(number << 3) + varint(parts[0])
    body = b"".join(part.encode() if isinstance(part, str) else part for part in parts)
    return varint(number << 3 | 2) + varint(len(body)) + body


def fields(data):
    """Of a repeated field, the last."""
    rest, found = iter(data), {}

    def take_varint(byte):
        return byte if byte < 128 else byte & 127 | take_varint(next(rest)) << 7

    for first in rest:
        tag, value = take_varint(first), take_varint(next(rest))
        found[tag >> 3] = bytes(next(rest) for _ in range(value)) if tag & 7 else value
    return found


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


def diagnostic(number, text, path=(), severity=1):
    steps = (field(1, field(3 if isinstance(step, int) else 1, step)) for step in path)
    return field(number, field(1, severity), field(2, text), field(4, *steps))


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
        return getattr(self, name)(fields(data), order)

    def thing(self):
        port = attribute("port", "number", REQUIRED)
        attributes = [
            attribute("id", "string", COMPUTED),
            attribute("name", "string", REQUIRED),
            attribute("note", "string", OPTIONAL),
            attribute("size", "number", OPTIONAL),
            attribute("enabled", "bool", OPTIONAL),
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
        return (
            block(*attributes)
            + nested_block("rule", SET, port, attribute("serial", "number", COMPUTED))
            + nested_block("timeouts", SINGLE, attribute("create", "string", OPTIONAL))
            + nested_block("limits", GROUP, attribute("most", "number", OPTIONAL))
            + nested_block("route", MAP, port)
        )

    def schema(self, _, order):
        settings = block(
            attribute("region", "string", REQUIRED if order == "demanding" else OPTIONAL),
            attribute("key", "string", OPTIONAL, SENSITIVE),
        )
        echo = block(attribute("text", "string", REQUIRED), attribute("echo", "string", COMPUTED))
        thing = field(1, orders().get("version", 1)) + field(2, self.thing())
        return (
            field(1, field(2, settings))
            + field(2, field(1, "fake_thing"), field(2, thing))
            + field(3, field(1, "fake_echo"), field(2, field(2, echo)))
            + (b"" if order == "needed" else field(6, field(1, 1), field(2, 1)))
        )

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

    def upgrade(self, request, _):
        return field(1, pack(json.loads(fields(request[3])[1].decode(errors="surrogateescape"))))

    def read(self, request, order):
        state = unpack(request[2])
        state = None if order == "gone" else state | (order or {})
        return field(1, pack(state)) + field(3, request[3]) + field(5, request[6])

    def plan(self, request, _):
        prior, planned = unpack(request[2]), unpack(request[3])
        if planned and not prior:
            planned |= dict.fromkeys(("id", "token", "url", "blob"), UNKNOWN)
        for rule in planned["rule"] if planned else []:
            rule["serial"] = rule["serial"] or UNKNOWN
        return (
            field(1, pack(planned))
            + b"".join(field(2, field(1, field(1, name))) for name in ("id", "name"))
            + field(3, PRIVATE, b" planned")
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
        answer = field(1, pack(state)) + field(2, PRIVATE) + field(5, field(1, pack({"n": 1})))
        if order in ("fail", "hang"):
            answer += diagnostic(3, f"it went wrong with {unpack(request[4])}")
        return answer

    def read_data(self, request, order):
        config = unpack(request[2])
        return field(1, pack(config | {"echo": config["text"] + (order or "")}))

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
