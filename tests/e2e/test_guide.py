"""Follows the tutorial and the guide to plugins to the letter.

In their transcripts, `...` stands for any text.
"""

import re

from harness import SOURCE
from installed import InstalledCase

GUIDE = (SOURCE / "docs" / "plugins.md").read_text(encoding="utf-8")


class Guide(InstalledCase):
    def follow(self, transcript):
        for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", transcript):
            pattern = ".*".join(map(re.escape, shown.strip().split("...")))
            # One that the guide shows failing is known by its message.
            printed = self.shell(command, status=None).strip()
            self.assertRegex(printed, rf"(?s)\A{pattern}\Z", command)

    def follow_page(self, page):
        blocks = re.findall(r"(?ms)(?:Write `(\S+)`:\n\n)?^```(\w*)\n(.*?)^```", page)
        self.assertTrue(blocks)
        for name, language, text in blocks:
            if language == "console":
                self.follow(text)
            else:
                self.assertTrue(name, f"this block is neither a file nor a transcript:\n{text}")
                self.write(name, text)

    def test_the_tutorial_does_what_it_shows(self):
        self.follow_page((SOURCE / "docs" / "tutorial.md").read_text(encoding="utf-8"))
        self.assertFalse((self.folder / "www").exists())

    def test_its_files_and_commands_do_what_it_shows(self):
        self.follow_page(GUIDE)
        self.shell("cc -c -Wall -Wextra -Werror $(pkg-config --cflags hearth-plugin) *.c */*.c")

    def test_it_names_only_what_the_header_has(self):
        header = self.installed("hearth/plugin.h").read_text()
        names = set(re.findall(r"\b(HEARTH_\w+|Hearth\w+)", GUIDE)) - {"HEARTH_PLUGIN_PATH"}
        names |= {f"(*{name})" for name in re.findall(r"`(\w+)\(\)`", GUIDE)}
        self.assertIn("(*fail)", names)
        self.assertEqual([name for name in names if name not in header], [])
