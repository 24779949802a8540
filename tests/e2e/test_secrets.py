"""A hidden value shows nowhere, and with HEARTH_KEY_FILE it is stored nowhere in clear."""

import base64
import hashlib
import json
import os

from effects import EffectsCase, attr, command, file, group, param, resource, thing

OLD, NEW = "hunter2-first", "hunter2-second"
HIDDEN = {"password": {"type": "string", "hidden": True}}
DEPLOY = ("deploy", "demo", "-t", "main.yaml")


class Hidden(EffectsCase):
    """Keeps all that hearth prints."""

    def setUp(self):
        super().setUp()
        self.printed = []

    def hearth(self, *argv, **options):
        done = super().hearth(*argv, **options)
        self.printed.append(f"{argv[0]}: {done.stdout}{done.stderr}")
        return done

    def chain(self, parameters=HIDDEN, **more):
        """str_replace, yaql, a child's output, a command, and a file. Only the root says hidden."""
        url = {"str_replace": {"template": "db://me:PW@here", "params": {"PW": param("password")}}}
        part = {"yaql": {"expression": "$.data.split(':')[2]", "data": param("url")}}
        self.stack("child.yaml", parameters=["url"], outputs={"part": part})
        self.stack(
            parameters=parameters,
            outputs={"echoed": attr("echo", "stdout"), "plain": "in clear"},
            child=resource("child.yaml", url=url),
            echo=command('printf %s "$PART"', environment={"PART": attr("child", "part")}),
            page=file("page", attr("echo", "stdout"), metadata={"url": url}),
            members=group(1, thing("m", value={"of": ["%index%", url]})),
            **more,
        )

    def look_everywhere(self):
        paths = ["demo", *(f"demo/{path}" for path in self.resources())]
        for style in ("text", "json"):
            self.hearth("list", "-f", style)
            for name in ("resources", "events", "history"):
                self.hearth(name, "demo", "-f", style)
            for path in paths:
                self.hearth("show", path, "-f", style)
        self.hearth("graph", "demo")
        self.hearth("outputs", "demo")

    def check_unseen(self):
        self.assertEqual([text for text in self.printed if "hunter2" in text.lower()], [])


class Masking(Hidden):
    def test_through_a_whole_life(self):
        self.chain()
        for password in (OLD, NEW):
            given = ("-t", "main.yaml", "--parameter", f"password={password}")
            self.hearth("render", *given, "--resources")
            for style in ("text", "json"):
                self.hearth("preview", "demo", *given, "-f", style)
            self.json("deploy", "demo", *given)
            self.assertEqual((self.folder / "page").read_text(), f"{password}@here")
        self.look_everywhere()
        self.hearth("metadata", "demo/page")
        self.hearth("eval", "demo/child", "{get_param: url}")
        self.write("page", f"{NEW}, edited")
        self.assertIn("content", self.hearth("preview", "demo", "--refresh").stdout)
        self.json("refresh", "demo")
        self.look_everywhere()
        self.hearth("destroy", "demo")
        self.check_unseen()

    def test_it_is_given_to_those_who_ask(self):
        self.chain()
        self.deploy("--parameter", f"password={OLD}")
        self.assertIn("in clear", self.hearth("outputs", "demo").stdout)
        self.assertEqual(self.json("outputs", "demo")["echoed"], f"{OLD}@here")
        self.assertIn(OLD, self.hearth("outputs", "demo", "echoed").stdout)
        self.assertIn(OLD, self.hearth("show", "demo/page", "--show-secrets").stdout)

    def test_errors_of_every_kind(self):
        password = param("password")
        self.stack("number.yaml", parameters={"n": {"type": "number"}})
        self.stack("json.yaml", parameters={"n": {"type": "json"}})
        strict = {"type": "string", "constraints": [{"allowed_values": ["a"]}]}
        self.stack("strict.yaml", parameters={"n": strict})
        failures = [
            command('echo "$P" >&2; exit 1', environment={"P": password}),
            command([password]),
            command("true", timeout=password),
            file({"list_join": ["/", ["absent", password]]}),
            file("page", mode=password),
            resource("number.yaml", n=password),
            resource("json.yaml", n=password),
            resource("strict.yaml", n=password),
            group(password, thing("m")),
            group(1, {"type": password}),
            thing("a", external_id=password),
            thing("a", deletion_policy=password),
            thing("a", value={"yaql": {"expression": "int($.data)", "data": password}}),
            thing("a", value={"yaql": {"expression": password, "data": 1}}),
            thing("a", value={"str_split": ["-", password, 9]}),
            thing("a", value={"get_param": password}),
            thing("a", value={"get_resource": password}),
            thing("a", value={"digest": [password, "text"]}),
            thing("a", lifecycle={"ignore_changes": [password]}),
        ]
        for failure in failures:
            with self.subTest(failure):
                self.printed.clear()
                self.stack(parameters=HIDDEN, it=failure)
                self.deploy("--parameter", f"password={OLD}", status=1)
                self.hearth("events", "demo", status=None)
                self.check_unseen()

    def test_a_default_is_not_shown_in_an_excerpt_of_the_source(self):
        self.template(
            f"""
            parameters:
              p: {{type: string, hidden: true, default: {OLD}, constraints: [length: {{max: 3}}]}}
            """
        )
        self.deploy(status=1)
        self.template("parameters: {password: {type: number, hidden: true}}")
        self.write("env.yaml", f"parameters: {{password: {OLD}}}")
        self.deploy("-e", "env.yaml", status=1)
        self.check_unseen()

    def test_show_secrets_does_not_put_them_into_events(self):
        failing = command('echo "$P" >&2; exit 1', environment={"P": param("password")})
        self.stack(parameters=HIDDEN, it=failing)
        errors = self.deploy("--parameter", f"password={OLD}", "--show-secrets", status=1).stderr
        self.assertIn(OLD, errors)
        self.printed.clear()
        self.look_everywhere()
        self.check_unseen()

    def test_a_value_that_becomes_hidden_is_masked_from_then_on(self):
        self.chain(parameters=["password"])
        self.deploy("--parameter", f"password={OLD}")
        self.printed.clear()
        self.chain()
        self.deploy("--parameter", f"password={OLD}")
        self.look_everywhere()
        self.check_unseen()

    def test_also_where_changes_to_it_are_ignored(self):
        it = thing("it", value=param("p"), lifecycle={"ignore_changes": ["value"]})
        for hidden in False, True:
            self.given(
                parameters={"p": {"type": "string", "default": "Quartz7", "hidden": hidden}}, it=it
            )
            self.assertEqual("Quartz7" in self.hearth("show", "demo/it").stdout, not hidden)

    def test_what_is_read_back_from_an_object_is_still_secret(self):
        things = {name: thing(name, value=param("password")) for name in ("imported", "found")}
        self.stack(parameters=HIDDEN, **things)
        self.write("world/x", json.dumps({"name": "imported", "value": OLD}))
        given = ("-t", "main.yaml", "--parameter", f"password={OLD}")
        self.hearth("import", "demo", *given, "--resource", "imported=x")
        self.kill_in("create found", "deploy", "demo")
        self.hearth("deploy", "demo")
        self.look_everywhere()
        self.check_unseen()

    def test_a_physical_id_that_holds_it_is_masked(self):
        self.stack(parameters=HIDDEN, page=file(param("password")))
        self.deploy("--parameter", f"password={OLD}")
        self.hearth("refresh", "demo")
        self.look_everywhere()
        self.check_unseen()


class Encryption(Hidden):
    def setUp(self):
        super().setUp()
        self.write("key", os.urandom(32).hex())
        self.env["HEARTH_KEY_FILE"] = "key"

    def check_not_stored(self, *more):
        """Nor as base64 in any alignment, nor as a digest that a guess could be tried against."""
        files = [*self.folder.glob("hearth.db*"), *(self.folder / name for name in more)]
        forms = [b"hunter2"]
        for secret in (OLD.encode(), NEW.encode()):
            forms += [base64.b64encode(secret[skip:][:9]) for skip in range(3)]
        for source in self.folder.glob("*.yaml"):
            forms.append(hashlib.sha256(source.read_bytes()).hexdigest().encode())
        stored = {path.name: path.read_bytes() for path in files}
        self.assertEqual([(n, f) for n in stored for f in forms if f in stored[n]], [])

    def test_no_byte_of_the_database_its_wal_a_backup_or_a_plan(self):
        default = {"password": HIDDEN["password"] | {"default": OLD}}
        large = {"list_join": ["", ["x" * 20000, param("password")]]}
        self.chain(
            default,
            named=file(param("password"), large),
            last=thing("last", depends_on=["page", "named"]),
        )
        deploy = self.start_until(["create last"])
        self.assertGreater((self.folder / "hearth.db-wal").stat().st_size, 0)
        self.check_not_stored()
        self.release("create last")
        self.finish(deploy)

        self.write("env.yaml", f"parameter_defaults: {{password: {NEW}}}")
        self.hearth("preview", "demo", "-t", "main.yaml", "-e", "env.yaml", "--out", "plan")
        self.hearth("deploy", "demo", "--plan", "plan")
        self.hearth("deploy", "demo", "--parameter", f"password={OLD}", "--refresh")
        self.hearth("db", "backup", "backup")
        self.check_not_stored("plan", "backup")
        self.assertEqual(self.json("outputs", "demo")["echoed"], f"{OLD}@here")
        self.assertEqual(self.json("preview", "demo")["steps"], [])

    def test_nor_the_reason_for_a_failure(self):
        failing = command('echo "$P" >&2; exit 1', environment={"P": param("password")})
        self.stack(parameters=HIDDEN, it=failing)
        self.deploy("--parameter", f"password={OLD}", "--show-secrets", status=1)
        self.check_not_stored()

    def test_an_object_with_a_secret_id_is_still_known_to_be_owned(self):
        self.stack(parameters=HIDDEN, page=file(param("password")))
        given = ("-t", "main.yaml", "--parameter", f"password={OLD}")
        self.hearth("deploy", "demo", *given)
        errors = self.refused("import", "other", *given, "--resource", f"page={OLD}")
        self.assertIn("another stack", errors)

    def test_a_missing_or_wrong_key_is_refused(self):
        self.given(a=thing("a"))
        self.hearth("preview", "demo", "--out", "plan")
        self.write("wrong", os.urandom(32).hex())
        self.write("empty", "")
        for key in ("wrong", "", "absent", "empty"):
            self.env["HEARTH_KEY_FILE"] = key
            for argv in (
                DEPLOY,
                ("destroy", "demo"),
                ("outputs", "demo", *(() if key else ("--show-secrets",))),
                ("deploy", "demo", "--plan", "plan", "--db", "other.db"),
            ):
                with self.subTest(key=key, command=argv):
                    self.assertRegex(self.refused(*argv), "HEARTH_KEY_FILE|the key in")
        self.env["HEARTH_KEY_FILE"] = "key"

    def test_a_key_for_a_database_in_clear_is_refused(self):
        del self.env["HEARTH_KEY_FILE"]
        self.given(a=thing("a"))
        self.env["HEARTH_KEY_FILE"] = "key"
        self.assertIn("was made without a key", self.refused())
        del self.env["HEARTH_KEY_FILE"]

    def test_an_altered_plan_is_refused(self):
        self.given(a=thing("a"))
        self.hearth("preview", "demo", "--out", "plan", "--replace", "a")
        text = (self.folder / "plan").read_text()
        middle = len(text) // 2
        self.write(
            "plan", text[:middle] + ("B" if text[middle] == "A" else "A") + text[middle + 1 :]
        )
        self.assertIn("plan", self.refused("deploy", "demo", "--plan", "plan"))
