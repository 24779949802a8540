"""Makes released/format-N.tar.xz, for a release that brings the database format N:

    cd tests/e2e && python3 -m unittest freeze_database

It holds a database with every kind of row, a copy under a key, the objects of the effects plugin,
and what the commands printed. test_released.py opens each such archive; none is ever made again.
"""

import json
import shutil
import subprocess
import tarfile
from pathlib import Path

from effects import EffectsCase, attr, file, group, param, ref, resource, thing
from guests import SERVER, config, deployment, handle
from harness import SOURCE, TEST_PLUGINS

RELEASED = SOURCE / "tests" / "e2e" / "released"
FOLDER = Path("/tmp/hearth-release")  # stored in the rows, so it should say nothing of anyone
DATABASES = {"plain.db": {}, "sealed.db": {"HEARTH_KEY_FILE": "key"}}
SETTINGS = {"HEARTH_PLUGIN_PATH": f"{TEST_PLUGINS}:{TEST_PLUGINS}/frozen", "SERVICE": "north"}
LARGE = "a line that makes this value worth a blob\n" * 100


class Freeze(EffectsCase):
    def setUp(self):
        super().setUp()
        self.folder = FOLDER
        self.folder.mkdir()
        self.addCleanup(shutil.rmtree, self.folder)
        self.env.update(SETTINGS, XDG_CACHE_HOME=str(self.folder / "cache"))
        self.objects = self.folder / "world"
        self.objects.mkdir()
        self.log = self.write("log", "")
        self.write("key", "a key that protects nothing but this fixture\n")
        git = ["git", "-C", self.folder, "-c", "user.name=user", "-c", "user.email=user@host"]
        subprocess.run([*git, "init", "--quiet"], check=True)
        subprocess.run([*git, "commit", "--quiet", "--allow-empty", "-m", "first"], check=True)

    def run_on(self, name, *argv, status=0):
        self.hearth("deploy", name, "-t", f"{name}.yaml", *argv, status=status)

    def add_values(self):
        self.write("note.txt", LARGE)
        self.write("env.yaml", "resource_registry: {My::Leaf: leaf.yaml}")
        self.write(
            "leaf.yaml",
            """
            HeatTemplateFormatVersion: '2012-12-12'
            Mappings: {sizes: {small: {cores: 1}}}
            Outputs:
              cores: {Value: {'Fn::FindInMap': [sizes, small, cores]}}
              facade: {Value: {'Fn::ResourceFacade': Metadata}}
            """,
        )
        self.template(
            r"""
            parameters:
              rev: {type: string, default: first}
              password: {type: string, hidden: true}
            conditions: {is_first: {equals: [{get_param: rev}, first]}}
            resources:
              leaf: {type: My::Leaf, metadata: {tier: front}, deletion_policy: Retain}
              random: {type: OS::Heat::RandomString}
              config: {type: OS::Heat::SoftwareConfig, properties: {config: {get_file: note.txt}}}
              odd:
                type: OS::Heat::Value
                properties:
                  value: [123456789012345678901234567890, .inf, "nul\0 ü", {$secret: no}]
              members:
                type: OS::Heat::ResourceGroup
                update_policy: {rolling_update: {max_batch_size: 1}}
                properties:
                  count: 2
                  resource_def: {type: OS::Heat::Value, properties: {value: {get_param: rev}}}
            outputs:
              revs: {value: {get_attr: [members, value]}}
              secrets: {value: [{get_param: password}, {get_attr: [random, value]}]}
              broken: {value: {yaql: {expression: 1 / $.data, data: 0}}}
            """,
            "values.yaml",
        )
        self.run_on("values", "-e", "env.yaml", "--parameter", "password=hunter2")
        self.hearth("deploy", "values", "--target", "members", "--replace", "members/0")
        self.hearth("metadata", "values/leaf", "--set", '{"tier": "back"}')

    def add_things(self):
        """A replacement that failed half way, and an external object."""
        outside = self.write("world/outside", '{"name": "outside"}').name
        for base, needed in [("old", "base"), ("new", "other")]:
            self.stack(
                "things.yaml",
                parameters=["rev"],
                base=thing(base, value=param("rev")),
                other=thing("other", lifecycle={"ignore_changes": ["value"]}),
                user=thing("user", value=attr(needed, "value"), depends_on=needed),
                many=group(2, thing("member%index%")),
                seen={"type": "Effects::Thing", "external_id": outside},
                last=thing("last", value=ref("base"), depends_on="user"),
            )
            self.run_on("things", status=int(base == "new"))
            self.tell("fail", "update last")
        self.release("update last")

    def add_early_delete(self):
        """A delete-first replacement whose create failed, above a dependent that was spared."""
        for name, status in [("low", 0), ("lower", 1)]:
            self.stack(
                "early.yaml",
                base=thing(name, "Exclusive"),
                above=thing("above", depends_on="base"),
            )
            self.run_on("early", status=status)
            self.tell("fail", "create lower")
        self.release("create lower")
        self.stack("broken.yaml", outputs={"o": ref("a")}, a=thing("unmade"))
        self.tell("fail", "create unmade")
        self.run_on("broken", status=1)
        self.release("create unmade")

    def add_history(self):
        """Files that are stored as patches, a move between stacks, and a destroyed stack."""
        for name in ["notes", "gone"]:
            for text in ["one", "two"]:
                self.write("note.txt", LARGE + text)
                note = resource("OS::Heat::Value", value={"get_file": "note.txt"})
                self.stack(f"{name}.yaml", **{name: note}, other=note)
                self.run_on(name, "--message", text)
        self.hearth("move", "gone/gone", "notes/came")
        self.hearth("destroy", "gone")

    def add_crash(self):
        self.stack("crashed.yaml", parameters=["rev"], cut=thing("cut", value=param("rev")))
        self.steps()
        deploy = self.start_until(
            ["create cut"], "deploy", "crashed", "-t", "crashed.yaml", order="hang"
        )
        cancel = self.start("cancel", "crashed")
        self.wait_until(lambda: self.sql("SELECT 1 FROM stacks WHERE cancellations"))
        deploy.kill()
        cancel.wait()
        self.release("create cut")

    def add_service(self):
        self.template(
            """
            plugins: [frozen, service]
            parameters:
              rev: {type: string, default: first}
              host: {type: string, default: one}
            resources:
              provider:
                type: Service::Provider
                properties: {host: {get_param: host}, password: pw}
              object: {type: Service::Any::thing, properties: {label: {get_param: rev}}}
              entry: {type: Frozen::Entry, properties: {log: log, text: {get_param: rev}}}
            """,
            "bound.yaml",
        )
        self.run_on("bound", "--parameter", "host=old")
        # A partial run leaves the provider remembering its former settings.
        self.run_on("bound", "--exclude", "entry")

    def add_site(self):
        """With a file that a watch has left to another writer."""
        self.stack(
            "site.yaml",
            folder=resource("Local::Directory", path=f"{FOLDER}/site", mode="0755"),
            page=file(f"{FOLDER}/site/page", "hello", depends_on="folder"),
            link=resource("Local::Symlink", path=f"{FOLDER}/link", target="site"),
            command=resource("Local::Command", create="echo made"),
        )
        (self.folder / "site").mkdir(0o755)  # to be adopted
        self.run_on("site")
        watch = self.start("watch", "site", "-f", "json")
        for awaited in ["ready", "repaired", "contended"]:
            while json.loads(watch.stdout.readline())["event"] != awaited:
                pass
            self.write("site/page", "scribble")
        watch.kill()
        watch.wait()
        shutil.rmtree(self.folder / "site")
        (self.folder / "link").unlink()

    def add_guests(self):
        """A handle that holds a signal, and a deployment that has run."""
        self.stack(
            "guests.yaml",
            handle=handle(),
            server=SERVER,
            config=config(),
            job=deployment(signal_transport="NO_SIGNAL"),
        )
        self.run_on("guests", "--signal-url", "http://hearth.example:8000")
        self.hearth("signal", "guests/handle", "--data", '{"data": "kept"}')

    def add_builds(self):
        for name, more in [("1.0", []), ("1.1", ["--compatible-with", "1.0"]), ("2.0", [])]:
            self.write("bundle/unused.so", f"never loaded, in {name}\n")
            self.hearth("build", "add", name, "--plugin-dir", "bundle", *more)
        self.hearth("build", "promote-set", "1.0")
        self.template(
            """
            parameters: {rev: {type: string, default: first}}
            resources: {value: {type: OS::Heat::Value, properties: {value: {get_param: rev}}}}
            """,
            "pinned.yaml",
        )
        self.run_on("pinned")

    def add_leftovers_of_workers(self):
        """As `db copy` brings them from PostgreSQL, after a worker and a caller have died."""
        self.sql("INSERT INTO workers VALUES ('gone', '1.1', '', 1, 2)")
        self.sql("UPDATE settings SET next_id = next_id + 2")
        ((operation, branch),) = self.sql("SELECT next_id - 2, next_id - 1 FROM settings")
        for unit, parent in [(operation, 0), (branch, operation)]:
            self.sql(
                "INSERT INTO units SELECT ?1, ?2, ?3, 'activity ' || ?1, name, build_set, 30000000,"
                " '{}', '{}', 'gone', 2, 2, 1, 1, 1 FROM stacks WHERE name = 'pinned'",
                *(unit, operation, parent),
            )
        self.sql("INSERT INTO unit_messages VALUES (?, 1, '[]')", operation)

    def make_portable(self):
        for table in ["stacks", "past_stacks"]:
            self.sql(f"UPDATE {table} SET folder = '/proc/self/cwd' WHERE folder IS NOT NULL")
        self.sql("UPDATE deployments SET holder = 'process 1 of user on host', actor = 'user'")
        self.sql("UPDATE builds SET added_by = 'user on host', promoted_by = 'user on host'")
        self.sql("UPDATE build_sets SET promoted_by = 'user on host'")
        self.sql("PRAGMA secure_delete = ON")
        self.sql("VACUUM")

    def printed(self):
        lines = ["list --deleted", "build list", "history", "events notes/came", "diff gone 1 2"]
        lines += ["template notes --at 1", "show notes/other --at 1"]
        for stack in [row["name"] for row in self.json("list")]:
            lines += [f"{what} {stack}" for what in ["show", "outputs", "events", "history"]]
            lines += [f"resources {stack} --all", f"resources {stack} --at 1", f"history {stack} 1"]
            lines += [f"show {stack}/{row['path']}" for row in self.json("resources", stack)]
        return {line: self.json(*line.split(), "--show-secrets") for line in lines}

    def test_freeze(self):
        for name, settings in DATABASES.items():
            self.db = self.folder / name
            self.env.update(settings, HEARTH_DB=name)
            self.add_values()
            self.add_things()
            self.add_early_delete()
            self.add_history()
            self.add_crash()
            self.add_service()
            self.add_site()
            self.add_guests()
            self.add_builds()
            self.add_leftovers_of_workers()
            self.make_portable()
            self.write(f"{name}.json", json.dumps(self.printed()))
        ((version,),) = self.sql("PRAGMA user_version")
        with tarfile.open(RELEASED / f"format-{version}.tar.xz", "x:xz") as archive:
            for name in ["key", "world", *DATABASES, *(f"{each}.json" for each in DATABASES)]:
                archive.add(self.folder / name, name)
