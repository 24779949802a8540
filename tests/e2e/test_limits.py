"""Each limit is a refusal that names its option, and the option raises it."""

from harness import HearthCase


def alias_bomb(levels):
    lines = ["description:", "  - &a0 " + "x" * 100]
    lines += [f"  - &a{n + 1} [{', '.join([f'*a{n}'] * 10)}]" for n in range(levels)]
    return "\n".join(lines)


class Limits(HearthCase):
    def assert_refused(self, option, *argv):
        errors = self.hearth("render", "-t", "main.yaml", *argv, status=1).stderr
        self.assertIn("error[limit]", errors)
        self.assertIn(f"{option} raises it", errors)

    def assert_raised(self, option, enough, low=None):
        self.assert_refused(option, *([option, low] if low else []))
        self.hearth("render", "-t", "main.yaml", option, enough)

    def test_file_size(self):
        self.template("outputs:\n  o: {value: {get_file: data}}")
        self.write("data", "x" * 2000)
        self.assert_raised("--max-file-size", "2K", low="1K")
        with (self.folder / "data").open("wb") as data:
            data.truncate((64 << 20) + 1)
        self.assert_refused("--max-file-size")

    def test_depth_of_yaml_and_json(self):
        deep = "[" * 300 + "]" * 300
        self.template(f"description: {deep}")
        self.assert_raised("--max-depth", 400)
        self.write("main.yaml", f'{{"heat_template_version": "wallaby", "description": {deep}}}')
        self.assert_raised("--max-depth", 400)
        self.template(f"parameters:\n  p: {{type: json, default: '{deep}'}}")
        self.assert_raised("--max-depth", 400)

    def test_depth_of_stacks(self):
        for level in range(40):
            name = f"{level}.yaml" if level else "main.yaml"
            self.template(f"resources:\n  c: {{type: {level + 1}.yaml}}", name)
        self.template("resources: {}", "40.yaml")
        self.assert_raised("--max-stack-depth", 41)

    def test_resources(self):
        group = """
            resources:
              g:
                type: OS::Heat::ResourceGroup
                properties: {count: %d, resource_def: {type: OS::Heat::None}}
        """
        self.template(group % 10)
        self.assert_raised("--max-resources", 11, low=10)
        self.template(group % 1_000_000)
        self.assert_refused("--max-resources")

    def test_aliases(self):
        self.template(alias_bomb(7))
        self.assert_refused("--max-value-size")
        self.template(alias_bomb(3))
        self.assert_raised("--max-value-size", "1M", low="50K")

    def test_repeat(self):
        def product(lists):
            names = ", ".join(f"v{n}: {list('0123456789')}" for n in range(lists))
            self.template(f"""
                resources:
                  r:
                    type: OS::Heat::Value
                    properties:
                      value: {{repeat: {{template: {"x" * 100}, for_each: {{{names}}}}}}}
            """)

        product(12)
        self.assert_refused("--max-value-size")
        product(3)
        self.assert_raised("--max-value-size", "1M", low="50K")

    def test_patterns(self):
        self.template("""
            parameters:
              p: {type: string, constraints: [{allowed_pattern: '(a|aa)+b|a+c'}]}
        """)
        self.assert_refused("--max-steps", "--parameter", "p=" + "a" * 60 + "c")
        short = ["--parameter", "p=" + "a" * 18 + "c"]
        self.assert_refused("--max-steps", *short, "--max-steps", 100)
        self.hearth("render", "-t", "main.yaml", *short)

    def test_memory(self):
        """No one value is large."""
        megabyte = "{yaql: {expression: \"'x' * 1000000\", data: 1}}"
        values = (
            f"  v{i}: {{type: OS::Heat::Value, properties: {{value: {megabyte}}}}}"
            for i in range(30)
        )
        self.template("\n".join(["resources:", *values]))
        self.assert_raised("--max-memory", "200M", low="20M")
        self.assertIn("--max-memory raises it", self.deploy("--max-memory", "20M", status=1).stderr)
        self.assertFalse(self.db.exists())

    def test_memory_of_many_small_resources(self):
        self.template("""
            resources:
              g:
                type: OS::Heat::ResourceGroup
                properties: {count: 20000, resource_def: {type: OS::Heat::None}}
        """)
        self.assert_raised("--max-memory", "500M", low="2M")

    def test_a_list_that_many_stacks_get_is_held_once(self):
        self.template("parameters:\n  names: {type: comma_delimited_list}", "member.yaml")
        self.template("""
            resources:
              a:
                type: OS::Heat::ResourceGroup
                properties:
                  count: 1500
                  resource_def: {type: OS::Heat::Value, properties: {value: x}}
              b:
                type: OS::Heat::ResourceGroup
                properties:
                  count: 1500
                  resource_def: {type: member.yaml, properties: {names: {get_attr: [a, refs]}}}
        """)
        self.deploy("--max-memory", "20M")
