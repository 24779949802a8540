"""for_each: members that are named by key."""

from effects import EffectsCase, attr, group, param, ref, resource, thing

KEY, VALUE = {"each": "key"}, {"each": "value"}
DEPLOY = ("deploy", "demo", "-t", "main.yaml")


def over(items, definition):
    return {"for_each": items, **definition}


def things(items, **fields):
    return over(items, thing(KEY, **fields))


class Members(EffectsCase):
    def test_removing_one_from_the_middle_touches_no_other(self):
        self.given(all=things(["a", "b", "c"]))
        self.stack(all=things(["c", "a"]))
        self.assertEqual(self.preview(), {"all": "update", "all/b": "delete"})
        self.deploy()
        self.assertEqual(self.steps(), ["delete b"])
        self.converges(["a", "c"])

    def test_attributes_are_maps_by_key(self):
        items = {"a": {"sizes": [1, 2]}, "b.c": {"sizes": [3]}}
        outputs = {
            "values": attr("all"),
            "one": attr("all", "resource.a.value"),
            "dotted": attr("all", "resource.b.c.value"),
            "ids": ref("all"),
            "id": attr("all", "resource.b.c"),
            "everything": {"get_attr": ["all"]},
        }
        self.given(all=things(items, value={"each": ["value", "sizes", 0]}), outputs=outputs)
        got, ids = self.json("outputs", "demo"), self.ids()
        self.assertEqual((got["values"], got["one"], got["dotted"]), ({"a": 1, "b.c": 3}, 1, 3))
        self.assertEqual(
            (got["ids"], got["id"]), ({key: ids[f"all/{key}"] for key in items}, ids["all/b.c"])
        )
        self.assertEqual(got["everything"]["a"]["value"], 1)
        self.assertEqual(self.json("eval", "demo", "{get_attr: [all, value]}"), got["values"])

    def test_one_can_go_over_another_and_over_nothing(self):
        second = over(attr("first"), thing({"list_join": ["", [KEY, "2"]]}, value=VALUE))
        self.stack(
            first=things({"a": 1, "b": 2}, value=VALUE),
            second=second,
            none=things([]),
            outputs={"o": attr("none")},
        )
        self.assertEqual(self.preview()["second/b"], "create")
        self.assertEqual(self.json(*DEPLOY)["outputs"], {"o": {}})
        self.converges(["a2=1", "a=1", "b2=2", "b=2"])

    def test_a_nested_template_sees_its_own_member_as_its_parent(self):
        self.stack(
            "child.yaml",
            ["name"],
            {"tag": {"resource_facade": "metadata"}},
            it=things([param("name")]),
        )
        members = over({"a": 1, "b": 2}, resource("child.yaml", name=KEY, metadata={"n": VALUE}))
        self.given(all=members, outputs={"tags": attr("all", "tag")})
        self.assertEqual(self.json("outputs", "demo", "tags"), {"a": {"n": 1}, "b": {"n": 2}})
        self.assertIn("all/b/it/b", self.ids())

    def test_each_is_data_anywhere_else_even_through_an_alias(self):
        self.template(
            """
            resources:
              plain: {type: OS::Heat::Value, properties: &shared {value: {each: key}}}
              all: {for_each: [a], type: OS::Heat::Value, properties: *shared}
              again: {type: OS::Heat::Value, properties: *shared}
            outputs:
              o:
                value: [get_attr: [plain, value], get_attr: [all, value], get_attr: [again, value]]
        """
        )
        self.assertEqual(self.json("render", "-t", "main.yaml")["o"], [KEY, {"a": "a"}, KEY])

    def test_conditions_and_settings_are_each_members_own(self):
        is_a = {"equals": [KEY, "a"]}
        policy = {"if": [is_a, "Retain", "Delete"]}
        self.given(
            all=things(
                {"a": False, "b": True}, deletion_policy=policy, lifecycle={"protect": VALUE}
            )
        )
        self.assertRegex(self.refused("destroy", "demo"), "all/b: .*protect")
        self.given(all=things(["a", "b"], deletion_policy=policy))
        self.hearth("destroy", "demo")
        self.assertEqual(self.world(), ["a"])

    def test_a_registry_entry_for_the_resource_or_for_one_member(self):
        self.stack(all=over(["a", "b"], resource("My::Type", name=KEY)))
        self.write(
            "env.yaml",
            """
            resource_registry:
              resources:
                all: {My::Type: Effects::Thing, b: {My::Type: OS::Heat::None}}
        """,
        )
        self.deploy("-e", "env.yaml")
        self.assertEqual(self.world(), ["a"])

    def test_mistakes(self):
        self.given(a=thing("a"))
        hidden = {"p": {"type": "comma_delimited_list", "hidden": True, "default": "hunter2"}}
        for words, definition in {
            "a map or a list of strings, not a string": things("a"),
            "a map or a list of strings, not null": things(None),
            "the key 1 is not a string": things([1]),
            'the key "a" is listed twice': things(["a", "a"]),
            "cannot be a name": things(["a/b"]),
            "the key ****** is secret": things(param("p")),
            "it takes key, value": things([], value={"each": "index"}),
            "all/a: ": things(["a"], colour=1),
            "write that key instead": resource("Hearth::ForEach"),
        }.items():
            self.stack(parameters=hidden, all=definition)
            self.assertIn(words, self.refused())


class Unknowns(EffectsCase):
    def test_keys_that_come_from_a_resource(self):
        self.stack(source=thing("source", value=["a", "b"]), all=things(attr("source")))
        self.assertFalse(self.plan()["all"]["certain"])
        self.deploy()
        self.stack(source=thing("source", value=["b", "c"]), all=things(attr("source")))
        self.assertTrue(self.plan()["all"]["destructive"])
        self.steps()
        self.deploy()
        self.assertEqual(self.effects(), ["update source", "create c", "delete a"])

    def test_an_unknown_value_stays_with_its_member(self):
        def declare(value):
            self.stack(
                x=thing("x", value=value),
                y=thing("y", value=1),
                all=things({"a": attr("x"), "b": attr("y")}, value=VALUE),
            )

        declare(1)
        self.deploy()
        declare(2)
        plan = self.plan()
        self.assertEqual(set(plan), {"x", "all", "all/a"})
        self.assertIn("it follows from x being updated", plan["all/a"]["reasons"][0])

    def test_only_the_member_that_stands_on_it_is_deleted_before_a_replacement(self):
        def declare(suffix):
            members = over(
                {"a": ref("x"), "b": attr("y")}, thing({"list_join": ["-", [KEY, VALUE]]})
            )
            first = thing(f"x{suffix}", lifecycle={"delete_before_replace": True})
            self.stack(x=first, y=thing(f"y{suffix}", value="same"), all=members)

        declare(1)
        self.deploy()
        kept = self.ids()["all/b"]
        declare(2)
        self.steps()
        self.deploy()
        deleted = [step.split("-")[0] for step in self.effects() if step.startswith("delete")]
        self.assertEqual(
            (deleted, self.ids()["all/b"]), (["delete a", "delete x1", "delete y1"], kept)
        )


class Changes(EffectsCase):
    def test_targets_and_replacements(self):
        self.given(all=things(["a", "b"], value=1))
        self.stack(all=things(["a", "b", "c"], value=2))
        self.deploy("--target", "all/b")
        self.assertEqual(self.world(), ["a=1", "b=2"])
        self.deploy("--replace", "all/b")
        self.assertIn("delete b", self.steps())
        self.converges(["a=2", "b=2", "c=2"])

    def assert_moved(self, before, after, world):
        self.given(**before)
        self.stack(**after)
        for _ in range(2):
            self.deploy()
            self.assertEqual((self.effects(), self.world()), ([], world))

    def test_a_move_from_a_group_of_the_same_name(self):
        members = over(
            {"a": "0", "b": "1"},
            thing(VALUE, lifecycle={"moved_from": {"list_join": ["/", ["all", VALUE]]}}),
        )
        self.assert_moved({"all": group(2, thing("%index%"))}, {"all": members}, ["0", "1"])

    def test_a_group_whose_names_stay_and_a_later_key(self):
        moved = {"moved_from": "all"}
        self.assert_moved(
            {"all": group(2, thing("%index%"))},
            {"all": things(["0", "1"], lifecycle=moved)},
            ["0", "1"],
        )
        self.stack(all=things(["0", "1", "new"], lifecycle=moved))
        self.converges(["0", "1", "new"])

    def test_a_rename_of_the_whole(self):
        self.assert_moved(
            {"old": things(["a", "b"])},
            {"new": things(["a", "b"], lifecycle={"moved_from": "old"})},
            ["a", "b"],
        )

    def test_a_plain_resource_becomes_a_member_and_back(self):
        member = {"it": things(["a"], lifecycle={"moved_from": "it"})}
        self.assert_moved({"it": thing("a")}, member, ["a"])
        self.assert_moved(member, {"plain": thing("a", lifecycle={"moved_from": "it/a"})}, ["a"])

    def test_import_and_external_members(self):
        for name in "ab":
            self.write(f"world/{name}1", f'{{"name": "{name}"}}')
        self.stack(all=things(["a"]), theirs=things({"b": "b1"}, external_id=VALUE))
        self.hearth("import", "demo", "-t", "main.yaml", "--resource", "all/a=a1")
        self.deploy()
        self.hearth("destroy", "demo")
        self.assertEqual((self.effects(), self.world()), (["delete a"], ["b"]))

    def test_batches(self):
        def declare(value, in_service):
            rolling = {"max_batch_size": 3, "min_in_service": in_service}
            self.stack(
                all=things(list("abc"), value=value, update_policy={"rolling_update": rolling})
            )

        declare(1, 1)
        self.deploy()
        declare(2, 1)
        self.tell("fail", "update b")
        self.deploy("--continue-on-error", status=1)
        self.assertEqual(self.world(), ["a=2", "b=1", "c=1"])
        declare(2, 3)
        self.assertIn("none of its 3 members", self.refused())

    def test_a_rollback(self):
        self.given(all=things({"a": 1, "b": 1}, value=VALUE))
        ids = self.ids()
        self.stack(all=things({"a": 2, "c": 2}, value=VALUE), bad=thing("bad", depends_on="all"))
        self.tell("fail", "create bad")
        self.assertIn("was rolled back", self.deploy("--enable-rollback", status=1).stderr)
        self.assertEqual((self.world(), self.ids()), (["a=1", "b=1"], ids))
        self.assertEqual(self.json("preview", "demo")["steps"], [])
