"""The real clients, pointed at the test's own server and at nothing else."""

import json
import os

from heatclient import client
from keystoneauth1 import noauth, session
from serving import ServingCase

# Whoever runs the tests may have a cloud of their own, and a proxy.
for name in [name for name in os.environ if name.startswith("OS_")]:
    del os.environ[name]
os.environ["no_proxy"] = "127.0.0.1"


class ClientsCase(ServingCase):
    def spare_leak_checks(self):
        """For thousands of requests: in a sanitizer build, each process would end with one."""
        self.env["ASAN_OPTIONS"] += ":detect_leaks=0"

    def heat(self):
        """python-heatclient, as a library."""
        connection = session.Session(auth=noauth.NoAuth(endpoint=self.base), timeout=120)
        return client.Client("1", session=connection, endpoint_override=self.base)

    def openstack(self, *argv, status=0):
        env = {"OS_AUTH_TYPE": "none", "OS_ENDPOINT": self.base, **self.env}
        done = self.execute("/usr/bin/openstack", *argv, status=status, env=env)
        return done.stdout + done.stderr if status else done.stdout

    def shown(self, command):
        return json.loads(self.openstack(*command.split(), "-f", "json"))
