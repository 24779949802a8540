"""A test case with its own installed copy of hearth, first on PATH and known to pkg-config."""

import subprocess

from harness import BUILD, HearthCase


class InstalledCase(HearthCase):
    def setUp(self):
        super().setUp()
        self.root = self.folder / "root"
        for name in "MAKEFLAGS", "MFLAGS", "MAKELEVEL":
            self.env.pop(name, None)
        self.make("install")
        self.program = self.installed("bin/hearth")
        self.env.update(
            PATH=f"{self.program.parent}:{self.env['PATH']}",
            PKG_CONFIG_LIBDIR=str(self.installed("hearth-plugin.pc").parent),
            PKG_CONFIG_PATH="",
            PKG_CONFIG_SYSROOT_DIR=str(self.root),
        )

    def make(self, target):
        self.shell(f"make -C '{BUILD}' {target} DESTDIR='{self.root}'")

    def installed(self, pattern):
        (path,) = self.root.rglob(pattern)
        return path

    def shell(self, command, status=0):
        """What the command prints, on either stream."""
        done = self.execute("sh", "-c", command, status=None, stderr=subprocess.STDOUT)
        self.assertIn(done.returncode, (0, 1) if status is None else (status,), done.stdout)
        return done.stdout
