"""Runs in a scratch folder, whose `origin` holds the project's files."""

import os
import re
import subprocess
import textwrap
import unittest
from pathlib import Path

HOME = Path.cwd()
CLONE = HOME / "hearth"
OPTIONAL = "libcurl|libmicrohttpd|libnghttp2|libpq|msgpack"


def shell(command, folder=CLONE, status=0):
    done = subprocess.run(
        ["sh", "-ec", command],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=900,
        check=False,
    )
    assert done.returncode == status, f"{command}\n{done.stdout}"
    return done.stdout


def readme_blocks():
    """The indented blocks of its first section."""
    text = (CLONE / "README.md").read_text(encoding="utf-8").split("\n## ")[0]
    text = re.sub(r"(?ms)^```.*?^```", "", text)  # tests/e2e/test_manual.py checks the preview
    return [textwrap.dedent(block) for block in re.findall(r"(?m)(?:^    .*\n)+", text)]


class Readme(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        shell(
            "git init -q && git add -A && git -c user.name=- -c user.email=- commit -qm Start",
            HOME / "origin",
        )
        shell(f"git clone -q file://{HOME}/origin hearth", HOME)
        blind = HOME / "pkg-config"
        blind.write_text(
            f'#!/bin/sh\n! echo "$*" | grep -Eq "{OPTIONAL}" && exec /usr/bin/pkg-config "$@"\n'
        )
        blind.chmod(0o755)
        os.environ.update(PKG_CONFIG=str(blind), CFLAGS="-O0")
        start, cls.tour = readme_blocks()
        quickstart, _test = start.splitlines()  # CI runs scripts/test as a step of its own
        cls.printed = shell(quickstart)

    def test_its_commands_deploy_change_and_destroy_a_site(self):
        self.assertIn("demo: CREATE_COMPLETE", self.printed)
        self.assertIn("Hello", (CLONE / "demo-site/current/index.html").read_text())
        printed = shell(self.tour)
        self.assertIn("demo: UPDATE_COMPLETE", printed)
        self.assertIn("demo: DELETE_COMPLETE", printed)
        self.assertFalse((CLONE / "demo-site").exists())
        self.assertEqual(shell("git status --short"), "")

    def test_the_core_uses_no_optional_library(self):
        headers = shell("find . -name '*.Po' -exec cat {} +")
        self.assertIn("/sqlite3.h", headers)
        self.assertNotRegex(headers, "curl/|microhttpd|nghttp2|libpq|msgpack")

    def test_a_part_that_was_left_out_says_so(self):
        for name, kind in [("server", "OS::Nova::Server"), ("random", "TF::random_id")]:
            (HOME / f"{name}.yaml").write_text(
                f"heat_template_version: wallaby\nresources: {{a: {{type: {kind}}}}}\n"
            )
        for line, part in [
            ("serve", "api"),
            ("list --db postgresql://127.0.0.1/hearth", "postgresql"),
            ("deploy a -t server.yaml --temporal 127.0.0.1:7233", "temporal"),
            ("validate -t server.yaml", "openstack"),
            ("validate -t random.yaml", "terraform"),
        ]:
            self.assertIn(f"--with-{part}", shell(f"hearth/hearth {line}", HOME, status=1))

    def test_installed_it_works_without_the_clone(self):
        shell(f"make install DESTDIR={HOME}/root && cp -r examples {HOME}")
        CLONE.rename(HOME / "away")
        self.addCleanup((HOME / "away").rename, CLONE)
        printed = shell(
            """
            PATH=$PWD/root/usr/local/bin:$PATH
            cc -shared -fPIC -Iroot/usr/local/include examples/plugin/acme.c -o acme.so
            hearth deploy site -t examples/local/main.yaml
            hearth deploy shop -t examples/plugin/main.yaml --plugin-dir .
            hearth outputs shop contacts
            """,
            HOME,
        )
        self.assertIn("site: CREATE_COMPLETE", printed)
        self.assertIn("retail@example.com", printed)


if __name__ == "__main__":
    unittest.main()
