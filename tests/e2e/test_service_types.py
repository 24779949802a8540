"""What the header offers to types that stand for a service: families, providers and bindings."""

from harness import TEST_PLUGINS, HearthCase


class ServiceTypes(HearthCase):
    def setUp(self):
        super().setUp()
        self.env.update(HEARTH_PLUGIN_PATH=str(TEST_PLUGINS), SERVICE="north")

    def stack(self, *resources, name="main.yaml", rest=""):
        """The first resource's `seen` is the output."""
        lines = "".join(f"  {each}\n" for each in resources)
        output = f"outputs: {{seen: {{value: {{get_attr: [{resources[0].split(':')[0]}, seen]}}}}}}"
        self.template(f"plugins: [service]\nresources:\n{lines}{output}\n{rest}", name)

    def thing(self, name="a", kind="thing", properties="label: x", more=""):
        return f"{name}: {{type: Service::Any::{kind}, properties: {{{properties}}}, {more}}}"

    def provider(self, name, host):
        return f"{name}: {{type: Service::Provider, properties: {{host: {host}, password: pw}}}}"

    def seen(self):
        return self.hearth("outputs", "demo").stdout

    def needs(self):
        return set(
            self.sql(
                "SELECT r.name, n.name FROM resources r, json_each(r.dependencies) d"
                " JOIN resources n ON n.id = d.value"
            )
        )

    def test_a_family_is_asked_for_its_types(self):
        self.assertIn("label", self.json("types", "Service::Any::other")["properties"])
        self.stack(self.thing(kind="missing"))
        done = self.hearth("validate", "-t", "main.yaml", status=1)
        self.assertRegex(done.stderr, r"(?s)main.yaml:4:.*the service has no Service::Any::missing")
        self.assertIn("error[unknown-type]", done.stderr)

    def test_a_family_must_be_listed(self):
        self.template(f"resources: {{{self.thing()}}}")
        self.assertIn("no resource type", self.deploy(status=1).stderr)

    def test_the_nearest_provider_up_the_tree_is_used_and_stored(self):
        self.stack(self.thing(), name="leaf.yaml")
        self.stack("b: {type: leaf.yaml}", self.provider("p", "inner"), name="middle.yaml")
        self.stack("c: {type: middle.yaml}", "d: {type: leaf.yaml}", self.provider("p", "outer"))
        self.deploy()
        self.assertIn("x at inner of north", self.seen())
        self.assertEqual(self.json("outputs", "demo/d")["seen"], "x at outer of north")
        self.assertEqual(self.preview(), {})
        self.assertIn("deleted x at inner", self.hearth("destroy", "demo").stderr)

    def move_provider(self, hosts, *resources):
        """From the host "one" to "two", with objects at `hosts`."""
        self.stack(self.thing(), self.thing("b", "other", "label: y"), self.provider("p", "one"))
        self.deploy()
        self.env["SERVICE_HOSTS"] = hosts
        self.stack(self.thing(), self.provider("p", "two"), *resources)

    def test_a_delete_uses_the_newest_settings(self):
        self.move_provider("one two")
        self.assertIn("deleted y at two", self.deploy().stderr)

    def test_so_does_a_later_destroy_of_what_was_left_alone(self):
        self.move_provider("one two")
        self.deploy("--target", "p")
        self.assertIn("deleted x at two", self.hearth("destroy", "demo").stderr)

    def test_a_provider_that_keeps_the_old_settings_keeps_its_objects(self):
        self.move_provider("one two")
        chooser = self.thing(properties="label: x, provider: {get_resource: p}")
        self.stack(chooser, self.provider("p", "two"), self.provider("q", "one"))
        self.assertIn("deleted y at one", self.deploy().stderr)

    def test_what_only_the_stored_settings_find_is_named(self):
        for options in [], ["--refresh"]:
            self.setUp()
            self.move_provider("one")
            ids = {path: row["physical_id"] for path, row in self.resources().items()}
            errors = self.deploy(*options).stderr
            self.assertIn(f'The object "{ids["a"]}" is still where the earlier ones lead', errors)
            self.assertNotEqual(self.resources()["a"]["physical_id"], ids["a"])
            self.assertIn(ids["b"] if options else "deleted y at one", errors)

    def test_one_of_two_providers_has_to_be_named(self):
        providers = self.provider("p", "one"), self.provider("q", "two")
        self.stack(self.thing(), *providers)
        self.assertIn('"p" and "q" are both', self.deploy(status=1).stderr)
        self.stack(self.thing(properties="label: x, provider: {get_resource: q}"), *providers)
        self.deploy()
        self.assertIn("x at two", self.seen())

    def test_a_provider_does_not_serve_what_it_is_made_from(self):
        self.stack(self.thing(), self.provider("p", "{get_attr: [a, serial]}"), self.thing("b"))
        self.deploy()
        self.assertIn("x at nowhere", self.seen())
        self.assertEqual(self.needs(), {("p", "a"), ("b", "p")})

    def test_a_type_comes_after_another_unless_that_needs_it(self):
        self.stack(
            self.thing("a", "second"),
            self.thing("b", "first"),
            self.thing("c", "first", more="depends_on: a"),
        )
        self.deploy()
        self.assertEqual(self.needs(), {("a", "b"), ("c", "a")})

    def test_a_whole_plan_is_asked_though_nothing_changed(self):
        self.stack(self.thing())
        self.deploy()
        for verdict in "update", "replace":
            self.env["SERVICE_VERDICT"] = verdict
            self.assertEqual(self.preview(), {"a": verdict})
            self.assertIn("its attribute age is to change", self.hearth("preview", "demo").stdout)
        before = self.resources()["a"]["physical_id"]
        self.deploy()
        self.assertNotEqual(self.resources()["a"]["physical_id"], before)

    def test_a_watch_starts_without_whole_plans(self):
        self.stack(self.thing())
        self.deploy()
        for verdict in "refuse", "replace":
            self.env["SERVICE_VERDICT"] = verdict
            self.hearth("watch", "demo", "--once", "--exit-code")

    def test_a_check_knows_whether_a_whole_plan_follows(self):
        self.stack(self.thing())
        self.env["SERVICE_VERDICT"] = "update"
        self.assertIn("no plan follows", self.hearth("validate", "-t", "main.yaml").stderr)
        self.assertNotIn("no plan follows", self.deploy().stderr)

    def test_a_whole_plan_can_refuse_a_create(self):
        self.stack(self.thing())
        self.env["SERVICE_VERDICT"] = "refuse"
        self.hearth("validate", "-t", "main.yaml")
        self.assertIn("the service refuses", self.deploy(status=1).stderr)
        self.assertFalse(self.db.exists())

    def test_a_whole_plans_refusal_stands_though_it_has_met_an_unknown(self):
        word = "word: {type: OS::Heat::RandomString}"
        self.stack(self.thing(properties="label: {get_resource: word}"), word)
        self.env["SERVICE_VERDICT"] = "refuse"
        self.assertIn("the service refuses", self.deploy(status=1).stderr)
        self.assertFalse(self.db.exists())

    def test_a_whole_plan_foresees_attributes_and_knows_when_it_is_early(self):
        value = "%s: {type: OS::Heat::Value, properties: {value: {get_attr: [a, %s]}}}"
        others = [value % ("v", "seen"), value % ("w", "serial")]
        self.stack(self.thing(), self.thing("b", more="depends_on: a"), *others)
        done = self.hearth("preview", "demo", "-t", "main.yaml")
        self.assertEqual(done.stderr.count("too early"), 1)
        steps = {
            each["path"]: each for each in self.json("preview", "demo", "-t", "main.yaml")["steps"]
        }
        self.assertEqual(steps["v"]["changes"][0]["after"], "x at nowhere of north")
        self.assertEqual(steps["w"]["changes"][0]["after"], {"$unknown": True})

    def test_a_stack_remembers_its_binding(self):
        self.stack(self.thing())
        self.deploy()
        self.env["SERVICE"] = "south"
        for command in "deploy", "refresh", "destroy", "preview":
            self.assertIn("it lives on north", self.hearth(command, "demo", status=1).stderr)
        del self.env["SERVICE"]
        self.assertIn("deleted x at nowhere of north", self.hearth("destroy", "demo").stderr)

    def test_an_online_constraint_waits_for_a_deployment(self):
        declaration = "{type: string, constraints: [{custom_constraint: service.known}]}"
        self.stack(self.thing(), rest=f"parameters: {{p: {declaration}}}")
        for command in "validate", "render":
            done = self.hearth(command, "-t", "main.yaml", "--parameter", "p=south")
            self.assertIn("service.known was not checked", done.stderr)
        self.assertIn("does not know it", self.deploy("--parameter", "p=south", status=1).stderr)
        self.deploy("--parameter", "p=north")

    def test_a_type_can_keep_its_own_marks(self):
        hidden = "parameters: {p: {type: string, default: hush, hidden: true}}"
        self.stack(self.thing(properties="label: {get_param: p}"), rest=hidden)
        self.deploy()
        self.assertNotIn("hush", self.seen())
        self.assertIn("hush", self.json("outputs", "demo")["seen"])

    def test_properties_may_stay_as_written_or_be_rewritten(self):
        self.stack(self.thing(properties="label: null"), self.thing("b", properties="label: 1"))
        self.deploy()
        stored = self.sql("SELECT properties FROM resources ORDER BY name")
        self.assertEqual(stored, [('{"label":null}',), ('{"label":1}',)])
        self.stack(self.thing(properties="label: x"))
        self.deploy()
        self.stack(self.thing(properties="old_label: x"))
        self.assertEqual(self.preview(), {})

    def test_a_volatile_attribute_is_stored_but_is_no_drift(self):
        self.stack(self.thing())
        self.deploy()
        self.assertEqual(self.json("show", "demo/a")["attributes"]["serial"], "demo")
        self.hearth("refresh", "demo", "--exit-code")
        self.assertEqual(self.json("show", "demo/a")["attributes"]["serial"], "read again")
