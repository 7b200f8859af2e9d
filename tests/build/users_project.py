"""A user's CMake project with gates, and what CTest must say of them."""

import re

from support import BUILD, Case
from toolkit import call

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


def settings(*names):
    """The options that repeat these settings of the build under test."""
    cache = (BUILD / "CMakeCache.txt").read_text()
    found = re.findall(rf"^({'|'.join(names)}):\w+=(.+)$", cache, re.MULTILINE)
    return [f"-D{name}={value}" for name, value in found]


class ProjectCase(Case):
    def configure(self, text, *options, languages="NONE"):
        source = self.folder()
        (source / "my gates.ini").write_text(GATES)
        (source / "CMakeLists.txt").write_text(
            f"cmake_minimum_required(VERSION 3.22)\nproject(user {languages})\n{text}"
        )
        return source / "build", call("cmake", "-S", source, "-B", source / "build", *options)

    def assertGatesWork(self, build):
        report = call("ctest", "--test-dir", build, "--output-on-failure").stdout
        self.assertRegex(report, r"passes \.+ +Passed")
        self.assertRegex(report, r"fails \.+\*+Failed[\s\S]*holds for x in 0:")
        self.assertRegex(report, r"unmeasured \.+\*+Failed[\s\S]*NOT MEASURED")
        self.assertIn("2 tests failed out of 3", report)
