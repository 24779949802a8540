"""What a read of the API costs, in rows, and that its pages add up to the whole list."""

import json
import re
from urllib.parse import urlencode

from effects import attr, group, hot, param, resource, value
from serving import ServingCase, link

CHILD = hot(["x"], inner=value(param("x")))


def tree(count):
    return hot(
        ["p"],
        once=value(1),
        user=value(attr("once")),
        many=group(count, value(param("p"))),
        **{"a_%!$b": resource("child.yaml", x=param("p"))},
        **{f"idle{number}": value(number) for number in range(count)},
    )


class Reads(ServingCase):
    def grow(self, name, count, deployments):
        self.write("child.yaml", json.dumps(CHILD))
        self.write("main.yaml", json.dumps(tree(count)))
        for number in range(deployments):
            self.hearth("deploy", name, "-t", "main.yaml", "--parameter", f"p={number}")

    def rows_read(self, url):
        self.get(url)
        return int(re.findall(r" read (\d+) rows", self.server_log.read_text())[-1])

    def costs_in(self, name):
        url = self.url_of(name)
        (newest,) = self.get(f"{url}/events?limit=1")["events"]
        (oldest,) = self.get(f"{url}/resources/once/events?limit=1&sort_dir=asc")["events"]
        nested = link(self.get(f"{url}/resources/many")["resource"], "nested")
        urls = {
            "stack": url,
            "nested stack": nested,
            "outputs": f"{url}/outputs",
            "environment": f"{url}/environment",
            "resource": f"{url}/resources/once",
            "member": f"{nested}/resources/0",
            "newest event": f"{url}/events?limit=1&nested_depth=2",
            "oldest event": f"{url}/events?limit=1&sort_keys=event_time",
            "nothing new": f"{url}/events?sort_dir=asc&nested_depth=2&marker={newest['id']}",
            "one event": link(oldest, "self"),
            "of a resource": f"{url}/resources/once/events",
            "by name": f"{url}/events?resource_name=once&limit=1",
            "by status": f"{url}/events?resource_status=FAILED&limit=1",
            "past the members": f"{url}/events?limit=5",
            "of a nested stack": f"{nested}/events?limit=1",
        }
        return {what: self.rows_read(each) for what, each in urls.items()}

    def test_the_cost_does_not_follow_the_history_or_the_stack(self):
        self.grow("small", 10, 2)
        self.grow("large", 100, 8)
        self.serve("--stats")
        self.assertEqual(self.costs_in("large"), self.costs_in("small"))

    def test_the_cost_of_a_page_of_stacks_does_not_follow_their_number(self):
        self.serve("--stats")
        costs = []
        for numbers in range(4), range(4, 20):
            for number in numbers:
                self.create(hot(g=group(1, value(1))), f"s{number}")
            marker = self.get("stacks?limit=1")["stacks"][0]["id"]
            queries = [
                "stacks?limit=2",
                "stacks?limit=2&with_count=true",
                "stacks?limit=2&show_nested=true",
                "stacks?limit=2&sort_keys=stack_name",
                "stacks?limit=2&sort_key=created_at&sort_dir=asc",
                f"stacks?limit=2&marker={marker}",
                f"stacks?id={marker}",
                "stacks?name=s1",
                "stacks/detail?limit=2",
            ]
            costs.append([self.rows_read(query) for query in queries])
        self.assertEqual(costs[1], costs[0])

    def by_pages(self, url, key, size):
        items = page = self.get(f"{url}&limit={size}")[key]
        while page:
            page = self.get(f"{url}&limit={size}&marker={page[-1]['id']}")[key]
            items = items + page
        return items

    def test_pages_and_filters_of_events_agree_with_the_whole(self):
        self.grow("demo", 2, 2)
        self.serve()
        url = self.url_of("demo")
        resources = self.get(f"{url}/resources?type=child.yaml")["resources"]
        for stack in url, link(resources[0], "nested"):
            for depth in 0, 1:
                events = f"{stack}/events?nested_depth={depth}"
                whole = self.get(f"{events}&sort_dir=asc")["events"]
                self.assertIn("inner" if depth or stack != url else "many", str(whole))
                self.assertEqual(self.by_pages(f"{events}&sort_dir=asc", "events", 3), whole)
                self.assertEqual(self.by_pages(events, "events", 3), whole[::-1])
                for field in "resource_name", "resource_status":
                    for wanted in {each[field] for each in whole}:
                        found = self.get(f"{events}&sort_dir=asc&{urlencode({field: wanted})}")
                        self.assertEqual(
                            found["events"], [each for each in whole if each[field] == wanted]
                        )

    def test_pages_of_stacks_agree_with_the_whole(self):
        self.serve()
        for name, tags in zip("caedb", "xyxyx", strict=True):
            self.create(hot(g=group(1, value(1))), name, tags=tags)
        for query, count in {
            "sort_dir=asc": 5,
            "sort_keys=stack_name&sort_dir=desc": 5,
            "sort_keys=stack_status": 5,
            "show_nested=true": 10,
            "tags=x": 3,
        }.items():
            whole = self.get(f"stacks?{query}&with_count=true")
            self.assertEqual((len(whole["stacks"]), whole["count"]), (count, count))
            self.assertEqual(self.by_pages(f"stacks?{query}", "stacks", 2), whole["stacks"], query)
