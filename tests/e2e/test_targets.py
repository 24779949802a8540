"""--target, --exclude, --replace and --target-dependents."""

from effects import EffectsCase, attr, group, param, ref, resource, thing

DEPLOY = ("deploy", "demo", "-t", "main.yaml")
DESTROY = ("destroy", "demo")


class Tree(EffectsCase):
    """net <- app/db <- app/web <- dns, and apart from them app/cache and pool/0 and pool/1."""

    def setUp(self):
        super().setUp()
        version = param("v")
        self.stack(
            "app.yaml",
            parameters=["v", "net"],
            outputs={"web": ref("web")},
            db=thing("db", value=version, shape=param("net")),
            web=thing("web", value=version, depends_on="db"),
            cache=thing("cache", value=version),
        )
        self.stack(
            parameters={"v": {"type": "string", "default": "1"}},
            net=thing("net", value=version),
            app=resource("app.yaml", v=version, net=attr("net", "name")),
            dns=thing("dns", value=version, metadata={"web": attr("app", "web")}),
            pool=group(2, thing("m%index%", value=version)),
        )


class FirstDeployment(Tree):
    def test_a_target_brings_the_stacks_around_it_and_nothing_else(self):
        self.assertEqual(self.preview("--target", "pool/1"), {"pool": "create", "pool/1": "create"})
        self.deploy("--target", "pool/1")
        self.assertEqual(set(self.resources()), {"pool", "pool/1"})
        self.assertEqual(self.world(), ["m1=1"])
        self.converges([f"{name}=1" for name in ("cache", "db", "dns", "m0", "m1", "net", "web")])

    def test_a_target_that_needs_what_is_not_deployed_says_what_to_add(self):
        self.assertIn("add --target net", self.deploy("--target", "app/db", status=1).stderr)
        self.assertFalse(self.db.exists())
        self.deploy("--target", "app/db", "--target", "net")
        self.assertEqual(self.steps(), ["create net", "create db"])

    def test_what_needs_an_excluded_resource_is_left_out_with_a_warning(self):
        self.assertIn("needs net", self.deploy("--exclude", "net").stderr)
        self.assertEqual(self.world(), ["m0=1", "m1=1"])

    def test_what_needs_an_excluded_nested_resource_is_left_out_too(self):
        self.deploy("--exclude", "app/web")
        self.assertEqual(self.world(), ["cache=1", "db=1", "m0=1", "m1=1", "net=1"])


class Deployed(Tree):
    def setUp(self):
        super().setUp()
        self.deploy()
        self.steps()

    def check_updates(self, paths, *argv):
        """Everything would change. Only `paths` are previewed, and only their rows are touched."""
        argv = ("--parameter", "v=2", *argv)
        before = self.rows()
        self.assertEqual(self.preview(*argv), dict.fromkeys(paths, "update"))
        self.deploy(*argv)
        after = self.rows()
        self.assertEqual({path for path in before if before[path] != after[path]}, set(paths))
        self.assertEqual(len(self.steps()), len(set(paths) - {"app", "pool"}))
        self.converges(
            [f"{name}=1" for name in ("cache", "db", "dns", "m0", "m1", "net", "web")],
        )

    def test_one_resource(self):
        self.check_updates(["net"], "--target", "net")

    def test_inside_a_nested_stack_and_a_group(self):
        self.check_updates(["app/web", "pool/0"], "--target", "app/web", "--target", "pool/0")

    def test_a_nested_stack_stands_for_all_that_it_holds(self):
        self.check_updates(["app", "app/db", "app/web", "app/cache"], "--target", "app")

    def test_a_star_stays_within_one_name(self):
        self.check_updates(["dns"], "--target", "d*")

    def test_two_stars_cross_levels(self):
        self.check_updates(["app/db", "app/web"], "--target", "**b")

    def test_exclude_wins_over_target(self):
        self.check_updates(["app/db", "app/web"], "--target", "app/*", "--exclude", "*/cache")

    def test_exclude_alone(self):
        self.check_updates(
            ["net", "dns", "pool", "pool/1"], "--exclude", "app", "--exclude", "pool/0"
        )

    def test_dependents_are_followed_out_of_a_nested_stack(self):
        self.check_updates(
            ["app/db", "app/web", "dns"], "--target", "app/db", "--target-dependents"
        )

    def test_dependents_are_followed_into_a_nested_stack(self):
        self.check_updates(
            ["net", "app", "app/db", "app/web", "app/cache", "dns"],
            *("--target", "net", "--target-dependents"),
        )

    def test_the_rest_follows_at_the_next_deploy(self):
        self.deploy("--parameter", "v=2", "--target", "app/web")
        self.steps()
        self.hearth("deploy", "demo")
        self.assertEqual(len(self.steps()), 6)
        self.assertEqual({each[-2:] for each in self.world()}, {"=2"})

    def test_a_pattern_that_matches_nothing_is_refused_with_a_suggestion(self):
        commands = [(*DEPLOY, "--parameter", "v=2"), DESTROY, ("refresh", "demo")]
        for command in [*commands, ("preview", "demo")]:
            for option in ("--target", "--exclude"):
                with self.subTest(command=command[0], option=option):
                    errors = self.refused(*command, "--target", "net", option, "app/cahce")
                    self.assertRegex(errors, 'app/cahce matches no resource.*"app/cache"')
        for pattern in ("web", "wbe", "demo/app/web"):
            self.assertIn('"app/web"', self.refused(*DEPLOY, "--replace", pattern))
        self.assertEqual(self.steps(), [])

    def test_replace_takes_globs(self):
        before = self.ids()
        self.assertEqual(
            self.preview("--replace", "pool/*"), {"pool/0": "replace", "pool/1": "replace"}
        )
        self.deploy("--replace", "pool/*")
        after = self.ids()
        self.assertEqual({p for p in before if before[p] != after[p]}, {"pool/0", "pool/1"})
        self.assertCountEqual(self.steps(), ["create m0", "create m1", "delete m0", "delete m1"])

    def test_replacing_a_nested_stack_replaces_all_that_it_holds(self):
        paths = ["app", "app/db", "app/web", "app/cache"]
        self.assertEqual(
            self.preview("--replace", "app"), dict.fromkeys(paths, "replace") | {"dns": "update"}
        )
        before = self.ids(), self.world()
        self.deploy("--replace", "app")
        after = self.ids()
        self.assertCountEqual([path for path in after if before[0][path] != after[path]], paths)
        self.assertEqual(self.world(), before[1])

    def test_a_replacement_that_the_targets_leave_out_is_refused(self):
        self.assertIn("--replace", self.refused(*DEPLOY, "--replace", "dns", "--target", "net"))
        self.assertIn("--replace", self.refused(*DEPLOY, "--replace", "dns", "--exclude", "dns"))

    def test_an_old_instance_waits_for_dependents_that_are_left_alone(self):
        errors = self.deploy("--replace", "app/db", "--target", "app/db").stderr
        self.assertIn("its old instance is not deleted", errors)
        self.assertEqual(self.pending_deletes(), ["app/db"])
        self.deploy()
        self.assertEqual(self.steps(), ["create db", "delete db"])

    def test_only_targets_are_deleted_when_the_template_drops_them(self):
        self.stack(parameters=["v"], net=thing("net", value="1"))
        self.assertEqual(self.preview("--target", "pool/1"), {"pool/1": "delete"})
        self.deploy("--target", "pool/1")
        self.assertEqual(self.steps(), ["delete m1"])

    def check_destroys(self, paths, *argv):
        before = self.rows()
        self.hearth(*DESTROY, *argv)
        self.assertEqual(self.rows(), {p: row for p, row in before.items() if p not in paths})

    def test_destroy_takes_targets_and_the_next_deploy_restores_them(self):
        self.check_destroys(["dns", "pool/1"], "--target", "dns", "--target", "pool/1")
        self.assertEqual(self.preview(), {"dns": "create", "pool/1": "create"})

    def test_destroying_what_others_need_is_refused_naming_them(self):
        errors = self.refused(*DESTROY, "--target", "app/db")
        self.assertRegex(errors, r"\bapp/web\b")
        self.assertRegex(errors, r"\bdns\b")
        self.assertIn("--target-dependents", errors)
        self.assertNotIn("cache", errors)

    def test_destroy_with_dependents_goes_in_order(self):
        self.check_destroys(
            ["app/db", "app/web", "dns"], "--target", "app/db", "--target-dependents"
        )
        self.assertEqual(self.steps(), ["delete dns", "delete web", "delete db"])

    def test_an_excluded_dependent_stops_a_destroy(self):
        argv = ("--target", "net", "--target-dependents", "--exclude")
        self.assertIn("dns", self.refused(*DESTROY, *argv, "dns"))
        self.assertIn("stop excluding", self.refused(*DESTROY, *argv, "app/web"))

    def test_destroy_spares_what_is_excluded_and_what_that_needs(self):
        self.check_destroys(["dns", "app/cache", "pool", "pool/0", "pool/1"], "--exclude", "*/web")
        self.assertEqual(self.world(), ["db=1", "net=1", "web=1"])

    def test_advice_after_a_failed_destroy_does_not_widen_it(self):
        self.tell("fail", "delete dns")
        errors = self.hearth(*DESTROY, "--target", "dns", status=1).stderr
        self.assertNotRegex(errors, r"(?m)hearth destroy demo$")

    def test_refresh_reads_only_what_is_selected(self):
        for argv, names in {
            ("--target", "pool/*"): ["m0", "m1"],
            ("--target", "app", "--exclude", "app/db"): ["cache", "web"],
            ("--target", "app/db", "--target-dependents"): ["db", "web", "dns"],
        }.items():
            with self.subTest(argv):
                self.hearth("refresh", "demo", *argv)
                self.assertCountEqual(self.steps(), [f"read {name}" for name in names])
