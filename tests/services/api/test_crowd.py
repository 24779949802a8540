"""Many clients at once, on either kind of database."""

import os
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import test_api
import test_api_reads
from clients import ClientsCase
from effects import file, group, hot, param, value

CLIENTS = 50
TEMPLATE = hot(["name"], mark=file(param("name")), many=group(5, value("%index%")))


class OnPostgresql:
    """The tests share one database, so each leaves it empty."""

    def hearth(self, *argv, **parts):
        self.env["HEARTH_DB"] = os.environ["DATABASE_URL"]
        return super().hearth(*argv, **parts)

    def serve(self, *argv, **parts):
        self.env["HEARTH_DB"] = os.environ["DATABASE_URL"]
        return super().serve(*argv, **parts)

    def tearDown(self):
        super().tearDown()
        self.hearth("db", "check")
        for stack in self.json("list"):
            self.hearth("destroy", stack["name"])


class Crowd(ClientsCase):
    def outcome(self, heat, stack):
        while (seen := heat.stacks.get(stack)).status == "IN_PROGRESS":
            time.sleep(0.2)
        return seen.stack_status

    def visit(self, name):
        heat = self.heat()
        self.gate.wait(120)
        for _ in range(2):
            created = heat.stacks.create(
                stack_name=name, template=TEMPLATE, parameters={"name": name}
            )
            stack = f"{name}/{created['stack']['id']}"
            self.assertEqual(self.outcome(heat, stack), "CREATE_COMPLETE")
            self.assertTrue((self.folder / name).exists())
            self.assertIn(name, [each.stack_name for each in heat.stacks.list()])
            heat.stacks.delete(stack)
            self.assertEqual(self.outcome(heat, stack), "DELETE_COMPLETE")

    def test_fifty_clients_create_and_delete_at_once(self):
        self.spare_leak_checks()
        self.serve("--allow", "Local::File")
        self.gate = threading.Barrier(CLIENTS)
        with ThreadPoolExecutor(CLIENTS) as pool:
            list(pool.map(self.visit, (f"client{number}" for number in range(CLIENTS))))
        statuses = re.findall(r"(?m)^(\d{3}) ", self.server_log.read_text())
        self.assertEqual(set(statuses), {"200", "201", "204"})
        self.assertEqual((self.json("list"), list(self.folder.glob("client*"))), ([], []))
        self.assertEqual(self.json("db", "check"), {"problems": []})


class CrowdOnPostgresql(OnPostgresql, Crowd):
    pass


class OperationsOnPostgresql(OnPostgresql, test_api.Operations):
    pass


class ReadsOnPostgresql(OnPostgresql, test_api_reads.Reads):
    pass
