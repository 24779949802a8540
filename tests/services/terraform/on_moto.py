"""The aws provider through the life of a VPC and a bucket. run-aws runs this."""

import os
import socket
import subprocess
import urllib.request

from loopback import is_listening
from support import ProviderCase

PORT = 5000  # the network namespace is ours alone
ENDPOINT = f"http://127.0.0.1:{PORT}"
SERVICES = "s3", "s3control", "sts", "iam", "ec2", "sqs", "ssm", "dynamodb"

SETTINGS = {
    "region": "us-east-1",
    "access_key": "dummy-access",
    "secret_key": "dummy-secret",
    "skip_metadata_api_check": "true",
    "skip_credentials_validation": True,
    "skip_requesting_account_id": True,
    "skip_region_validation": True,
    "s3_use_path_style": True,
    "max_retries": 1,
    "endpoints": [dict.fromkeys(SERVICES, ENDPOINT)],
}


def ask_moto(service, query):
    """It tells services apart by the scope of a signature, which it does not check."""
    scope = f"AWS4-HMAC-SHA256 Credential=dummy/20200101/us-east-1/{service}/aws4_request"
    request = urllib.request.Request(f"{ENDPOINT}/{query}", headers={"Authorization": scope})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
        return reply.read().decode()


def vpcs():
    return ask_moto("ec2", "?Action=DescribeVpcs&Version=2016-11-15")


class Aws(ProviderCase):
    def setUp(self):
        super().setUp()
        self.assertEqual([name for _, name in socket.if_nameindex()], ["lo"])
        bare = {"HOME": str(self.folder), "PATH": os.defpath}
        moto = subprocess.Popen(
            [os.environ["MOTO"], "-H", "127.0.0.1", "-p", str(PORT)],
            env=bare,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self.addCleanup(moto.wait)
        self.addCleanup(moto.kill)
        self.wait_until(lambda: is_listening(PORT))
        aws = {
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_ENDPOINT_URL": ENDPOINT,
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        }
        self.env.update(bare | aws, HEARTH_PROVIDER_ENV=":".join(aws))

    def stage(self, name, bucket_tags="null"):
        self.template(f"""
            resources:
              aws: {{type: TF::Provider::aws, properties: {SETTINGS}}}
              app: {{type: app.yaml}}
        """)
        self.template(
            f"""
            resources:
              vpc:
                type: TF::aws_vpc
                properties: {{cidr_block: 10.7.0.0/16, tags: {{stage: {name}}}}}
              bucket:
                type: TF::aws_s3_bucket
                properties:
                  bucket: hearth-demo
                  tags: {bucket_tags}
            """,
            "app.yaml",
        )

    def test_life(self):
        self.stage("trial")  # moto drops the tags that a bucket is created with
        self.settle()
        first = self.ids()
        self.assertIn(first["app/vpc"], vpcs())
        self.assertIn("hearth-demo", ask_moto("s3", ""))
        self.assertEqual(self.drift(), {})

        self.stage("earnest", "{vpc: {get_resource: vpc}}")
        self.assertEqual(self.preview(), {"app/vpc": "update", "app/bucket": "update"})
        self.settle()
        self.assertEqual(self.ids(), first)
        self.assertIn("earnest", vpcs())
        self.assertIn(first["app/vpc"], ask_moto("s3", "hearth-demo?tagging"))

        self.destroy()
        self.assertNotIn(first["app/vpc"], vpcs())
        self.assertNotIn("hearth-demo", ask_moto("s3", ""))
