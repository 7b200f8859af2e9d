"""The scripts, on stand-in projects that build at once. Nothing is installed."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from support import ROOT, Case, main
from toolkit import NVCC, call, needs_nvcc

PROJECT = """
cmake_minimum_required(VERSION 3.22)
project(stand_in C)
if(BREAK_CONFIGURE)
  message(FATAL_ERROR "broken")
endif()
set(MATHAUDIT_ARCHITECTURES all CACHE STRING "")
add_executable(mathaudit main.c)
target_compile_options(mathaudit PRIVATE ${FLAG})
set(CPACK_GENERATOR TGZ)
include(CPack)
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

    def start(self, script="run", **variables):
        environment = {k: v for k, v in os.environ.items() if not k.startswith("MATHAUDIT")}
        environment |= {
            "MATHAUDIT_NO_APT": "1",
            "PATH": f"{self.tools}:{os.environ['PATH']}",
            "XDG_CACHE_HOME": str(self.cache),
        }
        return subprocess.run(
            [self.checkout / "scripts" / script, "two words"],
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

    def setting(self, name):
        cache = (self.checkout / "build" / "CMakeCache.txt").read_text()
        return re.search(rf"^{name}:\w+=(.*)", cache, re.MULTILINE)[1]

    @needs_nvcc
    def test_it_builds_for_this_machine_and_the_archive_for_all(self):
        self.add_tool("nvcc", f'exec "{os.path.realpath(NVCC)}" "$@"')
        self.add_tool("nvidia-smi", "echo No devices were found; exit 6")
        self.assertEqual(self.start(CUDA_HOME="").stdout, "two words")
        self.assertEqual(self.setting("MATHAUDIT_ARCHITECTURES"), "")
        self.assertTrue(Path(self.setting("CUDAToolkit_ROOT"), "bin", "nvcc.profile").exists())

        self.add_tool("nvidia-smi", "printf '9.0\\n3.5\\n8.6\\n9.0\\n'")
        self.assertIn("GPU", self.assertRuns())
        self.assertEqual(self.setting("MATHAUDIT_ARCHITECTURES"), "86;90")
        self.assertEqual(self.assertRuns(), "")

        self.assertEqual(self.start("bundle").returncode, 0)
        self.assertEqual(self.setting("MATHAUDIT_ARCHITECTURES"), "all")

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


class Layers(Case):
    def faults(self, files):
        folder = self.folder()
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)
        done = call(ROOT / "scripts" / "check-layers", folder)
        self.assertEqual((done.returncode, done.stderr), (bool(done.stdout), ""))
        return done.stdout

    def test_each_rule_is_held(self):
        sound = {
            "core/a.h": "typedef struct A A; // typedef int B;\ntypedef void (*Call)(int n);",
            "ptx/a.h": '#include "core/a.h"\nstruct A { union { int n; } u; };',
            "expr/a.h": '#include "ptx/a.h"\ntypedef struct { int n; } B;',
        } | {f"cli/{n}.c": "json_t *a;" for n in range(30)}
        self.assertEqual(self.faults(sound), "")
        for name, text, fault in [
            ("core/b.c", '#include "ptx/a.h"', "core/b.c includes ptx/a.h, upward"),
            ("core/b.c", '#include "../ptx/a.h"', "upward"),
            ("ptx/b.c", '#include "expr/a.h"', "a loop"),
            ("other/b.c", "", "other is in no layer"),
            ("cli/b.c", "json_t *b;", "31 files"),
            ("cli/b.c", "typedef enum { ONE } B;", "type B is defined in cli/b.c and expr/a.h"),
            ("cli/b.c", "typedef int A[2];", "type A"),
            ("cli/b.c", "typedef int Call(void);", "type Call"),
        ]:
            with self.subTest(text):
                self.assertIn(fault, self.faults(sound | {name: text}))


if __name__ == "__main__":
    main()
