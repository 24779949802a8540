"""The manual's links, its generated command reference and the README's preview."""

import re
import shutil

from harness import PROGRAM, SOURCE, HearthCase

README = SOURCE / "README.md"
PAGES = sorted((SOURCE / "docs").glob("*.md"))


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def links(page):
    """The relative ones, each as a file and an anchor that may be empty."""
    for target in re.findall(r"\]\((?![a-z]+:)([^)\s]+)\)", prose(page)):
        name, _, anchor = target.partition("#")
        yield (page.parent / name).resolve() if name else page, anchor


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Manual(HearthCase):
    def test_every_link_resolves(self):
        broken = [
            f"{page.name}: {file}#{anchor}"
            for page in [README, *PAGES]
            for file, anchor in links(page)
            if not file.exists() or (anchor and anchor not in anchors(file))
        ]
        self.assertEqual(broken, [])

    def test_the_readme_links_to_every_page(self):
        linked = {file for file, _ in links(README)}
        self.assertEqual([page.name for page in PAGES if page not in linked], [])

    def test_the_command_reference_is_up_to_date(self):
        self.assertEqual(
            self.execute(SOURCE / "scripts" / "command-reference", PROGRAM).stdout,
            (SOURCE / "docs" / "cli.md").read_text(encoding="utf-8"),
            "run: scripts/command-reference ./hearth >docs/cli.md",
        )

    def test_the_readme_shows_a_real_preview(self):
        ((arguments, shown),) = re.findall(
            r"(?ms)^```console\n\$ \./hearth (.*?)\n(.*?)^```", README.read_text(encoding="utf-8")
        )
        shutil.copytree(SOURCE / "examples" / "local", self.folder / "local")
        self.hearth("deploy", "demo", "-t", "local/main.yaml")
        pattern = ".*".join(map(re.escape, shown.split("...")))
        self.assertRegex(self.hearth(*arguments.split()).stdout, rf"(?s)\A{pattern}\Z")
