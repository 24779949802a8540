"""Makes stacks in Heat, and takes them over."""

import json
import subprocess
import time
from contextlib import suppress

from cloud_case import CLOUD, HEAT, CloudCase, Gate


class EachWrite(Gate):
    """Keeps back Heat's answer to each change, the first time that it is asked for."""

    def __init__(self):
        super().__init__(HEAT, None)
        self.seen = set()

    def holds(self, method, path, status):
        is_new = (method, path) not in self.seen and not path.endswith("/preview")
        self.seen.add((method, path))
        return is_new


class TakeoverCase(CloudCase):
    def in_heat(self, method, body, meanwhile=lambda: None):
        """Creates or updates the stack "demo", and waits for that."""
        if method == "POST":
            made = self.api.send(HEAT, method, "stacks", {"stack_name": "demo", **body})
            self.path = f"stacks/demo/{made['stack']['id']}"
        else:
            self.api.send(HEAT, method, self.path, body)
        self.await_heat(meanwhile)

    def await_heat(self, meanwhile=lambda: None):
        while True:
            stack = self.api.get(HEAT, f"{self.path}?resolve_outputs=false")
            if not stack["stack_status"].endswith("IN_PROGRESS"):
                break
            meanwhile()
            time.sleep(0.5)
        self.assertRegex(stack["stack_status"], "COMPLETE$", stack["stack_status_reason"])

    def heats_outputs(self):
        listed = self.api.get(HEAT, self.path)["outputs"]
        return {each["output_key"]: each["output_value"] for each in listed}

    def heats_stacks(self):
        """An administrator is shown those of every project."""
        listed = self.api.get(HEAT, "stacks?show_nested=true")
        return [
            each["stack_name"]
            for each in listed
            if each["stack_status"] != "DELETE_COMPLETE"
            and each.get("project", self.api.project) == self.api.project
        ]

    def purge_heats_events(self):
        """As Heat does to the oldest, once a stack has a thousand."""
        statement = f"DELETE FROM event WHERE stack_id = '{self.path.split('/')[-1]}'"
        client = [
            "mariadb",
            "--no-defaults",
            f"--socket={CLOUD}/mariadb.sock",
            "--user=root",
            "heat",
        ]
        subprocess.run([*client, "--execute", statement], check=True)

    def take_over(self, *argv, status=0):
        return self.hearth("import", "demo", "--from-heat", *argv, status=status)

    def release_with_kills(self):
        """Gives how often hearth was killed, and what the run that came through has reported."""
        with EachWrite() as gate:
            self.go_through([gate])
            while True:
                kills = len(gate.held)
                run = self.start("import", "demo", "--from-heat", "--release", "-f", "json")
                while len(gate.held) == kills:
                    with suppress(subprocess.TimeoutExpired):
                        printed, said = run.communicate(timeout=0.1)
                        self.assertEqual(run.returncode, 0, said)
                        self.describe_cloud()
                        return kills, json.loads(printed)
                run.kill()
                run.wait()
