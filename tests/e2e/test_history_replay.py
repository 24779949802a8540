"""`--at N` gives what the same command gave just after deployment N, in seeded random histories.

HISTORY_SEEDS sets how many there are."""

import os
import random

from effects import EffectsCase, attr, file, group, param, resource, thing

SEEDS = int(os.environ.get("HISTORY_SEEDS", "3"))
ROUNDS = 14
NAMES = "abcde"
STACKS = ["demo", "other"]


class Replay(EffectsCase):
    moves = True

    def some_value(self):
        return self.random.choice(["x", "y", param("p"), param("secret"), "long\n" * 600 + "!"])

    def some_resource(self, name, earlier, nests):
        pick = self.random.choice
        given = attr(pick(earlier)) if earlier and pick([0, 1]) else self.some_value()
        extra = pick([{}, {}, {"metadata": {"m": pick("xy")}}])
        kinds = [
            resource("OS::Heat::Value", value=given, **extra),
            thing(name + pick("12"), value=self.some_value(), **extra),
        ]
        if nests:
            kinds += [
                resource("child.yaml", p=self.some_value(), secret=param("secret"), **extra),
                group(pick([0, 1, 2]), resource("OS::Heat::Value", value=pick("xy"))),
            ]
        return pick(kinds)

    def write_template(self, name, nests, **resources):
        earlier = []
        for each in sorted(self.random.sample(NAMES, self.random.randint(1, 4))):
            resources[each] = self.some_resource(each, earlier, nests)
            if resources[each]["type"] == "OS::Heat::Value":
                earlier.append(each)
        parameters = {"p": {"type": "string"}, "secret": {"type": "string", "hidden": True}}
        self.stack(name, parameters, {"value": self.some_value()}, **resources)

    def deploy_anew(self, stack, *argv):
        self.write_template("main.yaml", True, page=file(f"{stack}.txt", "hello"))
        self.write_template("child.yaml", False)
        values = [f"--parameter={key}={self.random.choice('uv')}" for key in ("p", "secret")]
        self.hearth("deploy", stack, "-t", "main.yaml", *values, *argv, status=None)

    def fail_to_deploy(self, stack):
        steps = [f"{verb} {name}1" for verb in ("create", "update", "delete") for name in NAMES]
        self.tell("fail", *steps)
        self.deploy_anew(stack, self.random.choice(["--enable-rollback", "--continue-on-error"]))
        self.release(*steps)

    def act(self, stack, paths):
        pick = self.random.choice
        path = f"{stack}/{pick(paths or ['none'])}"
        self.write(f"{stack}.txt", pick(["hello", "scribble"]))
        command = pick(
            [
                *[self.deploy_anew] * 4,
                self.fail_to_deploy,
                ("refresh", stack),
                ("watch", stack, "--once"),
                ("deploy", stack, "--at", 1),
                ("destroy", stack, "--target", path.split("/", 1)[1]),
                ("metadata", path, "--set", f'{{"set": {pick([1, 2])}}}'),
                ("forget", path),
                ("move", path, f"{pick(STACKS)}/moved{pick([1, 2])}"),
            ]
        )
        if callable(command):
            command(stack)
        elif self.moves or command[0] != "move":
            self.hearth(*command, status=None)

    def look(self, command, *argv):
        done = self.hearth(*command, *argv, "-f", "json", "--show-secrets", status=None)
        return done.returncode, done.stdout

    def note(self, stack):
        """Gives the stack's paths."""
        paths = [row["path"] for row in self.json("resources", stack)]
        number = self.json("history", stack)[-1]["number"]
        commands = [(name, stack) for name in ["show", "outputs", "template"]]
        commands.append(("resources", stack, "--all"))
        for path in self.random.sample(paths, min(2, len(paths))):
            commands += [("show", f"{stack}/{path}"), ("template", f"{stack}/{path}")]
        if (stack, number) not in self.seen:
            self.seen[stack, number] = {command: self.look(command) for command in commands}
        return paths

    def compare(self, stack):
        kept = {entry["number"] for entry in self.json("history", stack)}
        numbers = [number for name, number in self.seen if name == stack and number in kept]
        self.assertIn(max(kept), numbers)
        for number in numbers:
            for command, then in self.seen[stack, number].items():
                self.assertEqual(self.look(command, "--at", number), then, (command, number))

    def play(self, seed):
        self.random, self.seen, paths = random.Random(seed), {}, {}
        for stack in STACKS:
            self.deploy_anew(stack)
            paths[stack] = self.note(stack)
        for _ in range(ROUNDS):
            stack = self.random.choice([*STACKS, "demo"])
            self.act(stack, paths[stack])
            paths = {each: self.note(each) for each in STACKS}
        self.compare("other")
        # Neither the other's end nor pruning may take what is kept along.
        self.hearth("forget", "other")
        self.hearth("destroy", "other", "--purge")
        self.compare("demo")
        self.hearth("db", "prune", "--keep", 3)
        self.compare("demo")

    def test_differences(self):
        """`diff` reads only the rows that have changed, but whole trees after a move."""
        self.random, self.moves = random.Random(SEEDS), False
        self.deploy_anew("demo")
        for _ in range(ROUNDS):
            self.act("demo", list(self.resources()))
        last = len(self.json("history", "demo"))
        pairs = [(number, number + 1) for number in range(1, last)]
        pairs += [self.random.sample(range(1, last + 1), 2) for _ in range(last)]
        sparing = [self.json("diff", "demo", *pair)["steps"] for pair in pairs]
        self.assertTrue(any(sparing))
        self.hearth("move", "demo", "renamed")
        self.assertEqual(self.json("history", "renamed")[-1]["command"], "move")
        self.assertEqual([self.json("diff", "renamed", *pair)["steps"] for pair in pairs], sparing)


for each in range(SEEDS):
    setattr(Replay, f"test_seed_{each}", lambda self, seed=each: self.play(seed))
