"""The caller hears the guests of stacks that workers deploy."""

from effects import attr, param, ref, resource
from guests import DATA, SERVER, GuestCase, condition, config, deployment, handle
from workers import IMPATIENT, OnWorkers


class Hearing(GuestCase, OnWorkers):
    def test_a_worker_that_takes_over_waits_for_the_same_job(self):
        self.stack(
            "child.yaml",
            ["server", "config"],
            {**DATA, "word": attr("job", "word")},
            handle=handle(),
            wait=condition(),
            job=deployment(server=param("server"), config=param("config")),
        )
        self.stack(
            outputs={"all": {"get_attr": ["child"]}},
            server=SERVER,
            config=config(outputs=[{"name": "word"}]),
            child=resource("child.yaml", server=ref("server"), config=ref("config")),
        )
        first = self.worker()
        run = self.start_deploy(*IMPATIENT)
        job = self.job("child/job")
        self.await_waiting("child/wait")
        first.kill()
        self.assertEqual(self.signal({"data": "ready"}, "child/handle")[0], 200)
        self.answer(job, word="done")
        self.worker()
        said = run.communicate(timeout=120)[1]
        self.assertEqual(run.returncode, 0, said)
        outputs = {"data": '{"1": "ready"}', "word": "done"}
        self.assertEqual(self.json("outputs", "demo"), {"all": outputs})
        self.hearth("destroy", "demo")
        self.assertEqual(self.sql("SELECT kind FROM messages"), [])
