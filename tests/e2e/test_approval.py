"""People approve the worst case: destructive updates, questions and saved plans."""

from effects import EffectsCase, attr, group, param, resource, thing
from test_terminal import Terminal

DEPLOY = "deploy", "demo", "-t", "main.yaml"


class Approval(EffectsCase):
    def decline(self):
        """Checks that a deploy asks and then changes nothing; gives what it showed."""
        terminal = Terminal(self, DEPLOY)
        terminal.answer(b"n\n")
        self.assertEqual((terminal.finish(), self.steps()), (1, []), terminal.screen)
        return terminal.screen

    def test_a_destructive_update_is_shown_and_asked_about(self):
        self.given(a=thing("a", image=1), b=thing("b", value=1))
        self.stack(a=thing("a", image=2), b=thing("b", value=2))
        plan = self.plan()
        self.assertEqual([plan[path]["destructive"] for path in "ab"], [True, False])
        self.assertIn("properties.image changes, which is destructive", plan["a"]["reasons"])
        self.assertIn("(Effects::Thing), destructive", self.decline())

    def test_protect_refuses_it(self):
        self.given(a=thing("a", image=1, lifecycle={"protect": True}))
        self.stack(a=thing("a", image=2, lifecycle={"protect": True}))
        self.assertIn("its update is destructive, but it is protected", self.refused())

    def test_protect_lets_it_be_if_the_value_turns_out_the_same(self):
        vault = thing("vault", image=attr("a", "shape"), lifecycle={"protect": True})
        self.given(a=thing("a", value=1, shape="same"), vault=vault)
        self.stack(a=thing("a", value=2, shape="same"), vault=vault)
        self.deploy()
        self.assertEqual(self.steps(), ["update a"])

    def test_a_group_that_may_shrink_is_asked_about(self):
        members = group(attr("size"), thing("m%index%"))
        self.given(size=thing("size", value=2), g=members)
        self.stack(size=thing("size", value=0), g=members)
        self.assertIn("uncertain, destructive", self.decline())

    def test_so_is_a_resource_whose_condition_is_not_known_yet(self):
        self.template(
            """
            plugins: [effects]
            parameters: {wanted: {type: boolean}}
            resources:
              a: {type: Effects::Thing, condition: {get_param: wanted}, properties: {name: a}}
            """,
            "child.yaml",
        )
        child = resource("child.yaml", wanted=attr("switch"))
        self.given(switch=thing("switch", value=True), child=child)
        self.stack(switch=thing("switch", value=False), child=child)
        self.assertIn("uncertain, destructive", self.decline())

    def test_a_group_that_shrinks_loses_nothing_if_one_member_may_not_go(self):
        self.stack("m.yaml", parameters=["i"], a=thing("a"), b=thing("b", value="precious"))
        members = group(attr("size"), resource("m.yaml", i="%index%"))
        self.given(size=thing("size", value=2), g=members)
        self.stack(size=thing("size", value=0), g=members)
        self.assertIn("never deleted", self.deploy("--policy", "effects", status=1).stderr)
        self.assertEqual(self.steps(), ["update size"])

    def edit_plan(self, old, new):
        """As if a function had given another value at the time."""
        plan = self.folder / "plan"
        self.assertIn(old, plan.read_text())
        plan.write_text(plan.read_text().replace(old, new))

    def test_a_saved_plan_binds_the_known_items_beside_an_unknown(self):
        self.stack(
            parameters={"zone": {"type": "string"}},
            source=thing("source"),
            a=thing(
                "a", value=[attr("source", "name"), {"list_join": ["-", ["z", param("zone")]]}]
            ),
        )
        self.hearth("preview", "demo", "-t", "main.yaml", "--parameter=zone=north", "--out", "plan")
        self.edit_plan("z-north", "z-west")
        errors = self.hearth("deploy", "demo", "--plan", "plan", status=1).stderr
        self.assertIn("a: properties.value is not what it was in the plan", errors)
        self.assertEqual(self.steps(), [])
        self.edit_plan("z-west", "z-north")
        self.hearth("deploy", "demo", "--plan", "plan")
