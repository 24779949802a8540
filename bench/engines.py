"""hearth, OpenTofu and Heat behind one interface.

hearth and OpenTofu are timed as whole processes; OpenTofu skips its refresh, since the others do
none. Heat is a running server, timed from the request to the final status.
"""

import json
import os
import subprocess
import time
import urllib.request
import uuid
from pathlib import Path
from typing import Any, Protocol


class Engine(Protocol):
    def deploy(self, rev: str) -> None: ...
    def destroy(self) -> None: ...
    def output(self, name: str) -> Any: ...


def run(folder: Path, *argv: str | Path, **env: str) -> subprocess.CompletedProcess[bytes]:
    done = subprocess.run(
        argv,
        cwd=folder,
        env=dict(os.environ, **env),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    if done.returncode:
        raise RuntimeError(f"{argv} failed: {done.stderr.decode()[-2000:]}")
    return done


class Hearth:
    def __init__(self, program: Path, folder: Path) -> None:
        self.program, self.folder = program, folder

    def run(self, *argv: str) -> subprocess.CompletedProcess[bytes]:
        return run(self.folder, self.program, *argv, "--db", "state.db")

    def deploy(self, rev: str) -> None:
        self.run("deploy", "bench", "-t", "main.yaml", "--parameter", f"rev={rev}")

    def destroy(self) -> None:
        self.run("destroy", "bench")

    def output(self, name: str) -> Any:
        return json.loads(self.run("outputs", "bench", "-f", "json").stdout)[name]

    def rows_written(self, *argv: str) -> int:
        return int(json.loads(self.run(*argv, "--stats").stderr.splitlines()[-1])["rows_written"])

    def peak_kib(self, *argv: str) -> int:
        """Through GNU time, since a child of this process would inherit its peak."""
        done = run(self.folder, "time", "-f", "%M", self.program, *argv, "--db", "state.db")
        return int(done.stderr.splitlines()[-1])


class Tofu:
    def __init__(self, prefix: Path, folder: Path, *providers: str) -> None:
        self.program, self.folder = prefix / "bin" / "tofu", folder / "hcl" / "main"
        for name in providers:  # its source is its place in the mirror
            source = next(prefix.glob(f"plugins/*/*/{name}")).relative_to(prefix / "plugins")
            required = {"required_providers": {name: {"source": str(source)}}}
            (self.folder / f"{name}.tf.json").write_text(json.dumps({"terraform": required}))
        self.run("init", f"-plugin-dir={prefix / 'plugins'}")

    def run(self, *argv: str) -> bytes:
        return run(self.folder, self.program, *argv, CHECKPOINT_DISABLE="1").stdout

    def deploy(self, rev: str) -> None:
        self.run("apply", "-auto-approve", "-refresh=false", f"-var=rev={rev}")

    def destroy(self) -> None:
        self.run("destroy", "-auto-approve", "-refresh=false")

    def output(self, name: str) -> Any:
        return json.loads(self.run("output", "-json", name))


class Heat:
    def __init__(self, endpoint: str, folder: Path, token: str = "") -> None:
        self.endpoint, self.folder, self.name = endpoint, folder, "b" + uuid.uuid4().hex[:8]
        self.url = f"{self.endpoint}/stacks/{self.name}"
        self.headers = {"Content-Type": "application/json", "X-Auth-Token": token}

    def call(self, url: str, body: Any = None, method: str | None = None) -> Any:
        data = json.dumps(body).encode() if body else None
        request = urllib.request.Request(url, data, self.headers, method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return json.loads(reply.read() or "null")

    def status(self) -> str:
        stacks = self.call(f"{self.endpoint}/stacks?name={self.name}")["stacks"]
        return str(stacks[0]["stack_status"]) if stacks else "DELETE_COMPLETE"

    def wait(self, wanted: str) -> None:
        """Polls ever more seldom, so as not to slow Heat down."""
        started = time.monotonic()
        while (status := self.status()) != wanted:
            if status.endswith("FAILED") or time.monotonic() - started > 3600:
                raise RuntimeError(f"Heat: {status}")
            time.sleep(0.05 + (time.monotonic() - started) / 100)

    def create(self) -> None:
        files = {path.name: path.read_text() for path in self.folder.glob("*.yaml")}
        request = {"stack_name": self.name, "template": files["main.yaml"], "files": files}
        self.url += "/" + self.call(f"{self.endpoint}/stacks", request)["stack"]["id"]
        self.wait("CREATE_COMPLETE")

    def destroy(self) -> None:
        self.call(self.url, method="DELETE")
        self.wait("DELETE_COMPLETE")

    def submit(self, *argv: str) -> None:
        """Through Heat's client, which gathers the files. It does not wait."""
        run(
            self.folder,
            "openstack",
            "stack",
            "create",
            *argv,
            self.name,
            OS_AUTH_TYPE="none",
            OS_ENDPOINT=self.endpoint,
            no_proxy="127.0.0.1",
        )

    def output(self, name: str) -> Any:
        outputs = self.call(self.url)["stack"]["outputs"]
        return next(each["output_value"] for each in outputs if each["output_key"] == name)
