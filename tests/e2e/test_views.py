"""The SQL views of the history, and the queries that docs/history.md works through."""

import re

from effects import EffectsCase, attr, resource, thing
from harness import SOURCE


class Views(EffectsCase):
    def setUp(self):
        super().setUp()
        self.stack("child.yaml", base=thing("base"), user=thing("user", depends_on="base"))
        for name in ["old", "new"]:
            self.stack(
                db=thing(name),
                app=resource("OS::Heat::Value", value=attr("db", "name")),
                web=resource("child.yaml", depends_on="app"),
            )
            self.deploy("--actor", "ci", "--message", name)

    def test_a_step_is_one_row_however_many_events_it_has(self):
        columns = ["path", "action", "status", "physical_id"]
        for number in [1, 2]:
            steps = self.json("history", "demo", number)["steps"]
            self.assertEqual(
                self.sql(f"SELECT {', '.join(columns)} FROM step_log WHERE deployment = ?", number),
                [(f"demo/{step['path']}", *(step[key] for key in columns[1:])) for step in steps],
            )

    def test_the_queries_of_the_manual(self):
        manual = (SOURCE / "docs" / "history.md").read_text()
        (block,) = re.findall(r"(?ms)^```sql\n(.*?)^```", manual)
        replaced, slowest, needs, people = (self.sql(query) for query in block.split(";")[:-1])
        self.assertEqual([row[:3] for row in replaced], [(2, "ci", "new")])
        self.assertEqual(len(slowest), 5)
        self.assertEqual(sorted(needs), [("demo/app",), ("demo/web",)])
        self.assertEqual(people, [("ci", 2)])
