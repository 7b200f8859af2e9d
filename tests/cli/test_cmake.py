"""mathaudit_add_gate() in a user's project."""

import json
import shutil
import subprocess
from pathlib import Path

from support import PROGRAM, ROOT, Case, main

GATES = """
[defaults]
samples = 2^10
compiler = nvcc
func = sinf
max-abs = 1e-6
[near zero]
range = -pi:pi
[far]
range = 0:131072
"""

TESTS = """
enable_testing()
mathaudit_add_gate(NAME passes FILE "my gates.ini" ONLY "near zero" OPTIONS --backend emu)
mathaudit_add_gate(NAME fails FILE "my gates.ini" OPTIONS --backend emu)
mathaudit_add_gate(NAME unmeasured OPTIONS --func sinf --samples 9 --compiler nvcc --no-bench
  --min-speedup 2)
"""


def tool(*arguments):
    return subprocess.run(list(map(str, arguments)), capture_output=True, text=True, check=False)


class Package(Case):
    def configure(self, text, *options):
        source = self.folder()
        (source / "my gates.ini").write_text(GATES)
        (source / "CMakeLists.txt").write_text(
            f"cmake_minimum_required(VERSION 3.22)\nproject(user NONE)\n{text}"
        )
        return source / "build", tool("cmake", "-S", source, "-B", source / "build", *options)

    def test_an_installed_package_works_after_it_is_moved(self):
        prefix, moved = self.folder() / "first", self.folder() / "moved here"
        installed = tool("cmake", "--install", Path(PROGRAM).parent, "--prefix", prefix)
        self.assertEqual(installed.returncode, 0, installed.stderr)
        shutil.move(prefix, moved)
        build, done = self.configure(
            "find_package(mathaudit 0.1 REQUIRED)" + TESTS, f"-DCMAKE_PREFIX_PATH={moved}"
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        report = tool("ctest", "--test-dir", build, "-L", "mathaudit", "--output-on-failure").stdout
        self.assertRegex(report, r"passes \.+ +Passed")
        self.assertRegex(report, r"fails \.+\*+Failed[\s\S]*holds for x in 0:")
        self.assertRegex(report, r"unmeasured \.+\*+Failed[\s\S]*NOT MEASURED")

    def test_fetch_content_gives_the_gates_and_no_other_test(self):
        build, done = self.configure(
            f'include(FetchContent)\nFetchContent_Declare(mathaudit SOURCE_DIR "{ROOT}")\n'
            "FetchContent_MakeAvailable(mathaudit)" + TESTS
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        tests = json.loads(tool("ctest", "--test-dir", build, "--show-only=json-v1").stdout)
        self.assertEqual(
            [test["name"] for test in tests["tests"]], ["passes", "fails", "unmeasured"]
        )
        self.assertIn("mathaudit-build/mathaudit", (build / "CTestTestfile.cmake").read_text())

    def test_a_gate_that_cannot_fail_is_refused(self):
        module = ROOT / "cmake" / "MathauditGate.cmake"
        _, done = self.configure(f'include("{module}")\nmathaudit_add_gate(NAME a OPTIONS --all)')
        self.assertIn("OPTIONS has no limit", done.stderr)


if __name__ == "__main__":
    main()
