"""scripts/run, on a stand-in project that builds at once. Nothing is installed."""

import os
import shutil
import subprocess

from support import ROOT, Case, main

PROJECT = """
cmake_minimum_required(VERSION 3.22)
project(stand_in C)
if(BREAK_CONFIGURE)
  message(FATAL_ERROR "broken")
endif()
add_executable(mathaudit main.c)
target_compile_options(mathaudit PRIVATE ${FLAG})
"""

MAIN = '#include <stdio.h>\nint main(int n, char **words) { printf("%s", words[n - 1]); return 1; }'

# Stands in for `micromamba create -q -y -p PREFIX`.
INSTALLER = """
mkdir -p "$5/conda-meta" "$5/bin"
printf '#!/bin/sh\\necho release 99.1' >"$5/bin/nvcc"
chmod +x "$5/bin/nvcc"
"""

# All that the scripts use before they have installed anything.
BASICS = [
    "bash",
    "cksum",
    "cut",
    "dirname",
    "flock",
    "grep",
    "ln",
    "mkdir",
    "realpath",
    "rm",
    "sed",
    "sort",
]


class Run(Case):
    def setUp(self):
        self.checkout = self.folder() / "my checkout"
        shutil.copytree(ROOT / "scripts", self.checkout / "scripts")
        (self.checkout / "CMakeLists.txt").write_text(PROJECT)
        (self.checkout / "main.c").write_text(MAIN)
        self.tools = self.folder()
        self.cache = self.folder()
        self.add_tool("micromamba", 'echo "$@"; exit 1')

    def add_tool(self, name, text):
        (self.tools / name).write_text(f"#!/bin/sh\n{text}\n")
        (self.tools / name).chmod(0o755)

    def start(self, **variables):
        environment = {k: v for k, v in os.environ.items() if not k.startswith("MATHAUDIT")}
        environment |= {
            "MATHAUDIT_NO_APT": "1",
            "PATH": f"{self.tools}:{os.environ['PATH']}",
            "XDG_CACHE_HOME": str(self.cache),
        }
        return subprocess.run(
            [self.checkout / "scripts" / "run", "two words"],
            env=environment | variables,
            capture_output=True,
            text=True,
            check=False,
        )

    def assertRuns(self, expected="two words"):
        done = self.start()
        self.assertEqual((done.returncode, done.stdout), (1, expected), done.stderr)
        return done.stderr

    def assertGivesUp(self, message, **variables):
        done = self.start(**variables)
        self.assertEqual((done.returncode, done.stdout), (3, ""), done.stderr)
        self.assertRegex(done.stderr, message)

    def test_it_recovers_from_failures_and_a_move_and_then_is_silent(self):
        self.assertGivesUp("could not configure", MATHAUDIT_CMAKE_OPTIONS="-DBREAK_CONFIGURE=ON")
        self.assertGivesUp("the build failed", MATHAUDIT_CMAKE_OPTIONS="-DFLAG=--no-such-flag")
        self.assertIn("building", self.assertRuns())
        self.assertEqual(self.assertRuns(), "")

        self.checkout = self.checkout.rename(self.checkout.with_name("moved"))
        self.assertRuns()
        (self.checkout / "main.c").write_text("#error unfinished")
        self.assertGivesUp("unfinished")
        (self.checkout / "main.c").write_text(MAIN.replace("%s", "%s!"))
        self.assertEqual(self.assertRuns("two words!"), "")

    def test_a_bare_machine_is_told_what_to_install(self):
        for name in BASICS:
            (self.tools / name).symlink_to(shutil.which(name))
        self.assertGivesUp(
            f"missing: build-essential cmake .*libmpfr-dev[^$]*create .* -p {self.cache}/.* mpfr",
            PATH=str(self.tools),
        )
        (self.tools / "micromamba").unlink()
        self.assertGivesUp("install micromamba, or as root .* libmpfr-dev", PATH=str(self.tools))

    def test_a_missing_toolkit_comes_from_conda_forge(self):
        self.assertGivesUp(
            "missing: the CUDA toolkit, 99.1[^$]*could not supply cuda-version=99.1",
            MATHAUDIT_CUDA="99.1",
        )
        self.assertGivesUp("12.8 or later", MATHAUDIT_CUDA="11.8")
        spaced = str(self.checkout / "deps")
        self.assertGivesUp("path with no space", MATHAUDIT_CUDA="99.1", MATHAUDIT_DEPS=spaced)

    def test_the_toolkit_is_pinned_and_comes_back_after_the_cache_is_cleared(self):
        self.add_tool("micromamba", INSTALLER)
        for _ in range(2):
            done = self.start(MATHAUDIT_CUDA="99.1")
            self.assertEqual(done.stdout, "two words", done.stderr)
            pinned = self.checkout / ".deps/conda/conda-meta/pinned"
            self.assertEqual(pinned.read_text(), "cuda-version 99.1.*\n")
            shutil.rmtree(self.cache / "mathaudit")


if __name__ == "__main__":
    main()
