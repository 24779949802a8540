"""What an update of a Local::File keeps: owner, group, mode, ACL and other extended attributes."""

import os
import pwd
import shutil
import stat
import struct
import subprocess
import unittest

from harness import BUILD, PROGRAM, HearthCase

ACCESS, DEFAULT = "system.posix_acl_access", "system.posix_acl_default"
OWNER, OTHER_USER, SHARED_GROUP = 61001, pwd.getpwnam("nobody").pw_uid, 61003
NO_ID = 0xFFFFFFFF
# user::rw- user:OTHER_USER:rw- group::--- mask::rw- other::---
ENTRIES = (1, 6, NO_ID), (2, 6, OTHER_USER), (4, 0, NO_ID), (16, 6, NO_ID), (32, 0, NO_ID)
ACL = struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in ENTRIES)


class FileCase(HearthCase):
    def setUp(self):
        super().setUp()
        self.it = self.folder / "it"
        self.template("""
            parameters: {content: {type: string, default: old}}
            resources:
              it: {type: Local::File, properties: {path: it, content: {get_param: content}}}
            """)

    def permissions(self):
        found = self.it.lstat()
        attributes = {name: os.getxattr(self.it, name) for name in os.listxattr(self.it)}
        return found.st_uid, found.st_gid, stat.S_IMODE(found.st_mode), attributes

    def assert_an_update_keeps_all(self, *argv):
        before = self.permissions()
        self.deploy("--parameter", "content=new", *argv)
        self.assertEqual((self.it.read_text(), self.permissions()), ("new", before))


class Attributes(FileCase):
    def test_the_acl_and_other_attributes_stay(self):
        self.deploy()
        os.setxattr(self.it, ACCESS, ACL)
        os.setxattr(self.it, "user.note", b"\0kept")
        os.setxattr(self.it, "user.empty", b"")
        self.assert_an_update_keeps_all()

    def test_they_stay_through_a_replacement_at_the_same_path(self):
        self.deploy()
        os.setxattr(self.it, ACCESS, ACL)
        self.assert_an_update_keeps_all("--replace", "it")

    def test_the_default_acl_of_the_folder_is_not_added(self):
        self.deploy()
        os.setxattr(self.folder, DEFAULT, ACL)
        self.assert_an_update_keeps_all()


@unittest.skipIf(os.geteuid(), "only root can make files of other users")
class Ownership(FileCase):
    def update_as_other_user(self, mode, groups):
        """Of a file that is OWNER's and SHARED_GROUP's. That user may be unable to enter the build
        folder, and so gets a copy of the program."""
        self.folder.chmod(0o777)
        shutil.copy(PROGRAM, self.folder)
        shutil.copy(BUILD / "plugins" / "local.so", self.folder)
        argv = ["./hearth", "deploy", "demo", "-t", "main.yaml", "--plugin-dir", "."]
        who = {"user": OTHER_USER, "group": OTHER_USER, "extra_groups": groups}
        where = {"cwd": self.folder, "env": self.env, "capture_output": True, "text": True}
        subprocess.run(argv, **who, **where, check=True)
        os.chown(self.it, OWNER, SHARED_GROUP)
        self.it.chmod(mode)
        return subprocess.run([*argv, "--parameter", "content=new"], **who, **where, check=False)

    def test_root_keeps_owner_group_and_set_id_bits(self):
        self.deploy()
        os.chown(self.it, OWNER, SHARED_GROUP)
        self.it.chmod(0o6750)
        self.assert_an_update_keeps_all()

    def test_a_member_keeps_the_group_and_is_told_of_the_owner(self):
        done = self.update_as_other_user(0o4660, [SHARED_GROUP])
        self.assertIn("only root could keep the owner", done.stderr)
        self.assertEqual(self.it.read_text(), "new")
        self.assertEqual(self.permissions()[:3], (OTHER_USER, SHARED_GROUP, 0o660))

    def test_the_rights_of_a_group_never_pass_to_another(self):
        done = self.update_as_other_user(0o664, [])
        self.assertIn("without losing its group", done.stderr)
        self.assertEqual((done.returncode, self.it.read_text()), (1, "old"))
        self.assertEqual(self.permissions()[:3], (OWNER, SHARED_GROUP, 0o664))

    def test_a_group_without_rights_of_its_own_may_change(self):
        done = self.update_as_other_user(0o644, [])
        self.assertIn("not in the group", done.stderr)
        self.assertEqual((done.returncode, self.it.read_text()), (0, "new"))
