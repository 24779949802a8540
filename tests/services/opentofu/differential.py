"""Plays seeded sequences of edits in hearth and in OpenTofu, and compares what they destroy.

hearth never replaces or deletes an object that OpenTofu keeps, and after a run that succeeds every
wanted object exists. hearth may keep more than OpenTofu.

OPENTOFU_SEQUENCES   how many are played
OPENTOFU_FIRST_SEED  where they start
OPENTOFU_KEEP        a new folder in which to leave both engines' files, as of the last step
"""

import os
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from edits import Editor
from engines import Hearth, Tofu, prepare_tofu
from graph import UNIQUE, Graph, Unpredictable, key_of

SEQUENCES = int(os.environ.get("OPENTOFU_SEQUENCES", "30"))
FIRST_SEED = int(os.environ.get("OPENTOFU_FIRST_SEED", "0"))
STEPS = 3  # after the first deployment


class Fault(Exception):
    def __init__(self, summary, instances=(), log=""):
        self.summary, self.instances, self.log = summary, sorted(instances), log


def forbid(instances, summary, log=""):
    if instances:
        raise Fault(summary, instances, log)


def instances_of(objects):
    return {instance for instance, _ in objects}


def wrong_files(engine, graph):
    """Those whose name or content is not what the graph says."""
    wrong = set()
    for key, path in engine.files():
        if key in graph.nodes and not graph.nodes[key].ignore:
            try:
                wanted = graph.evaluate(graph.nodes[key].properties, engine.ids, engine.unique)
            except Unpredictable:
                continue
            if wanted != {"filename": path.name, "content": path.read_text()}:
                wrong.add(key)
    return wrong


class Sequence:
    def __init__(self, hearth, tofu):
        self.hearth, self.tofu = hearth, tofu
        self.deployed = Graph()
        self.ours, self.theirs = set(), set()  # the objects that each engine has
        self.last = None  # the graph before the latest step, and that step
        self.tally = Counter()

    def play(self, editor):
        going_on = self.compare(editor.first_step())
        for _ in range(STEPS):
            going_on = going_on and self.compare(editor.next_step(self.deployed))

    def compare(self, step):
        """Deploys in both engines. Returns whether their states can still be compared."""
        self.last = self.deployed, step
        self.tally["steps"] += 1
        graph = step.graph
        outcome = self.hearth.deploy(step, self.deployed)
        ours = self.hearth.objects(graph)
        lost = instances_of(self.ours - ours)

        reference = self.tofu.deploy(step, self.deployed)
        protected = reference.status == "refused"
        if protected:
            self.check_protection(step, outcome, lost)
            if outcome.status == "refused" and ours == self.ours:
                self.tally["steps that both refused"] += 1
                return True
            # hearth went on, so it may destroy what OpenTofu would, but for the protected objects.
            reference = self.tofu.deploy(step, self.deployed, prevent_destroy=False)
        if reference.status == "failed" and "Error: Cycle" in reference.log:
            # OpenTofu cannot order some mixes of create-first and delete-first replacements.
            if outcome.status == "done":
                self.check_result(step, outcome, ours, lost)
            self.tally["sequences ended by a cycle in OpenTofu"] += 1
            return False
        if reference.status != "done":
            raise Fault("a mistake of the test: OpenTofu failed", log=reference.log)
        forbid(wrong_files(self.tofu, graph), "a mistake of the test: OpenTofu's files are wrong")
        theirs = self.tofu.objects(graph)
        kept = instances_of(self.theirs & theirs)
        self.tally["objects that OpenTofu kept"] += len(kept)
        self.tally["objects that hearth destroyed"] += len(lost)

        # What ignores changes takes new values only when it is replaced. If just OpenTofu replaced
        # it, the two states differ from here on, and so may the fate of all that reads it.
        ignoring = {key for key, node in graph.nodes.items() if set(node.ignore) - {"roles"}}
        diverged = ignoring & instances_of(self.ours & ours) - kept
        kept -= {each for each in kept if key_of(each) in graph.with_dependents(diverged)}
        forbid(lost & kept, "hearth destroyed what OpenTofu kept", outcome.log)

        if outcome.status == "failed":
            raise Fault("hearth failed where OpenTofu did not", log=outcome.log)
        if outcome.status == "refused":
            if not protected:
                self.check_lone_refusal(step, outcome, lost, kept)
            self.tally["sequences ended by a refusal"] += 1
            return False
        self.check_result(step, outcome, ours, lost)
        self.deployed, self.ours, self.theirs = graph, ours, theirs
        self.tally["sequences ended by ignore_changes"] += bool(diverged)
        return not diverged

    def check_protection(self, step, outcome, lost):
        """OpenTofu has refused the step, and changed nothing."""
        graph, renamed = step.graph, step.renamed_without_move
        protected = {key for key, node in graph.nodes.items() if node.protect}
        destroyed = {each for each in lost if key_of(each) in protected}
        forbid(destroyed, "hearth destroyed a protected object", outcome.log)
        if outcome.status != "refused":
            return
        # A step that waits for a new object, with nothing deleted first, is uncertain. hearth
        # refuses it only on reaching it, and other steps may be done by then.
        new = {key for key, n in graph.nodes.items() if {*n.instances()} - {*self.tofu.ids}}
        if graph.with_dependencies(protected) & {*new, *graph.created_first(), renamed}:
            self.tally["late refusals that destroyed something"] += bool(lost)
        else:
            forbid(lost, "hearth destroyed something in a run that both refused", outcome.log)

    def check_lone_refusal(self, step, outcome, lost, kept):
        """hearth may refuse, beforehand, where an old and a new instance may be the same file."""
        nodes = step.graph.nodes
        overlapping = step.graph.created_first() - kept | {step.renamed_without_move}
        if not any(key in overlapping and nodes[key].kind == "file" for key in nodes):
            raise Fault("hearth refused what OpenTofu did", log=outcome.log)
        forbid(lost, "hearth destroyed something in a run that it refused", outcome.log)

    def check_result(self, step, outcome, ours, lost):
        """Without the last three, an engine could pass by doing nothing."""
        graph, log = step.graph, outcome.log
        wanted = Counter(each for node in graph.nodes.values() for each in node.instances())
        present = Counter(instance for instance, _ in ours)
        forbid(wanted - present, "a wanted object is missing after a successful run", log)
        forbid(present - wanted, "hearth left an object behind", log)
        forbid(wrong_files(self.hearth, graph), "a file has the wrong name or content", log)
        # A membership has no mark of its own, and a file may be kept as its own successor.
        forced = {
            each
            for each in step.replace
            if (node := graph.nodes[key_of(each)]).kind != "member"
            and not (node.kind == "file" and node.key in graph.created_first())
        }
        forbid(forced - lost, "hearth did not make a forced replacement", log)

    def story(self, fault):
        """The first victim with what it reads, as they were before the step; then the edits."""
        before, step = self.last
        victims = {*map(key_of, fault.instances)}
        first = sorted(victims, key=lambda key: (len(step.graph.with_dependencies([key])), key))[:1]
        graph = before if before.nodes else step.graph
        shown = before.with_dependencies(first) | step.graph.with_dependencies(first)
        if "refused" in fault.summary:
            shown |= graph.with_dependencies(key for key, n in graph.nodes.items() if n.protect)
        nodes = [node for key, node in graph.nodes.items() if key in shown or not first]
        log = fault.log.splitlines()
        telling = [line for line in log if any(word in line for word in ("error", *first))]
        sections = {
            "given": nodes,
            f"deployment {self.tally['steps']}": step.story,
            "with create_before_destroy, own or inherited": sorted(
                shown & step.graph.created_first()
            ),
            "log": telling[:6] if first else log[-12:],
        }
        lines = [f"{fault.summary}: {', '.join(fault.instances)}".removesuffix(": ")]
        for title, items in sections.items():
            lines += [f"  {title}:", *(f"    {item}" for item in items)] if items else []
        return "\n".join(lines).replace(f"{UNIQUE}_", "")


def play(shared, parent, seed):
    """Returns a tally, and the summary and story of the fault if there is one."""
    with (
        Hearth(parent / str(seed) / "hearth", f"h{seed}", shared) as hearth,
        Tofu(parent / str(seed) / "opentofu", f"t{seed}", shared) as tofu,
    ):
        sequence = Sequence(hearth, tofu)
        try:
            sequence.play(Editor(seed))
        except Fault as fault:
            return sequence.tally, fault.summary, sequence.story(fault)
        except Exception as error:
            error.add_note(f"in the sequence of seed {seed}")
            raise
        return sequence.tally, None, None


def main():
    seeds = range(FIRST_SEED, FIRST_SEED + SEQUENCES)
    total, failures = Counter(), {}
    cores = len(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory(prefix="hearth-") as name, ProcessPoolExecutor(cores) as pool:
        shared = Path(name)
        prepare_tofu(shared)
        parent = Path(os.environ.get("OPENTOFU_KEEP", shared)).resolve()
        results = pool.map(partial(play, shared, parent), seeds)
        for seed, (tally, summary, story) in zip(seeds, results, strict=True):
            total += tally
            if summary:
                failures.setdefault(summary, []).append(seed)
                print(f"seed {seed}: {story}\n", flush=True)
    print(f"{SEQUENCES} sequences: " + ", ".join(f"{n} {what}" for what, n in total.items()))
    for summary, failed in failures.items():
        print(f"FAILED in {len(failed)}, {summary}: seeds {' '.join(map(str, failed))}")
    if failures:
        print("To play one again: OPENTOFU_SEQUENCES=1 OPENTOFU_FIRST_SEED=SEED")
    return 1 if failures or not total["steps"] else 0


if __name__ == "__main__":
    sys.exit(main())
