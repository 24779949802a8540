"""Runs hearth and OpenTofu, and looks at the objects that they leave."""

import json
import os
import subprocess
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import psycopg2
from graph import KEEPERS, SCOPES, UNIQUE
from harness import PROGRAM, SANITIZER_STATUS
from languages import Hcl, Hot, module_file, provider_source
from psycopg2.sql import SQL, Identifier

PREFIX = Path(os.environ["OPENTOFU_PREFIX"])
MIRROR = PREFIX / "plugins"
URL = os.environ["POSTGRESQL_URL"]
SERVER = {
    "host": urlsplit(URL).hostname,
    "port": urlsplit(URL).port,
    "username": urlsplit(URL).username,
    "password": urlsplit(URL).password,
    "sslmode": "disable",
}
# OpenTofu and its providers are short-lived, and each core already has a sequence to play.
LEAN_GO = {"GOGC": "off", "GOMAXPROCS": "1"}
# Fixed by the plugin protocol. A provider does not start without it.
HANDSHAKE = {
    "TF_PLUGIN_MAGIC_COOKIE": "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
    "PLUGIN_PROTOCOL_VERSIONS": "5",
}


def connect(database):
    connection = psycopg2.connect(f"{URL}/{database}", sslmode="disable")
    connection.autocommit = True
    return connection


def query(connection, statement, *arguments):
    with connection.cursor() as cursor:
        cursor.execute(statement, arguments)
        return cursor.fetchall() if cursor.description else None


def write_files(folder, files, unique=""):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps(content, indent=1).replace(UNIQUE, unique))


@dataclass
class Outcome:
    status: str  # done, refused or failed
    log: str


class Engine(ExitStack):
    """One stack, in its own folder. Its names in PostgreSQL start with `unique`."""

    def __init__(self, folder, unique):
        super().__init__()
        self.folder, self.unique = folder, unique
        folder.mkdir(parents=True)
        self.server = self.enter_context(closing(connect("postgres")))
        self.callback(self.drop_all)
        self.ids = {}  # of the current instances, from the state
        self.stored_ids = set()  # also of those that wait to be deleted

    def run(self, *argv):
        return subprocess.run(
            argv,
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )

    def named(self, catalog, column):
        statement = f"SELECT {column}, oid FROM {catalog} WHERE starts_with({column}, %s)"
        return query(self.server, statement, f"{self.unique}_")

    def drop_all(self):
        for name, _ in self.named("pg_database", "datname"):
            query(self.server, SQL("DROP DATABASE {} WITH (FORCE)").format(Identifier(name)))
        for name, _ in self.named("pg_roles", "rolname"):
            query(self.server, SQL("DROP ROLE {}").format(Identifier(name)))

    def files(self):
        """Each file's name starts with its node's key."""
        return [(path.name.partition("-")[0], path) for path in self.folder.glob("file*-*")]

    def objects(self, graph):
        """Pairs of an instance and a mark that no other object, earlier or later, has."""
        found = {(key, (p.stat().st_ino, p.stat().st_mtime_ns)) for key, p in self.files()}
        databases, roles = self.named("pg_database", "datname"), self.named("pg_roles", "rolname")
        named = databases + roles
        for database, _ in databases:
            with closing(connect(database)) as connection:
                statement = "SELECT nspname, oid FROM pg_namespace WHERE starts_with(nspname, %s)"
                named += query(connection, statement, f"{self.unique}_")
        found |= {(name.removeprefix(f"{self.unique}_"), oid) for name, oid in named}
        members = query(self.server, "SELECT member FROM pg_auth_members")
        role_oids = {name.removeprefix(f"{self.unique}_"): oid for name, oid in roles}
        for node in graph.nodes.values():
            if node.kind == "member" and (role_oids.get(node.parent),) in members:
                found.add((node.key, role_oids[node.parent]))
        # A random value has no object but its id, which the provider never gives twice.
        return found | self.stored_ids

    def note_ids(self, writer, current, every):
        """Takes the state's ids by address, and all its ids, wherever they are stored."""
        instances = [(n, each) for n in writer.graph.nodes.values() for each in n.instances()]
        self.ids = {each: current.get(writer.instance_address(each)) for _, each in instances}
        self.stored_ids = {pair for pair in self.stored_ids if pair[1] in every}
        self.stored_ids |= {
            (each, self.ids[each]) for n, each in instances if n.kind in KEEPERS and self.ids[each]
        }


class Hearth(Engine):
    def __init__(self, folder, unique, shared):
        super().__init__(folder, unique)
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("HEARTH_")} | {
            "HEARTH_PROVIDER_PATH": str(MIRROR),
            "XDG_CACHE_HOME": str(shared / "cache"),
            "G_DEBUG": "fatal-warnings",
            "ASAN_OPTIONS": SANITIZER_STATUS,
            "UBSAN_OPTIONS": SANITIZER_STATUS,
        }

    def deploy(self, step, deployed):
        writer = Hot(step, deployed, SERVER)
        write_files(self.folder, writer.files(), self.unique)
        options = [f"--replace={writer.instance_address(each)}" for each in step.replace]
        done = self.run(PROGRAM, "deploy", "demo", "-t", "main.yaml", *options)
        listed = self.run(PROGRAM, "resources", "demo", "--all", "-f", "json")
        if listed.returncode != 0:
            return Outcome("failed", done.stderr + listed.stderr)
        rows = json.loads(listed.stdout)
        current = {row["path"]: row["physical_id"] for row in rows if not row["pending_delete"]}
        self.note_ids(writer, current, {row["physical_id"] for row in rows})
        if done.returncode == 1 and "error[refused]" in done.stderr:
            return Outcome("refused", done.stderr)
        return Outcome("failed" if done.returncode else "done", done.stderr)


def tofu_environment(shared):
    """Nothing is inherited, so no proxy, credential or setting of the user's applies."""
    return {
        "HOME": str(shared),
        "TF_CLI_CONFIG_FILE": str(shared / "tofurc"),
        "TF_DATA_DIR": str(shared / "data"),
        "CHECKPOINT_DISABLE": "1",
        **LEAN_GO,
    }


def prepare_tofu(shared):
    """Makes the mirror the only source, and registers every name of a module, once for all."""
    mirror = f"filesystem_mirror {{ path = {json.dumps(str(MIRROR))} }}"
    (shared / "tofurc").write_text(f"provider_installation {{\n  {mirror}\n}}\n")
    modules = {scope: {} for scope in SCOPES}
    for *parent, name in SCOPES[1:]:
        calls = modules[tuple(parent)].setdefault("module", {})
        calls[name] = calls[f"{name}2"] = {"source": f"./{name}"}
    write_files(shared, {module_file(scope): module for scope, module in modules.items()})
    command = PREFIX / "bin" / "tofu", "get"
    environment = tofu_environment(shared)
    subprocess.run(command, cwd=shared, env=environment, stdout=subprocess.DEVNULL, check=True)


class Tofu(Engine):
    def __init__(self, folder, unique, shared):
        super().__init__(folder, unique)
        self.env = tofu_environment(shared)
        self.providers = {}

    def start_provider(self, source):
        """OpenTofu attaches to it. Left to start providers, it takes ten times as long."""
        program = next((MIRROR / source).glob("*/*/terraform-provider-*"))
        environment = HANDSHAKE | {"TMPDIR": self.env["HOME"], **LEAN_GO}
        process = subprocess.Popen(
            [program],
            cwd=self.folder,
            env=environment | {"TF_LOG_SDK": "off", "TF_LOG_PROVIDER": "off"},
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        self.enter_context(process)
        self.callback(process.kill)
        _, version, network, address, protocol, *_ = process.stdout.readline().strip().split("|")
        return {
            "Protocol": protocol,
            "ProtocolVersion": int(version),
            "Pid": process.pid,
            "Test": True,
            "Addr": {"Network": network, "String": address},
        }

    def deploy(self, step, deployed, prevent_destroy=True):
        writer = Hcl(step, deployed, SERVER)
        write_files(self.folder, writer.files(prevent_destroy), self.unique)
        for source in map(provider_source, writer.providers()):
            if source not in self.providers:
                self.providers[source] = self.start_provider(source)
        self.env["TF_REATTACH_PROVIDERS"] = json.dumps(self.providers)
        options = [f"-replace={writer.instance_address(each)}" for each in step.replace]
        options += "-auto-approve", "-no-color", "-concise", "-lock=false", "-backup=-"
        done = self.run(PREFIX / "bin" / "tofu", "apply", *options)
        if done.returncode != 0:
            refused = "prevent_destroy" in done.stderr
            return Outcome("refused" if refused else "failed", done.stderr)
        current = dict(self.state())
        self.note_ids(writer, current, set(current.values()))
        return Outcome("done", done.stdout)

    def state(self):
        for resource in json.loads((self.folder / "terraform.tfstate").read_text())["resources"]:
            path = ".".join(filter(None, map(resource.get, ("module", "type", "name"))))
            for instance in resource["instances"]:
                index = f"[{instance['index_key']}]" if "index_key" in instance else ""
                yield path + index, instance["attributes"]["id"]
