"""The command line as a person meets it, on a pseudo-terminal."""

import os
import pty
import re
import select
import signal
import subprocess
import termios

from harness import PROGRAM, HearthCase

QUESTION = r"Go ahead\? \[y/N\] "
COLOUR = r"\x1b\[[0-9;]*m"


class Terminal:
    def __init__(self, case, argv, columns=0, **streams):
        self.keyboard, device = pty.openpty()
        termios.tcsetwinsize(device, (24, columns))
        case.addCleanup(os.close, self.keyboard)
        self.process = subprocess.Popen(
            [PROGRAM, *argv],
            cwd=case.folder,
            env=case.env,
            **{"stdin": device, "stdout": device, "stderr": device, **streams},
        )
        os.close(device)
        case.addCleanup(self.process.wait)
        case.addCleanup(self.process.kill)
        self.bytes = b""

    @property
    def screen(self):
        return self.bytes.decode(errors="replace").replace("\r\n", "\n")

    def read(self):
        """False once the program has closed the terminal."""
        if not select.select([self.keyboard], [], [], 60)[0]:
            raise TimeoutError(self.screen)
        try:
            self.bytes += os.read(self.keyboard, 65536)
        except OSError:
            return False
        return True

    def expect(self, pattern):
        while not re.search(pattern, self.screen):
            if not self.read():
                raise AssertionError(f"{pattern!r} is not in {self.screen!r}")

    def answer(self, text):
        self.expect(QUESTION)
        os.write(self.keyboard, text)

    def finish(self):
        while self.read():
            pass
        return self.process.wait()


class OnATerminal(HearthCase):
    def setUp(self):
        super().setUp()
        self.env["TERM"] = "xterm"
        self.env.pop("NO_COLOR", None)
        self.template("""
            resources:
              app: {type: child.yaml}
            outputs:
              text: {value: "a\\e]0;title\\ab"}
        """)
        self.template(
            "resources:\n  a: {type: OS::Heat::None}\n  b: {type: OS::Heat::None}", "child.yaml"
        )

    def open(self, line, **streams):
        return Terminal(self, line.split(), **streams)

    def screen(self, line, status=0, columns=0):
        terminal = self.open(line, columns=columns)
        self.assertEqual(terminal.finish(), status, terminal.screen)
        return terminal.screen

    def test_resources_are_a_tree(self):
        self.screen("deploy demo -t main.yaml")
        names = [line.split("  ")[0] for line in self.screen("resources demo").splitlines()]
        self.assertEqual(names, ["RESOURCE", "app", "├─ a", "└─ b"])

    def test_deleting_asks_and_only_yes_goes_ahead(self):
        self.deploy()
        for answer, status in [(b"\n", 1), (b"no\n", 1), (b"\x04", 1), (b"Y\n", 0)]:
            self.assertEqual(len(self.resources()), 3)
            terminal = self.open("destroy demo")
            terminal.answer(answer)
            self.assertEqual(terminal.finish(), status, terminal.screen)
            self.assertRegex(terminal.screen, r"delete.* app/a")
        self.assertEqual(self.json("list"), [])

    def test_replacing_asks_unless_told_not_to(self):
        self.deploy()
        before = self.resources()
        terminal = self.open("deploy demo --replace app/a")
        terminal.answer(b"n\n")
        self.assertEqual((terminal.finish(), self.resources()), (1, before))
        self.assertNotRegex(self.screen("deploy demo --replace app/a --yes"), QUESTION)
        self.assertNotEqual(self.resources()["app/a"], before["app/a"])

    def test_the_question_shows_when_errors_go_elsewhere(self):
        self.deploy()
        terminal = self.open("destroy demo", stderr=subprocess.DEVNULL)
        terminal.answer(b"y\n")
        self.assertEqual(terminal.finish(), 0)

    def test_progress_goes_on_during_one_long_step(self):
        self.template("resources:\n  slow: {type: OS::Heat::Delay, properties: {min_wait: 600}}")
        terminal = self.open("deploy demo -t main.yaml")
        terminal.expect(r"(\r\x1b\[K\d+:\d\d \[0/1\] slow){3}")
        terminal.process.send_signal(signal.SIGINT)
        self.assertEqual(terminal.finish(), 1)
        self.assertIn("\x1b[KCREATE_FAILED", terminal.screen)

    def test_progress_never_wraps(self):
        name = "漢字" * 20
        self.template(
            f"resources: {{{name}: {{type: OS::Heat::Delay, properties: {{min_wait: 600}}}}}}"
        )
        terminal = self.open("deploy demo -t main.yaml", columns=21)
        terminal.expect(r"(\r\x1b\[K\d+:\d\d \[0/1\] 漢字漢){2}")

    def test_help_fits_the_width_and_loses_no_word(self):
        for line in ["--help", "deploy --help"]:
            whole = self.hearth(*line.split()).stdout
            for columns in [40, 62, 80]:
                screen = self.screen(line, columns=columns)
                self.assertEqual(screen.split(), whole.split())
                self.assertLessEqual(max(map(len, screen.splitlines())), columns, screen)

    def test_progress_is_plain_lines_elsewhere(self):
        self.template("resources:\n  step: {type: OS::Heat::TestResource}")
        self.assertEqual(
            self.deploy().stderr.splitlines()[1:],
            ["CREATE_IN_PROGRESS  step", "CREATE_COMPLETE     step"],
        )

    def test_colour_unless_refused(self):
        lines = [("preview demo -t main.yaml", 0), ("validate -t absent.yaml", 1)]
        for line, status in lines:
            self.assertRegex(self.screen(line, status), COLOUR)
        for refusal in [{"NO_COLOR": "1"}, {"NO_COLOR": "", "TERM": "dumb"}]:
            self.env.update(refusal)
            for line, status in lines:
                self.assertNotRegex(self.screen(line, status), COLOUR)

    def test_one_output_is_escaped_here_and_exact_on_a_pipe(self):
        self.deploy()
        self.assertNotIn("\x1b", self.screen("outputs demo text"))
        self.assertEqual(self.hearth("outputs", "demo", "text").stdout, "a\x1b]0;title\ab\n")
