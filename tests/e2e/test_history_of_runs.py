"""What a request says of the history reaches the run. The workers' tests repeat this."""

from effects import EffectsCase, param, resource, thing


class Runs(EffectsCase):
    def test_the_author_the_commit_the_past_and_a_purge(self):
        self.stack("child.yaml", parameters=["p"], a=thing("a", value=param("p")))
        self.stack(parameters=["p"], nest=resource("child.yaml", p=param("p")))
        for command in ["init --quiet", "add main.yaml child.yaml", "commit --quiet -m first"]:
            self.git(*command.split())
        commit = self.git("rev-parse", "HEAD")
        for given in ["1", "2"]:
            self.deploy("--parameter", f"p={given}", "--actor", "ci", "--message", given)
        self.hearth("deploy", "demo", "--at", 1, "--actor", "me", "--message", "back")
        self.assertEqual(self.world(), ["a=1"])
        self.assertEqual(
            [(each["actor"], each["message"], each["commit"]) for each in self.json("history")],
            [("ci", "1", commit), ("ci", "2", commit), ("me", "back", commit)],
        )
        shown = [self.json("show", "demo/nest/a", "--at", number) for number in [1, 2, 3]]
        self.assertEqual([each["properties"]["value"] for each in shown], ["1", "2", "1"])
        self.hearth("destroy", "demo", "--purge")
        self.assertEqual(self.json("history"), [])
