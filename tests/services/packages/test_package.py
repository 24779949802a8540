"""The unpacked Debian package, as an ordinary user meets it, with no source tree at hand."""

import json
import os
import pty
import re
import select
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(os.environ["PACKAGE_ROOT"])
SHARE = ROOT / "usr" / "share"


class PackageCase(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.assertNotEqual(os.geteuid(), 0)
        self.folder = Path(tempfile.mkdtemp(prefix="hearth-"))
        self.addCleanup(shutil.rmtree, self.folder)
        shutil.copytree(SHARE / "doc" / "hearth" / "examples", self.folder, dirs_exist_ok=True)
        self.env = {
            "HOME": str(self.folder),
            "LANG": "C.UTF-8",
            "PATH": f"{ROOT}/usr/bin:/usr/bin:/bin",
            "PKG_CONFIG_LIBDIR": f"{ROOT}/usr/lib/pkgconfig",
            "PKG_CONFIG_SYSROOT_DIR": str(ROOT),
            "TERM": "dumb",
        }

    def shell(self, command, status=0):
        done = subprocess.run(
            ["sh", "-c", command],
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
            check=False,
        )
        self.assertEqual(done.returncode, status, f"{command}\n{done.stdout}{done.stderr}")
        return done

    def compile(self, source):
        flags = "-shared -fPIC $(pkg-config --cflags hearth-plugin)"
        self.shell(f"mkdir -p plugins && cc {flags} {source} -o plugins/{Path(source).stem}.so")


class Examples(PackageCase):
    def test_nested(self):
        self.shell("hearth deploy demo -t nested/main.yaml")
        self.assertIn("www.example.org", self.shell("hearth outputs demo url").stdout)

    def test_local(self):
        self.shell("hearth deploy demo -t local/main.yaml")
        page = self.folder / "demo-site" / "current" / "index.html"
        self.assertIn("Hello from hearth", page.read_text())
        self.shell("hearth destroy demo")
        self.assertFalse((self.folder / "demo-site").exists())

    def test_a_plugin_built_against_the_installed_header(self):
        self.compile("plugin/acme.c")
        self.shell("hearth deploy demo -t plugin/main.yaml --plugin-dir plugins")
        self.assertIn("retail@example.com", self.shell("hearth outputs demo contacts").stdout)

    def test_policy(self):
        self.compile("policy/hygiene.c")
        deploy = "hearth deploy demo -t policy/main.yaml --plugin-dir plugins --policy hygiene"
        self.assertIn("[policy]", self.shell(f"{deploy} --parameter mode=0666", status=1).stderr)
        self.shell(deploy)
        self.assertTrue((self.folder / "service.key").exists())


class Parts(PackageCase):
    def test_every_bundled_plugin_loads_from_the_package(self):
        done = self.shell("hearth plugins -f json")
        files = {plugin["file"] for plugin in json.loads(done.stdout) if plugin["file"]}
        self.assertEqual(files, set(map(str, ROOT.rglob("*.so"))))
        self.assertIn(f"{ROOT}/usr/lib/hearth/plugins/local.so", files)
        self.assertEqual(done.stderr, "")

    def test_the_second_program_is_found(self):
        url = f"postgresql:///x?host={self.folder}&connect_timeout=1"
        self.assertIn(".s.PGSQL", self.shell(f"hearth list --db '{url}'", status=1).stderr)


class Manual(PackageCase):
    def test_it_says_all_that_help_says(self):
        page = SHARE / "man" / "man1" / "hearth.1.gz"
        shown = self.shell(f"zcat {page} | groff -man -Tascii -ww -P-cbou")
        self.assertEqual(shown.stderr, "")
        text = " ".join(shown.stdout.split())
        overview = self.shell("hearth --help").stdout.partition("Commands:\n")[2]
        commands = re.findall(r"(?m)^  ([a-z][a-z -]*?) +[A-Z]", overview.partition("\n\n")[0])
        self.assertLessEqual({"deploy", "db check"}, set(commands))
        for command in commands:
            lines = self.shell(f"hearth {command} --help").stdout.splitlines()
            usage = lines[0].removeprefix("Usage: hearth ").removesuffix(" [OPTIONS]")
            options = lines[lines.index("Options:") + 1 :]
            for part in f"{usage} {lines[2]}", *options:
                self.assertTrue(" ".join(part.split()) in text, part)


class Completion(PackageCase):
    # What is typed before the tab, and what it adds.
    CASES = (
        ("dep", "loy"),
        ("help dep", "loy"),
        ("db ch", "eck"),
        ("--vers", "ion"),
        ("deploy x --enable-r", "ollback"),
        ("list --enable-r", ""),
        ("deploy x -t nested/ma", "in.yaml"),
        ("deploy x --template=nested/ma", "in.yaml"),
        ("deploy x --plugin-dir nes", "ted/"),
        ("graph x -f m", "ermaid"),
        ("list -f m", ""),
        ("preview x -f m", "arkdown"),
        ("preview x --progress m", ""),
        ("preview x --progress j", "son"),
        ("db rekey nested/ma", "in.yaml"),
        ("list --format=j", "son"),
        ("outputs al", "pha"),
        ("outputs N", ""),
        ("outputs alpha al", ""),
        ("deploy --target al", ""),
        ("deploy --parameter a=b:c -y al", "pha"),
        ("--db other.db destroy ", "beta"),
        ("show --db=~/other.db ", "beta"),
        ("show --db absent.db al", ""),
    )

    def ask(self, terminal, keys):
        """The first words in double angle brackets that the keys bring about."""
        os.write(terminal, keys.encode())
        seen = ""
        while not (found := re.search(r"<<([^%]*?)>>", seen)):
            self.assertTrue(select.select([terminal], [], [], 60)[0], seen)
            seen += os.read(terminal, 65536).decode()
        self.assertNotRegex(seen, r"_hearth|bash:|zsh:")
        return found[1]

    def check(self, argv, setup):
        self.shell("hearth deploy alpha -t nested/main.yaml")
        self.shell("hearth deploy beta -t nested/main.yaml --db other.db")
        (self.folder / "setup").write_text(f'{setup}\nshow() {{ printf "<<%s>>" "$*"; }}\n')
        child, terminal = pty.fork()
        if not child:
            os.chdir(self.folder)
            os.execvpe(argv[0], argv, self.env)
        self.addCleanup(os.waitpid, child, 0)
        self.addCleanup(os.close, terminal)
        self.ask(terminal, "source ./setup; show\n")
        for typed, added in self.CASES:
            with self.subTest(typed):
                line = self.ask(terminal, f"hearth {typed}\t\x01show \n")
                self.assertEqual(line.rstrip("/"), f"hearth {typed}{added}".rstrip("/"))
        self.assertFalse((self.folder / "absent.db").exists())

    def test_bash(self):
        self.env["XDG_DATA_DIRS"] = str(SHARE)
        self.check(["bash", "--norc"], "source /usr/share/bash-completion/bash_completion")

    def test_zsh(self):
        functions = SHARE / "zsh" / "vendor-completions"
        setup = f"bindkey -e; fpath=({functions} $fpath); autoload compinit; compinit -u -D"
        self.check(["zsh", "-f"], setup)
