"""hearth impact"""

from effects import EffectsCase, attr, group, param, ref, resource, thing, value


class Impact(EffectsCase):
    def impact(self, path):
        rows = self.json("impact", path)
        return {f"{row['stack']}/{row['path']}".removeprefix("demo/") for row in rows}

    def write_child(self):
        self.stack(
            "child.yaml",
            parameters=["left", "right"],
            outputs={"left": attr("l"), "right": attr("r")},
            l=value(param("left")),
            r=value(param("right")),
        )

    def test_it_follows_values_and_depends_on_and_asks_no_service(self):
        self.given(
            a=thing("a"), b=thing("b", value=ref("a")), c=thing("c", depends_on="b"), d=thing("d")
        )
        self.assertEqual(self.impact("demo/a"), {"b", "c"})
        self.assertEqual(
            self.json("impact", "demo/b"),
            [{"stack": "demo", "path": "c", "type": "Effects::Thing"}],
        )
        self.assertEqual(self.impact("demo/d"), set())
        self.assertEqual(self.steps(), [])
        self.assertEqual(len(self.json("history", "demo")), 1)
        self.hearth("impact", "demo/e", status=1)

    def test_it_is_exact_through_parameters_and_outputs(self):
        self.write_child()
        self.given(
            x=value("x"),
            y=value("y"),
            nest=resource("child.yaml", left=attr("x"), right=attr("y")),
            reads_left=value(attr("nest", "left")),
            reads_right=value(attr("nest", "right")),
            reads_id=value(ref("nest")),
            waits=value(0, depends_on="nest"),
        )
        self.assertEqual(self.impact("demo/x"), {"nest", "nest/l", "reads_left", "waits"})
        self.assertEqual(self.impact("demo/nest/r"), {"reads_right", "waits"})
        self.assertEqual(
            self.impact("demo/nest"), {"reads_left", "reads_right", "reads_id", "waits"}
        )

    def test_all_of_a_stack_depends_on_what_it_waits_for_or_is_shaped_by(self):
        self.write_child()
        self.given(
            first=value(0),
            nest=resource("child.yaml", depends_on="first"),
            size=value(2),
            many=group(attr("size"), value("v")),
        )
        self.assertEqual(self.impact("demo/first"), {"nest", "nest/l", "nest/r"})
        self.assertEqual(self.impact("demo/size"), {"many", "many/0", "many/1"})

    def test_one_member_of_a_group(self):
        self.given(
            many=group(2, value("%index%")),
            first=value(attr("many", "resource.0.value")),
            every=value(attr("many")),
        )
        self.assertEqual(self.impact("demo/many/0"), {"first", "every"})
        self.assertEqual(self.impact("demo/many/1"), {"every"})

    def test_through_the_metadata_that_a_child_reads_of_its_owner(self):
        self.stack("child.yaml", reads=value({"resource_facade": "metadata"}), other=value(0))
        self.given(x=value("x"), nest=resource("child.yaml", metadata={"m": attr("x")}))
        self.assertEqual(self.impact("demo/x"), {"nest", "nest/reads"})

    def test_it_crosses_stack_references_output_by_output(self):
        def read(key):
            return value({"get_attr": ["link", "outputs", key]})

        def link(stack):
            return resource("Hearth::StackReference", stack=stack)

        self.given(
            outputs={"x": attr("x"), "y": attr("y")}, x=value("x"), y=value("y"), z=value("z")
        )
        self.stack(outputs={"again": attr("x")}, link=link("demo"), x=read("x"), y=read("y"))
        self.hearth("deploy", "middle", "-t", "main.yaml")
        self.stack(link=link("middle"), end=read("again"))
        self.hearth("deploy", "last", "-t", "main.yaml")
        beyond = {"middle/link", "middle/x", "last/link", "last/end"}
        self.assertEqual(self.impact("demo/x"), beyond)
        self.assertEqual(self.impact("demo/y"), {"middle/link", "middle/y"})
        self.assertEqual(self.impact("demo/z"), set())
        self.assertEqual(self.impact("demo"), beyond | {"middle/y"})

    def test_it_warns_of_an_input_that_was_not_deployed_in_full(self):
        self.stack(a=value(1), b=thing("b", depends_on="a"))
        self.tell("fail", "create b")
        self.deploy(status=1)
        self.assertIn("not been deployed in full", self.hearth("impact", "demo/a").stderr)
