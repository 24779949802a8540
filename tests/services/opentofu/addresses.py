"""cidr_subnet and cidr_host beside OpenTofu's cidrsubnet and cidrhost, on seeded arguments."""

import ipaddress
import json
import os
import random
import subprocess
import unittest
from collections import Counter
from pathlib import Path

from harness import HearthCase

TOFU = Path(os.environ["OPENTOFU_PREFIX"]) / "bin" / "tofu"
CALLS = 1500

ODD_PREFIXES = [
    *("010.001.0.0/16", "10.0.0.0/016", "10.0.0.0/33", "10.0.0.0/-1", "10.0.0.0/+8", "10.0.0.0"),
    *(
        "10.0.0/8",
        "10.0.0.256/24",
        " 10.0.0.0/8",
        "10.0.0.0/8 ",
        "10.0.0.0/",
        "/8",
        "",
        "0x1.0.0.0/8",
    ),
    *("10.0.0.0/255.0.0.0", "0.0.0.0/0", "255.255.255.255/32", "::/0", "::/96", "::1.2.3.0/120"),
    *("FD00::/48", "000fd00::/48", "fd00::%eth0/64", "[fd00::]/64", "fd00::/129", "1::2::3/64"),
    *("64:ff9b::10.0.0.0/104", "1:2:3:4:5:6:7::/112", "1:0:0:2:0:0:3:0/112", "1:0:2:3:4:5:6:0/112"),
]
ODD_NUMBERS = [0, 1, "2", "02", "+2", "2.0", 2.0, "1e1", 1.5, " 2", "1_0", "0x2", "", True, None]


def random_prefix(rng):
    """IPv6 addresses get runs of zeros, which are written short."""
    groups = [rng.choice([0, 0, 1, rng.getrandbits(16)]) for _ in range(8)]
    address = rng.choice(
        [
            ipaddress.IPv4Address(rng.getrandbits(32)),
            ipaddress.IPv6Address(":".join(f"{group:x}" for group in groups)),
        ]
    )
    length = rng.randint(0, address.max_prefixlen)
    return f"{rng.choice([address, address.exploded])}/{length}", address.max_prefixlen - length


def random_number(rng, bits):
    size = 2 ** max(bits, 0)
    inside = rng.randrange(size)
    return rng.choice([inside, inside, inside, -inside, 0, -1, size - 1, size, -size, -size - 1])


def calls():
    for prefix in ODD_PREFIXES:
        yield "subnet", [prefix, 4, 1]
        yield from (("host", [prefix, number]) for number in (0, 258, -1))
    for number in ODD_NUMBERS:
        yield "subnet", ["10.0.0.0/8", number, 0]
        yield "subnet", ["10.0.0.0/8", 8, number]
        yield "host", ["10.0.0.0/8", number]
    rng = random.Random(1)
    for _ in range(CALLS // 2):
        prefix, room = random_prefix(rng)
        bits = rng.randint(-1, room + 1)
        yield "subnet", [prefix, bits, random_number(rng, bits)]
        yield "host", [prefix, random_number(rng, room)]


def is_out_of_range(kind, prefix, *numbers):
    """OpenTofu lets these through: a negative subnet, and the first number too high past 2**64."""
    if not all(isinstance(number, int) for number in numbers):
        return False
    if kind == "subnet":
        return min(numbers) < 0 or numbers[1] == 2 ** numbers[0] > 2**64
    return numbers[0] > 2**64 and numbers[0] == ipaddress.ip_network(prefix, False).num_addresses


class Addresses(HearthCase):
    def ask_opentofu(self, cases):
        """The result of each call, or None for a failure."""
        tries = (f"try(cidr{kind}({json.dumps(given)[1:-1]}), null)" for kind, given in cases)
        self.write("main.tf", "locals {\n results = [\n" + ",\n".join(tries) + "\n]\n}\n")
        printed = subprocess.check_output(
            [TOFU, "console"],
            input="jsonencode(local.results)",
            cwd=self.folder,
            env={"HOME": str(self.folder), "TF_CLI_CONFIG_FILE": str(self.write("config", ""))},
            text=True,
            timeout=300,
        )
        return json.loads(json.loads(printed))

    def ask_hearth(self, cases):
        """The same. With arguments from a parameter, a failure makes only that output null."""
        template = {
            "heat_template_version": "wallaby",
            "plugins": ["std"],
            "parameters": {"given": {"type": "json", "default": [given for _, given in cases]}},
            "outputs": {
                f"o{index}": {"value": {f"cidr_{kind}": {"get_param": ["given", index]}}}
                for index, (kind, _) in enumerate(cases)
            },
        }
        self.write("main.yaml", json.dumps(template, indent=0))
        outputs = self.json("render", "-t", "main.yaml")
        return [outputs[f"o{index}"] for index in range(len(cases))]

    def test_the_results_are_opentofus(self):
        cases, seen = list(calls()), Counter()
        answers = zip(cases, self.ask_hearth(cases), self.ask_opentofu(cases), strict=True)
        for (kind, given), ours, theirs in answers:
            seen[kind, ours and (6 if ":" in ours else 4)] += 1
            with self.subTest(kind=kind, given=given):
                self.assertEqual(ours, None if is_out_of_range(kind, *given) else theirs)
        self.assertEqual(len(seen), 6)
        self.assertGreater(min(seen.values()), CALLS / 20)


if __name__ == "__main__":
    unittest.main()
