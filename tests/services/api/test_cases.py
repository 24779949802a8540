"""The conformance cases give Heat's results through python-heatclient too."""

import argparse

import casefile
from clients import ClientsCase
from harness import SOURCE
from heatclient import exc
from heatclient.common import template_utils, utils
from serving import link

# Left out to save time, since nothing in them hangs on how an input arrives.
EVALUATION_ONLY = "conditions", "functions-", "versions", "yaql"


def request_for(argv, folder):
    """What `openstack stack create` would send."""
    parser = argparse.ArgumentParser()
    parser.add_argument("-t", type=lambda name: str(folder / name))
    parser.add_argument("-e", type=lambda name: str(folder / name), action="append", default=[])
    parser.add_argument("--parameter", action="append", default=[])
    parser.add_argument("--enable-rollback", action="store_true")
    options = parser.parse_args(argv)
    order = []
    files, template = template_utils.process_template_path(options.t)
    more, environment = template_utils.process_multiple_environments_and_files(
        options.e, env_list_tracker=order
    )
    return {
        "template": template,
        "files": files | more,
        "environment": environment,
        "environment_files": order,
        "parameters": utils.format_parameters(options.parameter),
        "disable_rollback": not options.enable_rollback,
    }


def physical_ids(heat, stack):
    """By path. The list has each owner before what it holds."""
    prefixes, ids = {}, {}
    for item in (each.to_dict() for each in heat.resources.list(stack, nested_depth=32)):
        path = prefixes.get(link(item, "stack"), "") + item["resource_name"]
        ids[path] = item["physical_resource_id"]
        prefixes |= {each["href"]: f"{path}/" for each in item["links"] if each["rel"] == "nested"}
    return ids


def survives_client(case):
    """Not if the client is known to spoil its input before any server sees it."""
    return not any("client" in step.expected.get("differs", "") for step in case.steps)


class Cases(ClientsCase):
    def settled(self, heat, stack, rolls_back):
        def has_settled():
            self.seen = heat.stacks.get(stack)
            is_between = rolls_back and self.seen.stack_status in ("CREATE_FAILED", "UPDATE_FAILED")
            return self.seen.status != "IN_PROGRESS" and not is_between

        self.wait_until(has_settled)
        return self.seen

    def play(self, heat, case, name):
        """Gives the result of each step."""
        case.unpack(self.folder / name)
        stack, ids = None, {}
        for step in case.steps:
            try:
                request = request_for(step.argv, self.folder / name)
            except (exc.CommandError, ValueError, RecursionError):
                yield {"ok": False}
                continue
            try:
                if stack:
                    heat.stacks.update(stack, **request)
                else:
                    stack = (
                        f"{name}/{heat.stacks.create(stack_name=name, **request)['stack']['id']}"
                    )
            except exc.HTTPBadRequest:
                yield {"ok": False}
                continue
            seen = self.settled(heat, stack, not request["disable_rollback"])
            if seen.stack_status not in ("CREATE_COMPLETE", "UPDATE_COMPLETE"):
                yield {"ok": False}
                continue
            before, ids = ids, physical_ids(heat, stack)
            yield {
                "ok": True,
                "outputs": {each["output_key"]: each["output_value"] for each in seen.outputs},
                "resources": casefile.fates(before, ids),
            }

    def test_every_step_gives_what_was_recorded(self):
        self.spare_leak_checks()
        self.serve()
        heat = self.heat()
        folder = SOURCE / "tests" / "conformance" / "cases"
        files = sorted(f for f in folder.glob("*.cases") if not f.name.startswith(EVALUATION_ONLY))
        cases = [case for file in files for case in casefile.read(file) if survives_client(case)]
        self.assertTrue(cases)
        for number, case in enumerate(cases):
            with self.subTest(case.label):
                for step, got in zip(case.steps, self.play(heat, case, f"s{number}"), strict=True):
                    expected = {key: step.expected.get(key) for key in got}
                    self.assertIsNone(casefile.difference(expected, got, step.args))
