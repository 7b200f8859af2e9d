"""The installed CMake package in a user's project, and the rule that builds device code."""

import re
import shutil

from support import BUILD, PROGRAM, ROOT, main
from toolkit import NVCC, call, must, needs_nvcc
from users_project import TESTS, ProjectCase

SCAN = """
include("{root}/cmake/MathauditGate.cmake")
add_executable(mathaudit::mathaudit IMPORTED)
set_target_properties(mathaudit::mathaudit PROPERTIES IMPORTED_LOCATION "{program}")
enable_testing()
mathaudit_add_gate(NAME scan OPTIONS scan "{root}/examples/loss.cu" --fail-on error)
"""

IMAGE = """
set(PROJECT_SOURCE_DIR "{root}")
set(PROJECT_BINARY_DIR "${{CMAKE_BINARY_DIR}}/with a space")
set(MATHAUDIT_ARCHITECTURES 90 CACHE STRING "")
set(CUDAToolkit_NVCC_EXECUTABLE "{nvcc}")
include("{root}/cmake/DeviceCode.cmake")
add_library(images STATIC)
set_target_properties(images PROPERTIES LINKER_LANGUAGE C)
mathaudit_device_image(images loss "{root}/examples/loss.cu")
"""


class Package(ProjectCase):
    def test_an_installed_package_works_after_it_is_moved(self):
        prefix, moved = self.folder() / "first", self.folder() / "moved here"
        must("cmake", "--install", BUILD, "--prefix", prefix)
        shutil.move(prefix, moved)
        build, done = self.configure(
            "find_package(mathaudit 0.1 REQUIRED)" + TESTS, f"-DCMAKE_PREFIX_PATH={moved}"
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertGatesWork(build)

    def test_a_gate_that_cannot_fail_is_refused(self):
        module = ROOT / "cmake" / "MathauditGate.cmake"
        _, done = self.configure(f'include("{module}")\nmathaudit_add_gate(NAME a OPTIONS --all)')
        self.assertIn("OPTIONS has no limit", done.stderr)

    @needs_nvcc
    def test_a_scan_is_a_gate(self):
        build, done = self.configure(SCAN.format(root=ROOT, program=PROGRAM))
        self.assertEqual(done.returncode, 0, done.stderr)
        report = call("ctest", "--test-dir", build, "--output-on-failure").stdout
        self.assertRegex(report, r"scan \.+\*+Failed[\s\S]*pow-negative-base")


@needs_nvcc
class DeviceCode(ProjectCase):
    def test_an_image_never_outlives_the_toolkit_that_results_name(self):
        version = re.search(r"V(\d+)\.(\d+)\.(\d+)", must(NVCC, "--version")).groups()
        parts = zip(("MAJOR", "MINOR", "PATCH"), version, strict=True)
        options = [f"-DCUDAToolkit_VERSION_{part}={number}" for part, number in parts]
        build, done = self.configure(IMAGE.format(root=ROOT, nvcc=NVCC), *options, languages="C")
        self.assertEqual(done.returncode, 0, done.stderr)
        must("cmake", "--build", build)

        must("cmake", "-DCUDAToolkit_VERSION_MAJOR=11", build)
        done = call("cmake", "--build", build)
        self.assertIn("nvcc is no longer", done.stdout + done.stderr)


if __name__ == "__main__":
    main()
