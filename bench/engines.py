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
    def __init__(self, port: int, folder: Path) -> None:
        self.endpoint = f"http://127.0.0.1:{port}/v1/admin"
        self.folder, self.name = folder, "b" + uuid.uuid4().hex[:8]
        self.url = f"{self.endpoint}/stacks/{self.name}"

    def call(self, url: str, body: Any = None) -> Any:
        data = json.dumps(body).encode() if body else None
        request = urllib.request.Request(url, data, {"Content-Type": "application/json"})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return json.load(reply)

    def wait(self) -> None:
        started = time.monotonic()
        while (
            status := self.call(f"{self.endpoint}/stacks?name={self.name}")["stacks"][0][
                "stack_status"
            ]
        ) != "CREATE_COMPLETE":
            if status.endswith("FAILED") or time.monotonic() - started > 3600:
                raise RuntimeError(f"Heat: {status}")
            time.sleep(0.05 + (time.monotonic() - started) / 100)

    def create(self) -> None:
        files = {path.name: path.read_text() for path in self.folder.glob("*.yaml")}
        self.call(
            f"{self.endpoint}/stacks",
            {"stack_name": self.name, "template": files["main.yaml"], "files": files},
        )
        self.wait()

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
