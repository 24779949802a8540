"""Software deployments, to a guest that the test plays."""

from effects import attr, hot, param, ref, resource
from guests import SERVER, GuestCase, config, deployment, inputs_of, poll_url, send

SCRIPT = config(inputs=[{"name": "who", "default": "nobody"}], outputs=[{"name": "result"}])


class Deployments(GuestCase):
    def write_stack(self, parameters=(), script=SCRIPT, **fields):
        outputs = {"result": attr("job", "result")}
        self.stack(
            parameters=parameters,
            server=SERVER,
            config=script,
            job=deployment(**fields),
            outputs=outputs,
        )

    def run_through(self, result="done"):
        run = self.start_deploy()
        job = self.job()
        self.answer(job, result=result)
        self.finish(run)
        return job

    def test_a_guest_gets_its_inputs_and_its_outputs_become_attributes(self):
        self.write_stack(input_values={"who": "world", "more": [1]})
        job = self.run_through("hello")
        inputs = inputs_of(job)
        self.assertEqual((job["group"], job["config"]), ("script", "#!/bin/sh"))
        wanted = {
            "who": "world",
            "more": [1],
            "deploy_action": "CREATE",
            "deploy_signal_verb": "POST",
            "deploy_signal_transport": "CFN_SIGNAL",
            "deploy_server_id": self.shown("server")["physical_id"],
        }
        self.assertEqual({key: inputs[key] for key in wanted}, wanted)
        self.assertEqual(self.json("outputs", "demo"), {"result": "hello"})
        self.assertEqual(self.preview(), {})

    def test_an_update_is_a_new_job_that_an_old_url_cannot_answer(self):
        self.write_stack()
        first = self.run_through()
        self.write_stack(input_values={"who": "else"})
        run = self.start_deploy()
        second = self.job()
        self.assertNotEqual(first["id"], second["id"])
        self.assertEqual(inputs_of(second)["deploy_action"], "UPDATE")
        self.assertEqual(send(inputs_of(first)["deploy_signal_id"], {})[0], 403)
        self.answer(second, result="again")
        self.finish(run)
        self.assertEqual(self.json("outputs", "demo"), {"result": "again"})

    def test_a_failure_shows_standard_error(self):
        self.write_stack()
        run = self.start_deploy()
        self.answer(self.job(), 3, deploy_stderr="no space left\n")
        self.assertIn("deploy_status_code: 3; deploy_stderr: no space left", self.finish(run, 1))
        self.assertEqual(self.attributes("job")["deploy_status_code"], 3)

    def test_what_a_guest_makes_of_a_secret_is_secret(self):
        hidden = {"word": {"type": "string", "hidden": True, "default": "sesame"}}
        self.write_stack(hidden, input_values={"who": param("word")})
        run = self.start_deploy()
        job = self.job()
        self.assertEqual(inputs_of(job)["who"], "sesame")
        self.answer(job, 1, deploy_stderr="+ login sesame")
        shown = self.finish(run, 1) + self.hearth("show", "demo/job").stdout
        self.assertNotIn("sesame", shown + self.hearth("events", "demo").stdout)
        self.assertEqual(self.attributes("job")["deploy_stderr"], "+ login sesame")

    def test_after_a_kill_the_same_job_is_awaited_and_not_run_again(self):
        self.write_stack()
        run = self.start_deploy()
        job = self.job()
        run.kill()
        run.wait()
        self.hearth("signal", "demo/job", "--data", '{"result": "meanwhile"}')
        self.deploy("--signal-url", f"http://{self.address}")
        self.assertEqual(self.json("outputs", "demo"), {"result": "meanwhile"})
        self.serve(*self.listening)
        self.assertEqual([each["id"] for each in self.polled()], [job["id"]])

    def test_a_delete_action_needs_a_listener_and_waits_for_the_guest(self):
        self.write_stack(actions=["DELETE"])
        self.deploy(*self.listening)
        self.assertIn("Give --signal-listen", self.hearth("destroy", "demo", status=1).stderr)
        run = self.start("destroy", "demo", *self.listening)
        job = self.job()
        self.assertEqual(inputs_of(job)["deploy_action"], "DELETE")
        self.answer(job)
        self.finish(run)
        self.assertEqual(self.sql("SELECT count(*) FROM messages"), [(0,)])

    def test_an_input_can_force_a_replacement(self):
        script = config(inputs=[{"name": "who", "replace_on_change": True}, {"name": "other"}])
        for values, action in ({}, "create"), ({"other": 1}, "update"), ({"who": 1}, "replace"):
            self.stack(
                server=SERVER,
                config=script,
                job=deployment(signal_transport="NO_SIGNAL", input_values=values),
            )
            self.assertEqual(self.preview()["job"], action)
            self.deploy(*self.listening)

    def test_structured_configs_and_components(self):
        self.serve(*self.listening)
        quiet = {"server": ref("server"), "signal_transport": "NO_SIGNAL"}
        self.create(
            hot(
                server=SERVER,
                tree=resource("OS::Heat::StructuredConfig", config={"port": {"get_input": "port"}}),
                parts=resource(
                    "OS::Heat::SoftwareComponent", configs=[{"tool": "script", "config": "x"}]
                ),
                a=resource(
                    "OS::Heat::StructuredDeployment",
                    name="2",
                    config=ref("tree"),
                    input_values={"port": 80},
                    **quiet,
                ),
                b=deployment(name="1", config=ref("parts"), actions=["DELETE"], **quiet),
            )
        )
        component, structured = self.polled()
        self.assertEqual(structured["config"], {"port": 80})
        self.assertEqual(
            (component["group"], component["config"]["configs"][0]["tool"]), ("component", "script")
        )

    def test_a_group_deploys_to_each_server_and_gathers_their_outputs(self):
        servers = {"a": ref("server"), "b": ref("second")}
        self.stack(
            server=SERVER,
            second=SERVER,
            config=SCRIPT,
            all=resource(
                "OS::Heat::SoftwareDeploymentGroup", servers=servers, config=ref("config")
            ),
            outputs={"codes": attr("all", "deploy_status_codes"), "results": attr("all", "result")},
        )
        run = self.start_deploy()
        self.answer(self.job("all/a"), result="one")
        self.answer(self.job("all/b", "second"), result="two")
        self.finish(run)
        self.assertEqual(
            self.json("outputs", "demo"),
            {"codes": {"a": 0, "b": 0}, "results": {"a": "one", "b": "two"}},
        )

    def test_a_server_reads_only_its_own_metadata(self):
        self.serve(*self.listening)
        self.create(hot(server=SERVER, second=SERVER))
        own = self.attributes("server")["os_collect_config"]["cfn"]
        self.assertEqual(self.polled(), [])
        for url in (
            poll_url(own, LogicalResourceId="second"),
            poll_url({**own, "secret_access_key": "guess"}),
            poll_url(own, Action="ListStacks"),
        ):
            self.assertEqual(send(url, None, "GET")[0], 403)


class SoftwareApi(GuestCase):
    def test_configs_and_deployments_outside_a_stack(self):
        self.serve()
        body = {"name": "n", "group": "script", "config": "x", "inputs": [{"name": "a"}]}
        made = self.expect(200, "POST", "software_configs", body)["software_config"]
        own = f"software_configs/{made['id']}"
        self.assertEqual(self.get(own)["software_config"], made)
        self.assertEqual(
            [each["id"] for each in self.get("software_configs")["software_configs"]], [made["id"]]
        )
        self.assertIn(
            "map with a name", self.fault(400, "POST", "software_configs", {"inputs": [1]})
        )
        self.assertIn(
            "name cannot hold a NUL", self.fault(400, "POST", "software_configs", {"name": "a\0"})
        )
        self.fault(404, "POST", "software_deployments", {"config_id": "none", "server_id": "s"})
        given = {"config_id": made["id"], "server_id": "s"}
        first = self.expect(200, "POST", "software_deployments", given)["software_deployment"]
        url = f"software_deployments/{first['id']}"
        self.expect(200, "PUT", url, {"status": "FAILED"})
        self.assertEqual(self.get(url)["software_deployment"]["status"], "FAILED")
        self.assertEqual(self.get("software_deployments?server_id=t")["software_deployments"], [])
        self.assertEqual(self.get("software_deployments/metadata/s")["metadata"], [made])
        self.assertIn("still uses it", self.fault(400, "DELETE", own))
        for each in url, own:
            self.expect(204, "DELETE", each)
            self.fault(404, "GET", each)

    def test_those_of_a_stack_can_only_be_read(self):
        self.serve()
        url = self.create(
            hot(server=SERVER, config=SCRIPT, job=deployment(signal_transport="NO_SIGNAL"))
        )
        (listed,) = self.get("software_deployments")["software_deployments"]
        self.assertEqual(listed["id"], self.shown("job")["physical_id"])
        derived = self.get(f"software_configs/{listed['config_id']}")["software_config"]
        self.assertEqual(
            self.get(f"{url}/resources/server/metadata")["metadata"]["deployments"], [derived]
        )
        for each in (
            f"software_deployments/{listed['id']}",
            f"software_configs/{self.shown('config')['physical_id']}",
        ):
            self.assertIn("belongs to a stack", self.fault(400, "DELETE", each))
