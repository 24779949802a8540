"""A path that changes its kind in a deployment that then fails, so that two instances hold it."""

import itertools
import os

from harness import HearthCase

KINDS = {"File": "", "Directory": "", "Symlink": "target: nowhere"}


class TwoHolders(HearthCase):
    def deploy_kind(self, kind, fails=False):
        self.template(f"""
            resources:
              it: {{type: Local::{kind}, properties: {{path: it, {KINDS[kind]}}}}}
              after: {{type: OS::Heat::TestResource, depends_on: it, properties: {{fail: {fails}}}}}
            """)
        self.deploy(status=int(fails))
        return (self.folder / "it").lstat().st_mode

    def test_destroy_removes_it_and_the_old_template_restores_it(self):
        for (old, new), reverts in itertools.product(itertools.permutations(KINDS, 2), (0, 1)):
            mode = self.deploy_kind(old)
            self.deploy_kind(new, fails=True)
            if reverts:
                self.assertEqual(self.deploy_kind(old), mode)
            self.hearth("destroy", "demo")
            self.assertFalse(os.path.lexists(self.folder / "it"), f"{old} to {new}")
