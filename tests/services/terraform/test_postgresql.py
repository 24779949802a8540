"""The postgresql provider, against a real server."""

import shutil

from sql_server import SERVER, psql
from support import EXAMPLES, ProviderCase


def limit_of(role):
    return psql(f"SELECT rolconnlimit FROM pg_roles WHERE rolname = '{role}'")


class PostgreSQL(ProviderCase):
    def nest(self, resources, password=SERVER.password):
        self.template(f"resources:\n  {resources}", "app.yaml")
        self.template(f"""
            resources:
              port: {{type: OS::Heat::Value, properties: {{value: {SERVER.port}}}}}
              server:
                type: TF::Provider::postgresql
                properties:
                  host: {SERVER.hostname}
                  port: {{get_attr: [port, value]}}
                  username: {SERVER.username}
                  password: "{password}"
                  sslmode: disable
              app: {{type: app.yaml}}
        """)

    def test_the_example_through_its_life(self):
        for each in (EXAMPLES / "database").iterdir():
            shutil.copyfile(each, self.folder / each.name)
        given = dict(port=SERVER.port, username=SERVER.username, password=SERVER.password)
        inputs = ["--parameter=sslmode=disable"]
        inputs += [f"--parameter={name}={value}" for name, value in given.items()]
        self.settle(*inputs)
        passwords, first = self.outputs(), self.ids()
        self.assertEqual(first["owner/role"], "shop_owner")
        psql("CREATE TABLE t AS SELECT 42", "shop_owner", passwords["owner_password"], "shop")
        self.assertEqual(
            psql("TABLE t", "shop_reader", passwords["reader_password"], "shop"), ["42"]
        )
        psql("DROP TABLE t", "shop_owner", passwords["owner_password"], "shop")
        self.assertEqual(self.drift(), {})

        inputs.append("--parameter=connections=3")
        self.assertEqual(self.preview(*inputs)["owner/role"], "update")
        self.settle(*inputs)
        self.assertEqual((limit_of("shop_owner"), self.ids()), (["3"], first))

        psql("ALTER ROLE shop_reader CONNECTION LIMIT 7")
        (step,) = self.json("refresh", "demo")["drift"]
        change = {"property": "connection_limit", "before": 3, "after": 7, "replaces": False}
        self.assertEqual((step["path"], step["changes"]), ("reader/role", [change]))
        self.assertEqual(self.preview(*inputs), {"reader/role": "update"})
        self.settle(*inputs)
        self.assertEqual(limit_of("shop_reader"), ["3"])

        psql("ALTER ROLE shop_owner CREATEDB")  # of which the template says nothing
        events = self.hearth("watch", "demo", "--once").stdout
        self.assertIn("owner/role: create_database is true", events)
        self.assertEqual(
            psql("SELECT rolcreatedb FROM pg_roles WHERE rolname = 'shop_owner'"), ["f"]
        )
        self.assertEqual(self.preview(*inputs), {})

        for each in self.folder.glob("*.yaml"):
            each.unlink()
        self.destroy()
        self.assertEqual(limit_of("shop_owner") + limit_of("shop_reader"), [])
        self.assertEqual(psql("SELECT 1 FROM pg_database WHERE datname = 'shop'"), [])

    def test_import(self):
        psql("CREATE ROLE legacy CONNECTION LIMIT 5")
        psql("CREATE DATABASE legacy OWNER legacy")
        self.nest("""
  role: {type: TF::postgresql_role, properties: {name: legacy, connection_limit: 5}}
  database:
    type: TF::postgresql_database
    properties: {name: legacy, owner: {get_resource: role}}""")
        adopt = "import", "demo", "-t", "main.yaml", "--resource"
        missing = self.hearth(*adopt, "app/role=nobody", status=1).stderr
        self.assertIn('there is no TF::postgresql_role with the id "nobody"', missing)
        self.hearth(*adopt, "app/role=legacy", "--resource", "app/database=legacy")
        self.assertEqual(self.preview(), {})
        self.destroy()
        self.assertEqual(limit_of("legacy"), [])

    def test_the_servers_own_words_come_through(self):
        role = "role: {type: TF::postgresql_role, properties: {name: holder}}"
        self.nest(role, password="not-this-one")
        errors = self.deploy(status=1).stderr
        self.assertIn("password authentication failed", errors)
        self.assertNotIn("not-this-one", errors)

        self.nest(role)
        self.settle()
        psql("CREATE DATABASE held")
        psql("CREATE TABLE t (); ALTER TABLE t OWNER TO holder", database="held")
        self.assertIn("cannot be dropped", self.hearth("destroy", "demo", status=1).stderr)
        psql("DROP DATABASE held")
        self.destroy()
        self.assertEqual(limit_of("holder"), [])

    def test_a_data_source_sees_what_the_same_deployment_makes(self):
        self.nest("""
  schema: {type: TF::postgresql_schema, properties: {name: fresh}}
  found:
    type: TF::Data::postgresql_schemas
    depends_on: schema
    properties: {database: postgres, like_all_patterns: [fre%]}""")
        self.settle()
        self.assertEqual(self.attributes("app/found")["schemas"], ["fresh"])
        self.destroy()
