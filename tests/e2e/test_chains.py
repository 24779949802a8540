"""When slots are short, the step with the longest chain behind it starts first."""

from effects import EffectsCase, resource, thing


class LongestChainFirst(EffectsCase):
    def test_in_a_deploy(self):
        self.stack(
            alone=thing("alone"),
            first=thing("first"),
            second=thing("second", depends_on="first"),
            third=thing("third", depends_on="second"),
        )
        self.deploy("--parallel", 1)
        self.assertEqual(self.effects()[:2], ["create first", "create second"])

    def test_what_waits_for_a_nested_stack_counts_for_its_resources(self):
        self.stack("child.yaml", inner=thing("inner"))
        self.stack(
            alone=thing("alone"),
            child=resource("child.yaml"),
            after=thing("after", depends_on="child"),
        )
        self.deploy("--parallel", 1)
        self.assertEqual(self.effects()[0], "create inner")

    def test_in_a_destroy(self):
        self.given(
            a=thing("a"),
            base=thing("base"),
            middle=thing("middle", depends_on="base"),
            top=thing("top", depends_on="middle"),
            z=thing("z"),
        )
        self.hearth("destroy", "demo", "--parallel", 1)
        self.assertEqual(self.effects()[:2], ["delete top", "delete middle"])
