"""Writes and opens the archives in released/, which hold what a release left on disk.

A freeze_*.py script runs once, with the release's own build. Its archive is never made again.
"""

import io
import json
import tarfile
from contextlib import contextmanager

from freeze_database import RELEASED
from harness import HearthCase
from test_released import as_far_as

# hearth takes $PWD as the name of the current folder. The paths that it then stores, even in
# encrypted data, stay valid wherever the archive is unpacked.
ANY_FOLDER = "/proc/self/cwd"
PRINTED = "printed.json"


class FreezeCase(HearthCase):
    def setUp(self):
        super().setUp()
        self.env["PWD"] = ANY_FOLDER

    def anonymize(self):
        """Removes the names of this user and host."""
        self.sql("UPDATE deployments SET holder = 'process 1 of user on host'")
        self.sql("UPDATE builds SET added_by = 'user on host', promoted_by = 'user on host'")
        self.sql("UPDATE build_sets SET promoted_by = 'user on host'")
        self.sql("VACUUM")

    def record_printed(self, name=PRINTED):
        """Saves what the commands that only read print about every stack."""
        lines = ["list", "build list"]
        for stack in [row["name"] for row in self.json("list")]:
            lines += [f"{what} {stack}" for what in ["show", "outputs", "events", "history"]]
            lines += [f"resources {stack} --all"]
            lines += [f"show {stack}/{row['path']}" for row in self.json("resources", stack)]
        printed = {line: self.json(*line.split(), "--show-secrets") for line in lines}
        self.write(name, json.dumps(printed))

    def database_format(self):
        ((version,),) = self.sql("PRAGMA user_version")
        return version

    @contextmanager
    def create_archive(self, topic):
        """Fails if the archive exists. A script that fails leaves no partial archive."""
        path = RELEASED / f"{topic}-format-{self.database_format()}.tar.xz"
        self.assertFalse(path.exists(), f"{path.name} is frozen already")
        content = io.BytesIO()
        with tarfile.open(fileobj=content, mode="w:xz") as archive:
            yield archive
        path.write_bytes(content.getvalue())

    def pack(self, topic, *names):
        with self.create_archive(topic) as archive:
            for name in names:
                archive.add(self.folder / name, name)


class ArchiveCase(HearthCase):
    def extract(self, archive, folder=""):
        """Unpacks the archive, or one of its folders, into the scratch folder."""
        with tarfile.open(RELEASED / archive) as files:
            members = [each for each in files if each.name.startswith(folder)]
            self.assertTrue(members, f"{archive} has no {folder}")
            for member in members:
                member.name = member.name.removeprefix(folder)
            files.extractall(self.folder, members)

    def assert_prints_what_the_release_did(self, name=PRINTED):
        for line, then in json.loads((self.folder / name).read_text()).items():
            now = self.json(*line.split(), "--show-secrets")
            self.assertEqual(as_far_as(then, now), then, line)
