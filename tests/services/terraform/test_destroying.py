"""The rules on destroying, on the real random, local and postgresql providers."""

import json

from effects import attr, param, resource
from sql_server import SERVER, psql
from support import ProviderCase


def has_role(name):
    return bool(psql(f"SELECT 1 FROM pg_roles WHERE rolname = '{name}'"))


def server(**settings):
    usual = {"host": SERVER.hostname, "port": SERVER.port, "sslmode": "disable"}
    usual |= {"username": SERVER.username, "password": SERVER.password}
    return resource("TF::Provider::postgresql", **usual | settings)


def role(name, **fields):
    return resource("TF::postgresql_role", name=name, **fields)


def local_file(content, kind="file", **fields):
    return resource(f"TF::local_{kind}", filename="app.conf", content=content, **fields)


class Destroying(ProviderCase):
    def stack(self, **resources):
        parameters = {"p": {"type": "string", "default": "1"}}
        template = {"heat_template_version": "wallaby", "parameters": parameters}
        self.write("main.yaml", json.dumps(template | {"resources": resources}))

    def test_what_a_replacement_plans_as_known_leaves_a_database_alone(self):
        keepers = {"revision": param("p"), "encoding": "UTF8"}
        encoding = {"get_attr": ["release", "keepers", "encoding"]}
        self.stack(
            server=server(),
            release=resource("TF::random_id", byte_length=4, keepers=keepers),
            db=resource("TF::postgresql_database", name="kept", encoding=encoding),
        )
        self.settle()
        psql("CREATE TABLE orders AS SELECT 7", database="kept")
        self.assertEqual(self.preview("--parameter=p=2"), {"release": "replace"})
        self.settle("--parameter=p=2")
        self.assertEqual(psql("TABLE orders", database="kept"), ["7"])
        self.destroy()

    def test_a_file_is_not_deleted_from_under_its_successor(self):
        self.stack(old=local_file("hello"))
        self.settle()
        for parts, advice in [
            ({"new": local_file("hello")}, "moved_from"),
            ({"new": local_file("other", "sensitive_file")}, "moved_from"),
            ({"new": resource("Local::File", path="app.conf", content="hello")}, "moved_from"),
            (
                {"old": local_file("other", lifecycle={"delete_before_replace": False})},
                "delete_before_replace",
            ),
        ]:
            self.stack(**parts)
            self.assertIn(advice, self.deploy(status=1).stderr)
            self.assertEqual((self.folder / "app.conf").read_text(), "hello")

    def test_nothing_is_deleted_before_its_successor_has_been_planned(self):
        self.stack(f=local_file("hello"))
        self.settle()
        self.stack(
            f=local_file("other", file_permission=attr("mode", "hex")),
            mode=resource("TF::random_id", byte_length=4),
        )
        self.assertIn("file_permission", self.deploy(status=1).stderr)
        self.assertEqual((self.folder / "app.conf").read_text(), "hello")

    def test_a_name_that_a_rename_has_freed_can_go_to_another_resource(self):
        self.stack(server=server(), first=role("freed"))
        self.settle()
        self.stack(server=server(), first=role("renamed"), second=role("freed", depends_on="first"))
        self.settle()
        self.assertEqual((self.ids()["first"], self.ids()["second"]), ("renamed", "freed"))
        self.stack(server=server(), first=role("renamed"))
        self.settle()
        self.assertEqual((has_role("renamed"), has_role("freed")), (True, False))
        self.destroy()

    def test_a_rename_is_rolled_back(self):
        self.stack(server=server(), user=role("before"))
        self.settle()
        bad = resource("OS::Heat::TestResource", fail=True, depends_on="user")
        self.stack(server=server(), user=role("after"), bad=bad)
        self.deploy("--enable-rollback", status=1)
        self.assertEqual((has_role("before"), has_role("after")), (True, False))
        self.assertEqual(self.ids()["user"], "before")
        self.destroy()

    def test_a_rename_to_a_name_that_is_taken_leaves_its_holder_alone(self):
        psql("CREATE ROLE taken")
        self.addCleanup(psql, "DROP ROLE taken")
        self.stack(server=server(), user=role("ours"))
        self.settle()
        self.stack(server=server(), user=role("taken"))
        self.assertIn("already exists", self.deploy(status=1).stderr)
        self.destroy()
        self.assertEqual((has_role("ours"), has_role("taken")), (False, True))

    def test_a_database_that_a_failed_update_renamed_is_destroyed(self):
        self.stack(server=server(), db=resource("TF::postgresql_database", name="early"))
        self.settle()
        late = resource("TF::postgresql_database", name="late", tablespace_name="nowhere")
        self.stack(server=server(), db=late)
        self.assertIn("nowhere", self.deploy(status=1).stderr)
        listing = "SELECT datname FROM pg_database WHERE datname IN ('early', 'late')"
        self.assertEqual(psql(listing), ["late"])
        self.destroy()
        self.assertEqual(psql(listing), [])

    def test_a_rollback_leaves_a_file_that_was_there(self):
        found = self.write("app.conf", "hello")
        bad = resource("OS::Heat::TestResource", fail=True, depends_on="f")
        self.stack(f=local_file("hello"), bad=bad)
        self.deploy("--enable-rollback", status=1)
        self.assertTrue(found.exists())

    def membership(self, user, name="grant", **fields):
        grant = resource(
            "TF::postgresql_grant_role", role=attr("user", "name"), grant_role="pg_monitor"
        )
        lifecycle = {"ignore_changes": ["roles"]}
        self.stack(server=server(), user=role(user, lifecycle=lifecycle, **fields), **{name: grant})

    def check_member(self, user):
        self.assertEqual(psql(f"SELECT pg_has_role('{user}', 'pg_monitor', 'member')"), ["t"])

    def test_a_grant_outlives_an_update_a_replacement_and_a_rename(self):
        self.membership("ann", connection_limit=5)
        self.settle()
        self.membership("ann", connection_limit=6)
        self.settle()
        self.check_member("ann")
        self.deploy("--replace", "user")
        self.check_member("ann")
        self.membership("ann", "renamed", connection_limit=6)
        self.assertIn("renamed has the same object", self.settle().stderr)
        self.check_member("ann")
        self.destroy()

    def test_a_rotated_password_serves_for_reads_and_deletes(self):
        psql("CREATE ROLE deployer SUPERUSER LOGIN PASSWORD '1'")
        self.addCleanup(psql, "DROP ROLE deployer")
        login = server(username="deployer", password=param("p"))
        self.stack(server=login, one=role("rotated_one"), two=role("rotated_two"))
        self.settle()
        psql("ALTER ROLE deployer PASSWORD '2'")
        self.preview("--refresh", "--parameter=p=2")
        self.stack(server=login, one=role("rotated_one"))
        self.deploy("--parameter=p=2", "--exclude", "one")
        self.assertEqual((has_role("rotated_two"), self.drift()), (False, {}))
        self.destroy()
        self.assertFalse(has_role("rotated_one"))

    def test_an_import_beside_an_equal_id_on_another_server(self):
        self.stack(server=server(), r=role("twice"))
        self.settle()
        importing = "import", "other", "-t", "main.yaml", "--resource", "r=twice"
        self.assertIn("another stack", self.hearth(*importing, status=1).stderr)
        self.stack(server=server(host="localhost"), r=role("twice"))
        self.hearth(*importing)
        self.hearth("destroy", "demo")
