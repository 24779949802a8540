"""The schema accepts the templates of the conformance cases and of the examples."""

import os
import re
from fnmatch import fnmatchcase
from pathlib import Path

import casefile
from harness import BUILD, SOURCE
from validation import SchemaCase, readings

VERSION_KEYS = {"heat_template_version", "HeatTemplateFormatVersion", "AWSTemplateFormatVersion"}
FILE_NAME = re.compile(r"[\w.-]+\.(?:yaml|template|json)\b")


def documents_used(argv, files):
    """The readings of the files that a command line names, and of those that they name in turn.
    `get_file` makes text of a file, so it does not count."""
    used, names = {}, {Path(word).name for word in argv}
    while news := [path for path in files if path.name in names and path not in used]:
        for path in news:
            text = path.read_text(encoding="utf-8-sig")
            used[path] = readings(text)
            names.update(FILE_NAME.findall(re.sub(r"get_file\W+[\w./-]+", "", text)))
    return [(path, each) for path, both in used.items() for each in both if isinstance(each, dict)]


def mapped_names(registry):
    for name, target in (registry or {}).items():
        yield from mapped_names(target) if isinstance(target, dict) else [name]


def rename_mapped_types(template, mapped):
    """A schema cannot know that an environment gives a known type's name to something else."""
    for resource in (template.get("resources") or {}).values():
        if any(fnmatchcase(resource["type"], pattern) for pattern in mapped):
            resource["type"] = "Mapped::Type"


class Corpus(SchemaCase):
    def is_sound(self, path):
        """A step succeeds even if a template that it maps, and does not use, is malformed."""
        problems = self.hearth("validate", "-t", path.name, cwd=path.parent, status=None).stderr
        return not re.search(rf"(?m)^{re.escape(path.name)}:[\d:]+ error\[template\]", problems)

    def check_cases(self, folder):
        """Gives the number of different documents that were checked."""
        self.load_schema()
        seen, refused = set(), {}
        for case in (case for file in folder.glob("*.cases") for case in casefile.read(file)):
            steps = [step for step in case.steps if step.expected["ok"]]
            work = self.folder / case.label
            if steps:
                case.unpack(work)
            files = [path for path in work.rglob("*") if path.is_file()]
            for step in steps:
                used = documents_used(step.argv, files)
                mapped = [
                    n for _, each in used for n in mapped_names(each.get("resource_registry"))
                ]
                for path, document in used:
                    if not VERSION_KEYS & document.keys():
                        continue
                    rename_mapped_types(document, mapped)
                    if repr(document) not in seen and (flagged := self.flagged(document)):
                        refused[path] = flagged
                    seen.add(repr(document))
        self.assertEqual({path: refused[path] for path in refused if self.is_sound(path)}, {})
        return len(seen)

    def test_the_templates_of_every_step_that_succeeds_pass(self):
        self.assertGreater(self.check_cases(SOURCE / "tests" / "conformance" / "cases"), 400)
        if more := os.environ.get("MORE_CASES"):
            self.assertGreater(self.check_cases(Path(more)), 0)

    def test_the_examples_pass(self):
        self.assertEqual(self.load_schema("--plugin-dir", BUILD / "examples" / "plugin"), "")
        templates = [
            (path, document)
            for path in (SOURCE / "examples").rglob("*.yaml")
            for document in readings(path.read_text(encoding="utf-8"))
            if VERSION_KEYS & document.keys()
        ]
        self.assertGreater(len(templates), 10)
        for path, document in templates:
            self.assertEqual(self.flagged(document), {}, path)
