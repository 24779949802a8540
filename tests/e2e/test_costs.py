"""What work costs, in rows, commits and parses. The benchmark has the clocks."""

import resource

from harness import BUILD, PROGRAM, HearthCase

DEPLOY = ("deploy", "demo", "-t", "main.yaml")
REV = "parameters:\n  rev: {type: string, default: a}\n"


def values(count):
    lines = (
        f"  r{i}: {{type: OS::Heat::Value, properties: {{value: {i}}}}}\n" for i in range(count)
    )
    return "resources:\n" + "".join(lines)


class Costs(HearthCase):
    def wide(self, count):
        self.db.unlink(missing_ok=True)
        last = "  last: {type: OS::Heat::Value, properties: {value: {get_param: rev}}}\n"
        self.template(REV + values(count) + last)
        return self.stats(*DEPLOY)

    def tree(self, branches):
        self.db.unlink(missing_ok=True)
        self.template(REV + values(5), "leaf.yaml")
        leaves = "".join(f"  s{i}: {{type: leaf.yaml}}\n" for i in range(branches))
        changed = "  last: {type: leaf.yaml, properties: {rev: {get_param: rev}}}\n"
        self.template(REV + "resources:\n" + leaves + changed)
        return self.stats(*DEPLOY)

    def test_a_tree_without_effects_takes_the_same_few_commits_at_any_size(self):
        for make in self.wide, self.tree:
            self.assertEqual(make(1000)["commits"], make(10)["commits"])
            self.assertLessEqual(self.stats(*DEPLOY, "--parameter", "rev=b")["commits"], 2)
            self.assertLessEqual(self.stats("destroy", "demo")["commits"], 2)

    def test_creating_writes_a_row_and_an_event_for_each_resource(self):
        self.assertEqual(self.wide(1010)["rows_written"] - self.wide(10)["rows_written"], 2000)

    def test_one_change_writes_the_same_at_any_size(self):
        for make in self.wide, self.tree:
            written = []
            for size in 10, 2000:
                make(size)
                written.append(self.stats(*DEPLOY, "--parameter", "rev=b")["rows_written"])
            self.assertEqual(written[0], written[1])

    def test_no_change_writes_no_row_of_a_resource_or_stack(self):
        self.tree(20)
        for table in "resources", "stacks":
            for change in "INSERT", "UPDATE", "DELETE":
                self.sql(
                    f"CREATE TRIGGER no_{change}_{table} BEFORE {change} ON {table}"
                    " BEGIN SELECT RAISE(ABORT, 'written'); END"
                )
        self.deploy()
        self.assertIn("written", self.deploy("--parameter", "rev=b", status=1).stderr)

    def test_a_new_output_reaches_every_nested_stack(self):
        self.tree(3)
        self.template(REV + values(5) + "outputs:\n  fresh: {value: 1}\n", "leaf.yaml")
        self.deploy()
        self.assertEqual(self.json("outputs", "demo/s2"), {"fresh": 1})

    def test_each_template_is_parsed_once(self):
        self.assertEqual(self.tree(100)["templates_parsed"], 2)
        self.assertEqual(self.stats("destroy", "demo")["templates_parsed"], 0)

    def test_a_large_value_is_stored_once(self):
        self.write("large.txt", "x" * 1_000_000)
        user = "{type: OS::Heat::Value, properties: {value: {get_file: large.txt}}}"
        self.template("resources:\n" + "".join(f"  r{i}: {user}\n" for i in range(50)))
        self.deploy()
        self.assertLess(self.db.stat().st_size, 3 * 1_000_000)  # the file, and the value

    def test_steps_that_start_together_share_a_commit(self):
        self.template(
            "resources:\n" + "".join(f"  r{i}: {{type: OS::Heat::Delay}}\n" for i in range(200))
        )
        self.assertLess(self.stats(*DEPLOY, "--parallel", "200")["commits"], 200)

    def test_looking_at_one_resource_reads_the_same_under_any_parent(self):
        self.env["HEARTH_PLUGIN_PATH"] = str(BUILD / "examples" / "plugin")
        self.template("plugins: [acme]\n", "child.yaml")
        commands = {
            ("eval", "demo/child", "{resource_facade: metadata}"): {"team": "web"},
            ("eval", "demo/child", "{parent_tag: team}"): "web",
            ("eval", "demo", "{get_attr: [r5, value]}"): 5,
            ("metadata", "demo/child"): {"team": "web"},
        }
        costs = []
        for size in 10, 50_000:
            self.db.unlink(missing_ok=True)
            self.template(values(size) + "  child: {type: child.yaml, metadata: {team: web}}\n")
            self.deploy()
            self.assertEqual({command: self.json(*command) for command in commands}, commands)
            costs.append([self.stats(*command) for command in [*commands, ("show", "demo/r5")]])
        self.assertEqual(costs[0], costs[1])
        for cost in costs[1]:
            self.assertLessEqual(cost.pop("rows_read"), 5)
            self.assertEqual(set(cost.values()), {0})

    def test_a_long_chain_needs_no_deep_stack(self):
        link = "  r%d: {type: OS::Heat::Value, properties: {value: {get_attr: [r%d, value]}}}\n"
        links = "".join(link % (i, i - 1) for i in range(1, 100_000))
        self.template(values(1) + links + "outputs:\n  end: {value: {get_attr: [r99999, value]}}\n")

        def with_small_stack(*argv):
            return self.execute(
                PROGRAM,
                *argv,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_STACK, (2**19, 2**19)),
            ).stdout

        self.assertIn("100000 created", with_small_stack(*DEPLOY))
        self.assertEqual(with_small_stack("outputs", "demo", "end"), "0\n")
        self.assertIn("100000 deleted", with_small_stack("destroy", "demo"))

    def test_a_new_stack_reads_the_same_beside_any_number_of_others(self):
        self.template(values(1))
        read = [self.stats("deploy", f"s{i}", "-t", "main.yaml")["rows_read"] for i in range(12)]
        self.assertEqual(read[2], read[-1])
