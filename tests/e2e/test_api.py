"""Heat's API, spoken directly. tests/services/api has the real clients."""

import json
import os
import re
import signal

from effects import attr, group, hot, param, resource, thing, value
from serving import ServingCase, effects, link

CHILD = hot(["x"], {"echo": attr("inner")}, inner=value(param("x")))
FILES = {"child.yaml": json.dumps(CHILD)}
TREE = hot(
    ["p"],
    {"result": attr("child", "echo")},
    first=value(param("p"), metadata={"owner": "ops"}),
    child=resource("child.yaml", x=attr("first")),
    many=group(2, resource("OS::Heat::None")),
)


def names(items, key="resource_name"):
    return [item[key] for item in items]


class Stacks(ServingCase):
    def setUp(self):
        super().setUp()
        self.serve()

    def test_a_stack_is_created_found_and_deleted(self):
        body = {"stack_name": "demo", "template": TREE, "files": FILES, "parameters": {"p": "a"}}
        created = self.ask("POST", "stacks", body)
        uuid = self.json("show", "demo")["id"]
        url = f"{self.base}/stacks/demo/{uuid}"
        self.assertEqual((created.status, created.headers["Location"]), (201, url))
        self.assertEqual(
            created.body["stack"], {"id": uuid, "links": [{"href": url, "rel": "self"}]}
        )
        self.assertEqual(self.json("outputs", "demo"), {"result": "a"})
        self.assertEqual(self.outputs(url), {"result": "a"})
        self.assertNotIn("outputs", self.get(f"{url}?resolve_outputs=False")["stack"])
        self.assertEqual(self.get(f"{url}/outputs/result")["output"]["output_value"], "a")
        self.assertEqual(names(self.get(f"{url}/outputs")["outputs"], "output_key"), ["result"])
        self.assertEqual(self.get(f"{url}/template"), TREE)
        self.assertEqual(self.get(f"{url}/files"), FILES)
        self.assertEqual(self.url_of(uuid), url)
        self.assertEqual(self.url_of("demo/events?limit=1"), f"{url}/events?limit=1")
        self.assertIn("StackExists", self.fault(409, "POST", "stacks", body))
        self.assertIn("EntityNotFound", self.fault(404, "DELETE", "stacks/demo/another-id"))
        self.assertIn("no output other", self.fault(404, "GET", f"{url}/outputs/other"))
        self.delete(url)
        self.assertEqual(self.json("list"), [])

    def test_a_deleted_stack_can_be_looked_at_by_its_id_alone(self):
        old = self.create(hot(a=value(1)))
        uuid = old.rpartition("/")[2]
        self.delete(old)
        self.expect(404, "GET", "stacks/demo")
        new = self.create(hot(b=value(2)))
        self.assertEqual((self.url_of(uuid), self.url_of("demo")), (old, new))
        self.assertTrue(self.get(old)["stack"]["deletion_time"])
        self.assertEqual(self.get(f"{old}/resources"), {"resources": []})
        self.assertEqual(
            self.get(f"{old}/events")["events"][0]["resource_status"], "DELETE_COMPLETE"
        )
        for query, statuses in [("", []), ("?show_deleted=True", ["DELETE_COMPLETE"])]:
            listed = names(self.get(f"stacks{query}")["stacks"], "stack_status")
            self.assertCountEqual(listed, ["CREATE_COMPLETE", *statuses])
        for method, url in [
            ("DELETE", old),
            ("PATCH", old),
            ("GET", f"{old}/template"),
            ("GET", f"{old}/files"),
            ("GET", f"stacks/other/{uuid}"),
        ]:
            self.expect(404, method, url)
        self.assertEqual({entry["actor"] for entry in self.json("history")}, {"api"})

    def test_what_was_sent_can_be_written_out(self):
        files = {"lib/a.txt": "text"}
        template = hot({"p": {"type": "json"}}, a=value([param("p"), {"get_file": "lib/a.txt"}]))
        self.create(template, files=files, parameters={"p": {"k": [1, None]}}, environment={})
        self.assertEqual(self.json("show", "demo")["parameter_sources"], {"p": "request"})
        self.assertNotIn("warning", self.hearth("template", "demo", "--out", "out").stderr)
        self.assertEqual(
            self.json("preview", "demo", "--project", "out/hearth-project.yaml")["steps"], []
        )

    def test_the_urls_of_sent_files_are_written_out_as_relative_paths(self):
        child, text = "file:///home/user/lib/child.yaml", "file:///home/user/my%20notes/a.txt"
        files = {child: json.dumps(hot(a=value({"get_file": text}))), text: "text"}
        registry = {"resource_registry": {"My::Child": child}}
        self.create(
            hot(a={"type": child}, b={"type": "My::Child"}), files=files, environment=registry
        )
        self.assertNotIn("warning", self.hearth("template", "demo", "--out", "out").stderr)
        self.assertEqual((self.folder / "out/my notes/a.txt").read_text(), "text")
        self.assertEqual(
            self.json("preview", "demo", "--project", "out/hearth-project.yaml")["steps"], []
        )

    def test_no_key_of_a_sent_file_is_written_outside_the_folder(self):
        keys = ["../up", "/top", "a/../../b", "file:///c", ".."]
        self.create(
            hot(a=value([{"get_file": key} for key in keys])), files=dict.fromkeys(keys, "x")
        )
        self.hearth("template", "demo", "--out", "deep/out")
        self.assertEqual([path.name for path in (self.folder / "deep").iterdir()], ["out"])
        self.assertEqual(len(list((self.folder / "deep/out").iterdir())), len(keys) + 2)

    def test_put_starts_afresh_and_patch_keeps_what_it_does_not_name(self):
        template = hot(["a", "b", "c"], {"all": [param("a"), param("b"), param("c")]})
        url = self.create(
            template, parameters={"a": "1"}, environment={"parameters": {"b": "2"}}, tags="x,y"
        )
        self.update(url, parameters={"c": "3"}, timeout_mins=5)
        self.assertEqual(self.outputs(url), {"all": ["1", "2", "3"]})
        self.assertEqual(self.get(f"{url}/environment")["parameters"], dict(a="1", b="2", c="3"))
        self.update(url, environment={"parameters": {"a": "4"}}, clear_parameters=["b"])
        self.assertEqual(self.outputs(url), {"all": ["4", "", "3"]})
        self.update(url, template=hot(["a"], {"all": param("a")}))
        self.assertEqual(self.outputs(url), {"all": "4"})
        self.assertEqual(self.get(url)["stack"]["tags"], ["x", "y"])
        self.update(url, "PUT", template=template)
        self.assertEqual(self.outputs(url), {"all": ["", "", ""]})
        stack = self.get(url)["stack"]
        self.assertEqual((stack["tags"], stack["timeout_mins"]), (None, 5))

    def test_the_command_line_and_the_api_change_each_others_stacks(self):
        self.write("child.yaml", FILES["child.yaml"])
        self.write("main.yaml", json.dumps(TREE))
        self.deploy("--parameter", "p=a")
        ids = self.ids()
        (self.folder / "child.yaml").unlink()
        url = self.url_of("demo")
        self.update(url, parameters={"p": "b"})
        self.assertEqual(self.json("outputs", "demo"), {"result": "b"})
        self.update(url, "PUT", template=TREE, files=FILES)
        self.assertNotIn("warning", self.hearth("deploy", "demo", "--parameter", "p=c").stderr)
        self.assertEqual((self.outputs(url), self.ids()), ({"result": "c"}, ids))

    def test_lists_are_filtered_sorted_and_paged(self):
        for name, tags in ("b", ["x"]), ("c", ["x", "y"]), ("a", []):
            self.create(hot(child=resource("child.yaml")), name, files=FILES, tags=tags)
        self.update(self.url_of("c"), timeout_mins=5, disable_rollback=False)
        for query, expected in {
            "": "acb",
            "sort_keys=stack_name": "abc",
            "sort_keys=stack_name&sort_dir=desc": "cba",
            "name=a&name=b": "ab",
            "status=COMPLETE&action=UPDATE": "c",
            "status=FAILED": "",
            "tenant=other": "",
            "tenant_id=other": "",
            "tenant_id=admin": "acb",
            "username=somebody": "",
            "name=&limit=": "acb",
            "sort_key=created_at&sort_dir=asc": "bca",
            "sort_key=name": "abc",
            "timeout_mins=5": "c",
            "disable_rollback=False": "c",
            "stack_status_reason=Stack+CREATE+completed+successfully": "ab",
            "tags=x,y": "c",
            "tags_any=x,y": "cb",
            "tags-any=y": "c",
            "not_tags=x,y": "ab",
            "not_tags_any=x,y": "a",
        }.items():
            for route in "stacks", "stacks/detail":
                stacks = self.get(f"{route}?{query}")["stacks"]
                self.assertEqual(names(stacks, "stack_name"), list(expected), query)
        self.assertEqual(len(self.get("/v1/any/stacks?tenant_id=any")["stacks"]), 3)
        page = self.get("stacks?limit=2&with_count=true")
        self.assertEqual((names(page["stacks"], "stack_name"), page["count"]), (["a", "c"], 3))
        self.assertEqual(names(self.get(link(page, "next"))["stacks"], "stack_name"), ["b"])
        nested = self.get("stacks?show_nested=true")["stacks"]
        roots = [each["id"] for each in nested if not each["parent"]]
        self.assertCountEqual(names(nested, "parent"), [*roots, None, None, None])

    def test_resources_lead_to_nested_stacks(self):
        url = self.create(TREE, files=FILES, parameters={"p": "a"})
        self.assertCountEqual(
            names(self.get(f"{url}/resources")["resources"]), ["first", "child", "many"]
        )
        deep = self.get(f"{url}/resources?nested_depth=1&type=OS::Heat::Value")["resources"]
        self.assertEqual(
            [(each["resource_name"], each.get("parent_resource")) for each in deep],
            [("first", None), ("inner", "child")],
        )
        self.assertEqual(names(self.get(f"{url}/resources?type=Group")["resources"]), ["many"])
        ((row,),) = self.sql("SELECT id FROM resources WHERE name = 'first'")
        self.assertEqual(self.get(f"{url}/resources?id={row}")["resources"], deep[:1])
        first = self.get(link(deep[0], "self"))["resource"]
        self.assertEqual((first["attributes"], first["required_by"]), ({"value": "a"}, ["child"]))
        self.assertEqual(
            self.get(f"{url}/resources/first/metadata"), {"metadata": {"owner": "ops"}}
        )
        child = self.get(f"{url}/resources/child")["resource"]
        nested = link(child, "nested")
        self.assertEqual(self.url_of(child["physical_resource_id"]), nested)
        self.assertEqual(self.outputs(nested), {"echo": "a"})
        self.assertEqual(self.get(f"{nested}/template"), CHILD)
        self.assertIn("only through its root, demo", self.fault(400, "PATCH", nested, {}))
        self.assertIn("ResourceNotFound", self.fault(404, "GET", f"{url}/resources/inner"))

    def test_names_stay_text_in_links(self):
        name = "a b?c#d%e\r\nX-Extra: é"
        url = self.create(hot(**{name: resource("child.yaml")}), files=FILES)
        (listed,) = self.get(f"{url}/resources")["resources"]
        self.assertEqual(self.get(link(listed, "self"))["resource"]["resource_name"], name)
        self.assertEqual(self.url_of(listed["physical_resource_id"]), link(listed, "nested"))
        self.assertEqual(self.outputs(link(listed, "nested")), {"echo": ""})

    def test_what_is_marked_unhealthy_is_replaced(self):
        url = self.create(TREE, files=FILES)
        before = self.ids()
        for name, mark in ("first", True), ("child", True), ("many", True), ("many", False):
            self.expect(200, "PATCH", f"{url}/resources/{name}", {"mark_unhealthy": mark})
        failed = self.get(f"{url}/resources?status=FAILED")["resources"]
        self.assertCountEqual(names(failed), ["first", "child"])
        last = self.get(f"{url}/resources/first/events?limit=1")["events"][0]
        self.assertEqual(last["resource_status"], "CHECK_FAILED")
        self.update(url)
        replaced = [path for path, now in self.ids().items() if now != before[path]]
        self.assertCountEqual(replaced, ["first", "child", "child/inner"])

    def test_events_are_nested_and_follow_a_marker(self):
        url = self.create(TREE, files=FILES)
        events = self.get(f"{url}/events?sort_dir=asc&nested_depth=1")["events"]
        self.assertEqual(
            [(each["resource_name"], each["resource_status"]) for each in (events[0], events[-1])],
            [("demo", "CREATE_IN_PROGRESS"), ("demo", "CREATE_COMPLETE")],
        )
        self.assertEqual({link(each, "root_stack") for each in events}, {url})
        self.assertNotIn("inner", names(self.get(f"{url}/events")["events"]))
        inner = events[names(events).index("inner")]
        self.assertEqual(self.get(link(inner, "self"))["event"]["id"], inner["id"])
        page = f"{url}/events?nested_depth=1&limit=2&marker={events[2]['id']}"
        self.assertEqual(self.get(f"{page}&sort_dir=asc")["events"], events[3:5])
        self.assertEqual(self.get(f"{page}&sort_dir=desc")["events"], events[1::-1])
        self.update(url)  # a client that waits must hear of one that changes nothing
        later = self.get(f"{url}/events?sort_dir=asc&marker={events[-1]['id']}")["events"]
        self.assertEqual(names(later, "resource_status"), ["UPDATE_IN_PROGRESS", "UPDATE_COMPLETE"])

    def test_previews_change_nothing(self):
        before = hot(
            same=value(1), changed=value(1), gone=value(1), word=resource("OS::Heat::RandomString")
        )
        after = hot(
            same=value(1),
            changed=value(2),
            word=resource("OS::Heat::RandomString", length=5),
            child=resource("child.yaml", x="a"),
        )
        body = {"template": after, "files": FILES}
        stack = self.expect(200, "POST", "stacks/preview", {**body, "stack_name": "demo"})["stack"]
        ((inner,),) = (each for each in stack["resources"] if isinstance(each, list))
        self.assertEqual((len(stack["resources"]), inner["properties"]), (4, {"value": "a"}))
        url = self.create(before)
        rows = self.rows()
        changes = self.expect(200, "PUT", f"{url}/preview?show_nested=true", body)
        self.assertEqual(
            {fate: sorted(names(items)) for fate, items in changes["resource_changes"].items()},
            {
                "unchanged": ["same"],
                "updated": ["changed"],
                "replaced": ["word"],
                "added": ["child", "inner"],
                "deleted": ["gone"],
            },
        )
        self.assertEqual(self.rows(), rows)

    def test_secrets_show_only_in_outputs(self):
        hidden = {"key": {"type": "string", "hidden": True}}
        template = hot(hidden, {"key": attr("kept")}, kept=value(param("key")))
        body = {"template": template, "parameters": {"key": "swordfish"}}
        url = self.create(**body)
        replies = [
            self.get(f"{url}{part}")
            for part in ("?resolve_outputs=false", "/environment", "/resources/kept")
        ]
        replies.append(self.expect(200, "POST", "validate", body))
        replies.append(self.expect(200, "POST", "stacks/preview", {**body, "stack_name": "other"}))
        del replies[-1]["stack"]["outputs"]
        for text in map(json.dumps, replies):
            self.assertIn("******", text)
            self.assertNotIn("swordfish", text)
        self.assertEqual(self.outputs(url), {"key": "swordfish"})

    def test_a_hidden_default_stays_masked_when_its_template_goes(self):
        files = {"db.yaml": json.dumps(hot({"password": {"type": "string", "hidden": True}}))}
        defaults = {"password": "swordfish", "size": "small"}
        body = {"files": files, "environment": {"parameter_defaults": defaults}}
        url = self.create(hot(["size"], db=resource("db.yaml")), **body)
        for method, more in ("PATCH", {}), ("PUT", body):
            self.update(url, method, template=hot(["size"]), **more)
            shown = self.get(f"{url}/environment")["parameter_defaults"]
            self.assertEqual(shown, {"password": "******", "size": "small"})

    def test_validate_describes_the_parameters(self):
        size = {"type": "number", "label": "Size", "constraints": [{"range": {"min": 1}}]}
        body = {"template": hot({"size": size}, child=resource("child.yaml")), "files": FILES}
        found = self.expect(200, "POST", "validate?show_nested=true", body)
        self.assertEqual(
            found["Parameters"]["size"],
            {
                "Type": "Number",
                "Label": "Size",
                "Description": "",
                "NoEcho": "false",
                "MinValue": 1,
            },
        )
        self.assertEqual(list(found["NestedParameters"]["child"]["Parameters"]), ["x"])

    def test_the_server_says_what_it_has(self):
        (version,) = self.expect(300, "GET", "/")["versions"]
        self.assertEqual((version["id"], link(version, "self")), ("v1.0", f"{self.origin}/v1/"))
        self.assertEqual(self.get("/v1/"), {"version": version})
        self.assertEqual(
            self.get("build_info")["engine"]["revision"], self.hearth("--version").stdout.strip()
        )
        self.assertEqual(
            self.get("resource_types?name=.*Val"), {"resource_types": ["OS::Heat::Value"]}
        )
        self.assertEqual(self.get("resource_types?version=5.0.0"), {"resource_types": []})
        schema = self.get("resource_types/OS::Heat::RandomString")
        self.assertEqual(schema["properties"]["length"]["default"], 32)
        self.assertIn("value", schema["attributes"])
        versions = names(self.get("template_versions")["template_versions"], "version")
        self.assertIn("heat_template_version.2021-04-16", versions)
        for version, has_yaql in ("wallaby", True), ("2013-05-23", False):
            found = self.get(f"template_versions/heat_template_version.{version}/functions")
            self.assertEqual("yaql" in names(found["template_functions"], "functions"), has_yaql)

    def test_bad_requests_are_refused_with_their_cause(self):
        good = {"stack_name": "demo", "template": hot()}
        for body, cause in [
            (b"{", "HTTPBadRequest: the body cannot be read as JSON"),
            (b"[]", "must be a map"),
            (b"[" * 100000, "cannot be read as JSON"),
            ({"template": hot()}, "needs a stack_name"),
            ({"stack_name": "demo"}, "needs a template"),
            ({**good, "stack_name": "a/b"}, "cannot be a stack's name"),
            ({**good, "files": []}, "files must be a map"),
            ({**good, "colour": "red"}, 'cannot have "colour"'),
            ({**good, "tags": ["a,b"]}, "without a comma"),
            ({**good, "timeout_mins": -1}, "timeout_mins must be"),
            ({**good, "environment_files": ["e.yaml"]}, "e.yaml is not among the files"),
            ({**good, "parameters": {"p": 1}}, "UnknownUserParameter"),
            ({**good, "template": hot({"p": {"type": "string"}})}, "UserParameterMissing"),
            ({**good, "template": hot(a=value(attr("b")))}, "InvalidTemplateReference"),
            (
                {**good, "template": hot(a=resource("c.yaml")), "files": {"c.yaml": "a: b\n- c"}},
                "StackValidationFailed: c.yaml:2:",
            ),
        ]:
            self.assertIn(cause, self.fault(400, "POST", "stacks", body))
        for query in "limit=x", "sort_dir=up", "marker=none", "colour=red", "name=%ff":
            self.fault(400, "GET", f"stacks?{query}")
        self.fault(400, "GET", "stacks/%00")
        self.fault(404, "GET", "nothing")
        self.assertEqual(self.ask("DELETE", "stacks").headers["Allow"], "GET, POST")
        self.assertEqual(self.json("list"), [])

    def test_what_is_not_offered_is_named(self):
        url = self.create(TREE, files=FILES)
        for what, *request in [
            ("snapshots", "POST", f"{url}/snapshots", {}),
            ("abandoning", "DELETE", f"{url}/abandon"),
            ("adopting", "POST", "stacks", {"adopt_stack_data": "{}"}),
        ]:
            self.assertIn(f"does not offer {what}", self.fault(501, *request))


class Operations(ServingCase):
    TEMPLATE = effects(["p"], a=thing("a", value=param("p")))

    def setUp(self):
        super().setUp()
        self.server = self.serve("--allow", "effects")

    def held_create(self):
        self.tell("hold", "create a")
        url = self.begin(self.TEMPLATE, parameters={"p": "1"})
        self.reach("create a")
        return url

    def held_update(self, **body):
        """Of a stack that has "a=1", to one that has "b" too."""
        url = self.create(self.TEMPLATE, parameters={"p": "1"})
        self.tell("hold", "create b")
        larger = effects(a=thing("a", value="2"), b=thing("b", depends_on="a"))
        self.expect(202, "PUT", url, {"template": larger, **body})
        self.reach("create b")
        return url

    def test_one_runs_in_the_background_and_keeps_others_out(self):
        url = self.held_create()
        self.assertEqual(self.state(url), "CREATE_IN_PROGRESS")
        self.assertIn(
            "ActionInProgress", self.fault(409, "POST", f"{url}/actions", {"check": None})
        )
        self.assertIn("hearth cancel", self.hearth("deploy", "demo", status=1).stderr)
        self.create(hot(), "other")
        self.release("create a")
        self.settles(url, "CREATE_COMPLETE")

    def test_it_outlives_the_server(self):
        path = self.held_create().removeprefix(self.origin)
        for stop, status in (signal.SIGTERM, 0), (signal.SIGKILL, -signal.SIGKILL):
            self.server.send_signal(stop)
            self.assertEqual(self.server.wait(120), status)
            self.server = self.serve("--allow", "effects", listen=f"127.0.0.1:{self.port}")
            self.assertEqual(self.state(path), "CREATE_IN_PROGRESS")
        self.release("create a")
        self.settles(path, "CREATE_COMPLETE")

    def kill_operation(self):
        holder = max(self.json("history", "demo"), key=lambda each: each["id"])["by"]
        process = re.search(r"\b(?:pid|process) (\d+)", holder)[1]
        os.kill(int(process), signal.SIGKILL)
        self.wait_until(lambda: f"process {process} died" in self.server_log.read_text())
        self.server_log.write_text("")

    def test_one_that_is_killed_has_failed_and_the_next_carries_on(self):
        url = self.held_create()
        self.kill_operation()
        self.settles(url, "CREATE_FAILED")
        self.assertEqual(self.get(url)["stack"]["stack_status_reason"], "interrupted")
        self.release("create a")
        self.update(url)
        self.assertEqual(self.world(), ["a=1"])

    def test_an_interrupted_create_runs_again_only_once_it_is_marked_unhealthy(self):
        self.serve("--allow", "Local::Command")
        command = resource("Local::Command", create="echo ran >>log; exec sleep 600")
        url = self.begin(hot(many=group(1, command)))
        self.reach("ran")
        member = link(self.get(f"{url}/resources/many")["resource"], "nested") + "/resources/0"
        for runs in 1, 2:
            self.wait_until(lambda runs=runs: len(self.lines()) == runs)
            self.kill_operation()
            self.assertIn("mark_unhealthy", self.fault(400, "PATCH", url, {}))
            for mark in True, False:
                self.expect(200, "PATCH", member, {"mark_unhealthy": mark})
            self.assertIn("may exist", self.fault(400, "DELETE", url))
            self.expect(200, "PATCH", member, {"mark_unhealthy": True})
            shown = self.get(member)["resource"]
            self.assertEqual(
                (shown["resource_status"], shown["resource_status_reason"]),
                ("CREATE_FAILED", "marked unhealthy"),
            )
            if runs == 1:
                self.expect(202, "PATCH", url, {})
        self.delete(url)
        self.assertEqual(self.lines(), ["ran", "ran"])

    def test_a_delete_takes_the_place_of_a_create(self):
        self.delete(self.held_create())
        self.assertEqual(self.world(), [])

    def test_a_cancelled_update_turns_into_its_rollback(self):
        for disable_rollback in True, False:
            url = self.held_update(disable_rollback=disable_rollback)
            self.expect(200, "POST", f"{url}/actions", {"cancel_update": None})
            self.wait_until(lambda url=url: self.state(url) == "ROLLBACK_COMPLETE")
            self.assertEqual(self.world(), ["a=1"])
            events = self.get(f"{url}/events?resource_name=demo&limit=3")["events"]
            self.assertEqual(
                names(events, "resource_status"),
                ["ROLLBACK_COMPLETE", "ROLLBACK_IN_PROGRESS", "UPDATE_IN_PROGRESS"],
            )
            self.delete(url)
            self.steps()

    def test_a_second_cancel_cuts_the_running_step_short(self):
        url = self.held_update()
        for _ in range(2):
            self.expect(200, "POST", f"{url}/actions", {"cancel_without_rollback": None})
        self.wait_until(lambda: self.json("show", "demo")["status"] == "UPDATE_FAILED")
        self.assertIn("a=2", self.world())
        last = self.get(f"{url}/events?limit=1")["events"][0]
        self.assertEqual(last["resource_status"], "UPDATE_FAILED")
        self.assertIn(
            "NotSupported", self.fault(400, "POST", f"{url}/actions", {"cancel_update": None})
        )

    def test_a_failure_is_rolled_back_on_request(self):
        url = self.create(self.TEMPLATE, disable_rollback=False)
        self.tell("fail", "create b")
        self.expect(202, "PUT", url, {"template": effects(b=thing("b"))})
        self.wait_until(lambda: self.state(url) == "ROLLBACK_COMPLETE")
        events = self.get(f"{url}/events?resource_name=demo&resource_status=FAILED")["events"]
        self.assertEqual(names(events, "resource_status"), ["UPDATE_FAILED"])
        self.assertEqual(self.world(), ["a="])

    def test_check_and_converge_read_the_real_objects(self):
        url = self.create(self.TEMPLATE, parameters={"p": "1"})
        self.object_of("a").unlink()
        self.expect(200, "POST", f"{url}/actions", {"check": None})
        self.settles(url, "CHECK_COMPLETE")
        self.update(url)
        self.object_of("a").unlink()
        self.update(url, converge=True)
        self.assertEqual(self.world(), ["a=1"])
