"""The man page and bash completion."""

import re
import shutil
import subprocess
import unittest

from support import Case, main

# Outside a real completion compopt would fail, so this one shows what it was asked for.
COMPLETE = """
source "$1"
shift
compopt() { echo "@$2"; }
COMP_WORDS=(mathaudit "$@")
COMP_CWORD=$#
_mathaudit
printf '%s\\n' "${COMPREPLY[@]}"
"""


class ManualCase(Case):
    def commands(self):
        listing = self.output("--help").split("Other commands")[1].split("Options:")[0]
        return ["audit", *re.findall(r"^  (\w+)", listing, re.MULTILINE)]

    def options(self, command):
        return re.findall(r"^  (-[\w-]+)", self.output(command, "--help"), re.MULTILINE)


class ManPage(ManualCase):
    def test_each_command_has_its_options_and_examples(self):
        page = self.output("--generate", "man").replace("\\-", "-").replace("\\(aq", "'")
        common, *rest = page.replace("\\(ha", "^").split("\n.SS ")
        sections = {section.split()[0]: section for section in rest}
        self.assertEqual(list(sections), self.commands())
        for command, section in sections.items():
            for option in self.options(command):
                self.assertIn(f"\\fB{option}\\fR", common + section, command)
            examples = self.output(command, "--help").split("Examples:\n")[1]
            self.assertIn(examples.splitlines()[0].strip(), section)

    @unittest.skipUnless(shutil.which("groff"), "needs groff")
    def test_groff_sets_it_without_a_warning(self):
        done = subprocess.run(
            ["groff", "-man", "-ww", "-Tutf8", "-P-cbou"],
            input=self.output("--generate", "man"),
            capture_output=True,
            encoding="utf-8",
            check=True,
        )
        self.assertEqual(done.stderr, "")
        self.assertIn("mathaudit --func powf --range -1:1", done.stdout)

    def test_another_form_is_refused(self):
        self.assertRefused(["--generate", "zsh"], "'zsh'", "man or bash")


class Completion(ManualCase):
    def setUp(self):
        self.script = self.folder() / "mathaudit"
        self.output("--generate", "bash", "--output", self.script)

    def complete(self, *words):
        command = ["bash", "--norc", "-c", COMPLETE, "bash", self.script, *words]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        self.assertEqual(done.stderr, "")
        return sorted(set(done.stdout.split()))

    def test_commands_and_their_options_are_those_of_the_help(self):
        self.assertEqual(self.complete(""), sorted(self.commands()))
        for command in self.commands():
            self.assertEqual(self.complete(command, "-"), sorted(set(self.options(command))))

    def test_values(self):
        for words, expected in (
            (["--exh"], ["--exhaustive"]),
            (["--func", "tgam"], ["tgamma", "tgammaf"]),
            (["eval", "--func", "sinf,erfcxf"], ["sinf,erfcxf"]),
            (["--variants", "precise,app"], ["precise,approx-div", "precise,approx-sqrt"]),
            (["--backend", "="], ["auto", "emu", "gpu"]),
            (["--backend", "=", "e"], ["emu"]),
            (["--allow", "su"], ["subnormal_input"]),
            (["--deny", "su"], []),
            (["scan", "--format", ""], ["html", "json", "markdown", "sarif", "table"]),
            (["rules", "pow"], ["pow-negative-base"]),
            (["--range", "-"], []),
            (["--all", "--no-b"], ["--no-bench"]),
            (["report", ""], ["@default"]),
            (["--source", ""], ["@default"]),
            (["-I", ""], ["@dirnames"]),
            (["nonsense", "--"], []),
        ):
            self.assertEqual(self.complete(*words), expected, words)


if __name__ == "__main__":
    main()
