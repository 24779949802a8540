"""What is refused at the start, and the ways to reach Temporal."""

from concurrent.futures import ThreadPoolExecutor

import grpc
from effects import thing
from harness import PROGRAM
from loopback import certify, closed_port
from workers import ADDRESS, DEPLOY, ClusterCase, temporal_script


class Gateway(grpc.GenericRpcHandler):
    """Stands before Temporal and asks for a key, as a hosted service does."""

    def __init__(self, channel):
        self.channel, self.key = channel, "sesame"
        self.calls = []

    def end_calls(self):
        for call in self.calls:
            call.cancel()

    def service(self, details):
        def forward(request, context):
            if dict(details.invocation_metadata).get("authorization") != f"Bearer {self.key}":
                context.abort(grpc.StatusCode.UNAUTHENTICATED, "wrong key")
            call = self.channel.unary_unary(details.method).future(request, timeout=70)
            self.calls.append(call)
            context.add_callback(call.cancel)
            if call.code() != grpc.StatusCode.OK:
                context.abort(call.code(), call.details())
            return call.result()

        return grpc.unary_unary_rpc_method_handler(forward)


class Setup(ClusterCase):
    def setUp(self):
        super().setUp()
        self.stack(a=thing("a"))

    def assert_refused(self, reason, *temporal, status=1):
        self.temporal = temporal
        self.assertIn(reason, self.hearth("worker", *temporal, status=status).stderr)
        self.assertIn(reason, self.deploy(status=status).stderr)

    def test_wrong_usage(self):
        self.assert_refused("name the server with --temporal", "--temporal-tls", status=2)
        self.assert_refused("needs a database that", "--temporal", ADDRESS, "--db", "x", status=2)
        self.temporal = ("--temporal", ADDRESS)
        for reason, argv in {
            "does not reach the workers": (*DEPLOY, "--plugin-dir", "."),
            "at least 1s": (*DEPLOY, "--worker-timeout", "10ms"),
            "needs --build": ("worker", *self.temporal, "--fetch-bundles"),
            "takes no --plugin-dir": ("worker", *self.temporal, "--build=1", "--plugin-dir=."),
        }.items():
            self.assertIn(reason, self.hearth(*argv, status=2).stderr)

    def test_what_needs_no_worker_is_said_without_one(self):
        self.assertIn("1.0", self.hearth("worker", *self.temporal, "--build=1.0", status=1).stderr)
        self.assertIn("its template with -t", self.hearth("deploy", "demo", status=1).stderr)
        self.assertIn("absent", self.hearth("deploy", "demo", "-t", "absent", status=1).stderr)

    def test_a_server_that_is_not_there(self):
        with closed_port() as port:
            address = f"127.0.0.1:{port}"
            self.assert_refused(f"cannot use Temporal at {address}", "--temporal", address)

    def test_a_server_without_standalone_activities(self):
        script = """
            trap temporal_stop EXIT
            unset TEMPORAL_FOLDER
            temporal_start --dynamic-config-value activity.enableStandalone=false
            timeout 60 "$1" worker --db "$2" --temporal "$TEMPORAL_ADDRESS" 2>&1 || echo "status $?"
        """
        printed = temporal_script(script, PROGRAM, self.db.url)
        self.assertRegex(printed, "lacks standalone activities.*\nstatus 1")

    def test_namespaces(self):
        option = ("--temporal", ADDRESS, "--temporal-namespace")
        self.assert_refused('has no namespace "absent"', *option, "absent")
        self.temporal = (*option, "other")
        self.worker()
        deploy = self.start_until(["create a"])
        ((activity,),) = self.sql("SELECT activity FROM units")
        described = temporal_script('temporal_cli activity describe -n other -a "$1"', activity)
        self.assertIn("hearth-", described)
        self.release("create a")
        self.finish(deploy)

    def test_tls_and_an_api_key(self):
        channel = grpc.insecure_channel(ADDRESS, [("grpc.enable_http_proxy", 0)])
        self.addCleanup(channel.close)
        gateway = grpc.server(ThreadPoolExecutor(8), [guard := Gateway(channel)])
        credentials = grpc.ssl_server_credentials([certify(self.folder, "gateway")])
        address = f"127.0.0.1:{gateway.add_secure_port('127.0.0.1:0', credentials)}"
        gateway.start()
        self.addCleanup(lambda: gateway.stop(0).wait())
        trusting = ("--temporal", address, "--temporal-ca", self.folder / "gateway.pem")
        keyed = (*trusting, "--temporal-api-key-file", self.folder / "key")

        self.assert_refused("certificate", "--temporal", address, "--temporal-tls")
        self.assert_refused("wrong key", *trusting)
        self.write("key", "open\nsesame\n")
        self.assert_refused("must hold an API key", *keyed)
        self.write("key", "sesame\n")
        self.worker()
        self.deploy()
        self.assert_whole("a")

        guard.key = "barley"
        guard.end_calls()
        self.workers[0].says("wrong key")
        self.wait_until(lambda: not self.json("build", "list")["workers"])
        self.write("key", "barley\n")
        self.hearth("destroy", "demo")
        self.assertEqual(self.world(), [])
