"""How the API finds templates among a request's files, and what it tells of them and of types."""

import json

from effects import attr, group, hot, param, resource, value
from serving import ServingCase, link

CHILD = hot({"knob": {"type": "string", "default": "usual"}}, {"knob": param("knob")})
FILES = {"child.yaml": json.dumps(CHILD)}
NAMED = {"name": {"type": "string", "default": "child.yaml"}}


def chain(types, **fields):
    return resource("OS::Heat::ResourceChain", resources=types, **fields)


def registry(target):
    return json.dumps({"resource_registry": {"Site::Thing": target}})


class FilesCase(ServingCase):
    def setUp(self):
        super().setUp()
        self.serve()


class SentFiles(FilesCase):
    def test_a_cloudformation_type_names_one(self):
        template = {
            "HeatTemplateFormatVersion": "2012-12-12",
            "Resources": {"child": {"Type": "child.yaml"}},
            "Outputs": {"knob": {"Value": {"Fn::GetAtt": ["child", "knob"]}}},
        }
        self.assertIn("child.yaml is not among the files", self.refusal(template))
        self.assertEqual(self.outputs(self.create(template, files=FILES)), {"knob": "usual"})

    def test_a_parameter_names_one(self):
        users = {
            "many": group(1, resource(param("name"))),
            "steps": chain([param("name")]),
            "text": value({"get_file": param("name")}),
        }
        for name, user in users.items():
            refusal = self.refusal(hot(NAMED, **{name: user}))
            self.assertRegex(refusal, 'child.yaml"? is not among the files that were sent')
        outputs = {
            "many": attr("many", "knob"),
            "steps": attr("steps", "knob"),
            "text": attr("text"),
        }
        url = self.create(hot(NAMED, outputs, **users), files=FILES)
        expected = {"many": ["usual"], "steps": ["usual"], "text": FILES["child.yaml"]}
        self.assertEqual(self.outputs(url), expected)
        self.assertEqual(self.json("preview", "demo")["steps"], [])

    def test_one_that_a_parameter_names_has_its_secrets_and_merges(self):
        declared = {
            "words": {"type": "comma_delimited_list"},
            "password": {"type": "number", "hidden": True},
        }
        files = {
            "child.yaml": json.dumps(hot(declared, {"words": param("words")})),
            "a": "parameter_merge_strategies: {words: merge}\nparameter_defaults: {words: [a]}",
            "b": "parameter_defaults: {words: [b], password: 271828}",
        }
        template = hot(NAMED, {"words": attr("steps", "words")}, steps=chain([param("name")]))
        url = self.create(template, files=files, environment_files=["a", "b"])
        self.assertEqual(self.outputs(url), {"words": [["a", "b"]]})
        self.assertEqual(self.get(f"{url}/environment")["parameter_defaults"]["password"], "******")

    def test_one_is_judged_only_if_it_is_used(self):
        files = {"bad.yaml": "a: b\n- c", "outer.yaml": json.dumps(hot(a=resource("unsent.yaml")))}
        template = hot(NAMED, steps=chain([param("name")]))
        for name, cause in ("bad.yaml", "bad.yaml:2:"), ("outer.yaml", "unsent.yaml is not among"):
            self.assertIn(cause, self.refusal(template, files=files, parameters={"name": name}))
        self.create(template, files={**files, **FILES})

    def test_a_registry_entry_needs_its_file_only_if_it_is_used(self):
        template = hot(thing=resource("Site::Thing"))
        files = {
            "unsent": registry("unsent.yaml"),
            "no type": registry("Nonsense"),
            "incomplete": registry("outer.yaml"),
            "good": registry("OS::Heat::None"),
            "outer.yaml": json.dumps(hot(a=resource("unsent.yaml"))),
        }
        for key, cause in {
            "unsent": "unsent:1:39: unsent.yaml is not among the files",
            "no type": "the registry maps it to Nonsense",
            "incomplete": "unsent.yaml is not among the files",
        }.items():
            self.assertIn(
                cause, self.refusal(template, files=files, environment_files=["good", key])
            )
            self.delete(self.create(template, files=files, environment_files=[key, "good"]))
        self.create(hot(), files=files, environment_files=["unsent"])

    def test_a_nested_stack_has_only_the_parameters_that_were_passed(self):
        template = hot(plain=resource("child.yaml"), given=resource("child.yaml", knob="usual"))
        url = self.create(template, files=FILES)
        for name, passed in ("plain", {}), ("given", {"knob": "usual"}):
            nested = link(self.get(f"{url}/resources/{name}")["resource"], "nested")
            self.assertEqual(self.get(f"{nested}/environment")["parameters"], passed)


def tree_of(description):
    """The types and the parameters' names that validation has found, by path."""
    found = {}
    for name, nested in description.get("NestedParameters", {}).items():
        found[name] = (nested["Type"], *nested["Parameters"])
        found.update({f"{name}/{path}": each for path, each in tree_of(nested).items()})
    return found


class Validation(FilesCase):
    def tree(self, template, **body):
        body = {"template": template, "files": FILES, **body}
        return tree_of(self.expect(200, "POST", "validate?show_nested=true", body))

    def test_groups_and_chains_lead_to_their_members(self):
        template = hot(
            none=group(0, resource("child.yaml")),
            plain=group(2, value(1)),
            steps=chain(["OS::Heat::None", "Site::Thing"]),
            off={**resource("child.yaml"), "condition": False},
        )
        self.assertEqual(
            self.tree(template, environment=registry("child.yaml")),
            {
                "none": ("OS::Heat::ResourceGroup",),
                "none/0": ("child.yaml", "knob"),
                "plain": ("OS::Heat::ResourceGroup",),
                "steps": ("OS::Heat::ResourceChain",),
                "steps/1": ("Site::Thing", "knob"),
            },
        )

    def test_a_member_is_named_by_a_parameter_from_further_out(self):
        middle = hot(["types"], many=group(0, resource(param("types"))))
        template = hot(["name"], middle=resource("middle.yaml", types=param("name")))
        files = {**FILES, "middle.yaml": json.dumps(middle)}
        found = self.tree(template, files=files, parameters={"name": "child.yaml"})
        self.assertEqual(found["middle/many/0"], ("child.yaml", "knob"))

    def test_a_template_that_would_hold_itself_ends(self):
        template = hot(NAMED, many=group(0, resource(param("name"))))
        self.assertIn("many/0/many", self.tree(template, files={"child.yaml": template}))

    def test_values_that_are_passed_down_are_shown_unless_hidden(self):
        declared = {"open": {"type": "string"}, "secret": {"type": "string", "hidden": True}}
        children = {f"{key}_child": resource("child.yaml", knob=param(key)) for key in declared}
        body = {
            "template": hot(declared, plain=resource("child.yaml"), **children),
            "files": FILES,
            "parameters": {"open": "a", "secret": "b"},
        }
        nested = self.expect(200, "POST", "validate?show_nested=true", body)["NestedParameters"]
        self.assertEqual(
            {name: each["Parameters"]["knob"].get("Value") for name, each in nested.items()},
            {"plain": None, "open_child": "a", "secret_child": "******"},
        )

    def test_the_environment_is_as_heat_gives_it(self):
        body = {"template": hot(child=resource("child.yaml")), "files": FILES}
        self.assertEqual(
            self.expect(200, "POST", "validate", body)["Environment"],
            {
                "parameters": {},
                "parameter_defaults": {},
                "resource_registry": {"child.yaml": "child.yaml", "resources": {}},
                "event_sinks": [],
            },
        )


class TemplatesFromTypes(ServingCase):
    def test_both_formats(self):
        self.serve()
        url = "resource_types/OS::Heat::RandomString/template"
        made = self.get(f"{url}?template_type=hot")
        length = made["parameters"]["length"]
        self.assertEqual(
            (made["heat_template_version"], length["type"], length["default"]),
            ("2016-10-14", "number", 32),
        )
        self.assertEqual(length["constraints"], [{"range": {"min": 1, "max": 512}}])
        self.assertEqual(made["resources"]["RandomString"]["properties"]["salt"], param("salt"))
        self.assertEqual(made["outputs"]["value"]["value"], attr("RandomString"))
        self.assertCountEqual(made["outputs"], ["value", "show", "OS::stack_id"])

        made = self.get(url)
        self.assertEqual(made, self.get(f"{url}?template_type=CFN"))
        length = made["Parameters"]["length"]
        self.assertEqual(
            (length["Type"], length["MinValue"], length["MaxValue"]), ("Number", 1, 512)
        )
        self.assertEqual(made["Outputs"]["OS::stack_id"], {"Value": {"Ref": "RandomString"}})

        self.assertIn("cfn or hot", self.fault(400, "GET", f"{url}?template_type=xml"))
        self.fault(404, "GET", "resource_types/OS::Heat::Nothing/template")
        self.assertIn("is off", self.fault(400, "GET", "resource_types/Local::File/template"))

    def test_one_stands_in_for_its_type(self):
        self.serve()
        kind = "OS::Heat::TestResource"
        given = {"value": "a", "update_replace_value": "", "action_wait_secs": {}}
        template = hot(outputs={"o": attr("it", "output")}, it=resource(kind, **given))
        for form in "hot", "cfn":
            made = self.get(f"resource_types/{kind}/template?template_type={form}")
            environment = {"resource_registry": {kind: "made.yaml"}}
            url = self.create(template, form, files={"made.yaml": made}, environment=environment)
            self.assertEqual(self.outputs(url), {"o": "a"})
            self.assertEqual(len(self.get(f"{url}/resources?nested_depth=1")["resources"]), 2)

    def test_that_of_every_type_is_valid(self):
        self.serve("--allow", "local", "--allow", "openstack", "--allow", "effects")
        kinds = self.get("resource_types")["resource_types"]
        self.assertLessEqual({"Local::File", "OS::Nova::Server", "Effects::Thing"}, set(kinds))
        self.fault(400, "GET", "resource_types/Hearth::ForEach/template")
        for kind in set(kinds) - {"Hearth::ForEach"}:
            for form in "hot", "cfn":
                with self.subTest(kind=kind, form=form):
                    made = self.get(f"resource_types/{kind}/template?template_type={form}")
                    self.expect(200, "POST", "validate", {"template": made})
