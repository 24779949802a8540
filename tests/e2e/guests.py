"""Plays a guest with plain HTTP requests."""

import base64
import hashlib
import hmac
import http.client
import json
from contextlib import closing
from urllib.parse import quote, urlencode, urlsplit
from xml.etree import ElementTree

from effects import attr, ref, resource
from loopback import free_port
from serving import ServingCase


def send(url, body=None, method="POST", **headers):
    """Gives the status and the body."""
    parts = urlsplit(url)
    with closing(http.client.HTTPConnection(parts.netloc, timeout=120)) as connection:
        connection.request(
            method,
            f"{parts.path}?{parts.query}".rstrip("?"),
            json.dumps(body) if isinstance(body, dict) else body,
            {name.replace("_", "-"): text for name, text in headers.items()},
        )
        reply = connection.getresponse()
        return reply.status, reply.read().decode()


def poll_url(settings, **changes):
    """As os-collect-config's collector "cfn" signs it."""
    query = {
        "AWSAccessKeyId": settings["access_key_id"],
        "Action": "DescribeStackResource",
        "LogicalResourceId": settings["path"].removesuffix(".Metadata"),
        "SignatureMethod": "HmacSHA256",
        "SignatureVersion": "2",
        "StackName": settings["stack_name"],
        **changes,
    }
    url = urlsplit(settings["metadata_url"])
    text = f"GET\n{url.netloc}\n{url.path}\n{urlencode(sorted(query.items()), quote_via=quote)}"
    digest = hmac.digest(settings["secret_access_key"].encode(), text.encode(), hashlib.sha256)
    return f"{url.geturl()}?{urlencode({**query, 'Signature': base64.b64encode(digest)})}"


def inputs_of(config):
    return {each["name"]: each["value"] for each in config["inputs"]}


def handle(**fields):
    return resource("OS::Heat::WaitConditionHandle", **fields)


def condition(name="handle", timeout=600, **fields):
    return resource("OS::Heat::WaitCondition", handle=ref(name), timeout=timeout, **fields)


def config(text="#!/bin/sh", **fields):
    return resource("OS::Heat::SoftwareConfig", group="script", config=text, **fields)


def deployment(**fields):
    fields = {"server": ref("server"), "config": ref("config"), **fields}
    return resource("OS::Heat::SoftwareDeployment", **fields)


SERVER = resource("OS::Heat::DeployedServer")
DATA = {"data": attr("wait", "data")}


class GuestCase(ServingCase):
    def setUp(self):
        super().setUp()
        self.address = f"127.0.0.1:{free_port()}"
        self.listening = ("--signal-listen", self.address)

    def start_deploy(self, *argv):
        return self.start("deploy", "demo", "-t", "main.yaml", *self.listening, *argv)

    def shown(self, path):
        done = self.hearth("show", f"demo/{path}", "--show-secrets", "-f", "json", status=None)
        return json.loads(done.stdout) if done.returncode == 0 else {}

    def attributes(self, path):
        return self.shown(path)["attributes"]

    def await_waiting(self, path, text="waiting for"):
        self.wait_until(lambda: text in str(self.shown(path).get("status_reason")))

    def signal(self, body=None, path="handle"):
        attributes = self.attributes(path)
        return send(attributes["endpoint"], body, X_Auth_Token=attributes["token"])

    def polled(self, server="server"):
        status, text = send(
            poll_url(self.attributes(server)["os_collect_config"]["cfn"]), None, "GET"
        )
        self.assertEqual(status, 200, text)
        path = "DescribeStackResourceResult/StackResourceDetail/Metadata"
        return json.loads(ElementTree.fromstring(text).find(path).text)["deployments"]

    def job(self, path="job", server="server"):
        self.await_waiting(path)
        return next(
            each
            for each in self.polled(server)
            if inputs_of(each)["deploy_resource_name"] == path.split("/")[-1]
        )

    def answer(self, job, code=0, **outputs):
        body = {"deploy_status_code": code, "deploy_stdout": "", "deploy_stderr": "", **outputs}
        self.assertEqual(send(inputs_of(job)["deploy_signal_id"], body), (200, ""))
