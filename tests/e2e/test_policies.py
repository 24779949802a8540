"""--policy, with the two policies of effects.c."""

from effects import EffectsCase, attr, group, param, resource, thing

POLICY = ("--policy", "effects")
DEPLOY = ("deploy", "demo", "-t", "main.yaml", *POLICY)


class Policies(EffectsCase):
    def test_a_mandatory_verdict_comes_before_any_change(self):
        self.given(a=thing("a"))
        self.stack("child.yaml", bad=thing("bad", value="forbidden"))
        self.stack(a=thing("a", value=1), child=resource("child.yaml", depends_on="a"))
        for command in ("validate",), ("preview", "demo"), ("deploy", "demo"):
            errors = self.refused(*command, "-t", "main.yaml", *POLICY)
            self.assertRegex(errors, "(?s)child.yaml:.*child/bad: values: this value is forbidden")
        self.deploy()

    def test_an_advisory_verdict_is_given_once_and_stops_nothing(self):
        self.stack(a=thing("a", value="dubious"))
        self.assertEqual(self.hearth(*DEPLOY).stderr.count("this value is dubious"), 1)
        self.assertEqual(self.world(), ["a=dubious"])

    def test_resources_that_do_not_change_are_judged_too(self):
        self.given(a=thing("a", value="forbidden"))
        self.assertIn("forbidden", self.refused(*DEPLOY))

    def test_one_that_met_an_unknown_is_asked_again_before_the_step(self):
        self.stack("child.yaml", parameters=["p"], late=thing("late", value=param("p")))
        self.stack(
            a=thing("a", shape="forbidden"), child=resource("child.yaml", p=attr("a", "shape"))
        )
        self.hearth("preview", "demo", "-t", "main.yaml", *POLICY)
        self.assertIn("child/late: values:", self.hearth(*DEPLOY, status=1).stderr)
        self.assertEqual(self.steps(), ["create a"])

    def test_the_whole_tree_is_judged(self):
        self.given(a=thing("a", value="leader"))
        self.stack(a=thing("a", value="leader"), g=group(2, thing("m", value="leader")))
        self.assertIn("one-leader: there are 3 leaders", self.refused(*DEPLOY))

    def test_the_tree_includes_what_targets_leave_alone(self):
        self.given(a=thing("a", value="leader"))
        self.stack(a=thing("a", value="leader"), b=thing("b", value="leader"))
        self.assertIn("2 leaders", self.refused(*DEPLOY, "--target", "b"))

    def test_the_tree_is_judged_again_once_an_unknown_is_known(self):
        self.stack(a=thing("a", value="leader"), b=thing("b", value=attr("a")))
        self.assertIn("2 leaders", self.hearth(*DEPLOY, status=1).stderr)
        self.assertEqual(self.steps(), ["create a"])

    def test_members_that_the_preview_could_not_see_are_judged(self):
        for value, verdict in (("leader", "2 leaders"), ("forbidden", "is forbidden")):
            with self.subTest(value):
                self.stack(n=thing("n", value=2), g=group(attr("n"), thing("m", value=value)))
                self.assertIn(verdict, self.hearth(*DEPLOY, status=1).stderr)
                self.assertLessEqual(self.steps().count("create m"), value == "leader")
                self.hearth("destroy", "demo")

    def test_deletions_are_judged(self):
        self.given(a=thing("a", value="precious"))
        self.assertIn("never deleted", self.refused("destroy", "demo", *POLICY))
        self.stack()
        self.assertIn("never deleted", self.refused(*DEPLOY))

    def test_a_saved_plan_keeps_its_policies(self):
        self.stack(a=thing("a", shape="forbidden"), b=thing("b", value=attr("a", "shape")))
        self.hearth("preview", "demo", "-t", "main.yaml", *POLICY, "--out", "plan")
        self.assertIn("forbidden", self.hearth("deploy", "demo", "--plan", "plan", status=1).stderr)

    def test_a_policy_that_cannot_be_found_is_refused(self):
        self.given(a=thing("a"))
        self.assertIn("absent.so", self.refused("destroy", "demo", "--policy", "absent"))
        self.assertIn("has no policy", self.refused("destroy", "demo", "--policy", "local"))
