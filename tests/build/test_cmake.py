"""The installed CMake package in a user's project, and the rule that builds device code."""

import re
import shutil
import struct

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

RUN = """
enable_language(CUDA)
add_executable(train "{root}/examples/train.cu")
set_target_properties(train PROPERTIES CUDA_RUNTIME_LIBRARY Shared CUDA_ARCHITECTURES 90-virtual)
mathaudit_add_run_gate(NAME plain TARGET train ARGS 2)
"""

IMAGE = """
set(PROJECT_SOURCE_DIR "{root}")
set(PROJECT_BINARY_DIR "${{CMAKE_BINARY_DIR}}/with a space")
set(CUDAToolkit_NVCC_EXECUTABLE "{nvcc}")
include("{root}/cmake/DeviceCode.cmake")
add_library(images STATIC)
set_target_properties(images PROPERTIES LINKER_LANGUAGE C)
mathaudit_device_image(images loss "{root}/examples/loss.cu")
"""


PTX, MACHINE_CODE = 1, 2


def contents(fatbin):
    """The kind and architecture of each entry."""
    data, found = fatbin.read_bytes(), set()
    (at,) = struct.unpack_from("<H", data, 6)
    while at < len(data):
        kind, header, size, arch = struct.unpack_from("<H2xIQ12xI", data, at)
        found.add((kind, arch))
        at += header + size
    return found


def functions(ptx):
    """Each function's text, less the numbers that count through the whole file."""
    text = re.sub(r"(\$L__BB|__local_depot|callseq )\d+", r"\1", ptx.read_text())
    return set(re.findall(r"^(?:\.visible )?\.func[^;{]*\{.*?^\}", text, re.DOTALL | re.MULTILINE))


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
    def test_a_scan_and_a_whole_program_are_gates(self):
        build, done = self.configure((SCAN + RUN).format(root=ROOT, program=PROGRAM))
        self.assertEqual(done.returncode, 0, done.stderr)
        must("cmake", "--build", build)
        report = call("ctest", "--test-dir", build, "--output-on-failure").stdout
        self.assertRegex(report, r"scan \.+\*+Failed[\s\S]*pow-negative-base")
        self.assertRegex(report, r"plain \.+\*+Failed[\s\S]*loss gives \d+ new NaNs")


@needs_nvcc
class DeviceCode(ProjectCase):
    def test_the_emulator_gets_the_functions_that_the_gpu_gets(self):
        for unit in ("precise_unit", "fast_unit"):
            kept = list(BUILD.glob(f"device/{unit}/unit*.ptx"))
            kept = [path for path in kept if re.search(r"\.target sm_90\b", path.read_text())]
            if not kept:
                self.skipTest("this build holds no code for sm_90")
            emulated = functions(BUILD / f"device/{unit}_ptx/functions.ptx")
            self.assertGreater(len(emulated), 200)
            newest = max(kept, key=lambda path: path.stat().st_mtime)
            self.assertTrue(emulated == functions(newest), unit)

    def test_an_image_has_its_targets_and_never_outlives_its_toolkit(self):
        version = re.search(r"V(\d+)\.(\d+)\.(\d+)", must(NVCC, "--version")).groups()
        parts = zip(("MAJOR", "MINOR", "PATCH"), version, strict=True)
        options = [f"-DCUDAToolkit_VERSION_{part}={number}" for part, number in parts]
        build, done = self.configure(IMAGE.format(root=ROOT, nvcc=NVCC), *options, languages="C")
        self.assertEqual(done.returncode, 0, done.stderr)
        must("cmake", "--build", build)
        image = build / "with a space/device/loss/image.fatbin"
        targets = {(MACHINE_CODE, arch) for arch in (75, 80, 90, 120)}
        self.assertEqual(contents(image), targets | {(PTX, 75), (PTX, 90)})
        must("cmake", "-DMATHAUDIT_ARCHITECTURES=", build)
        must("cmake", "--build", build)
        self.assertEqual(contents(image), {(PTX, 75)})

        must("cmake", "-DCUDAToolkit_VERSION_MAJOR=11", build)
        done = call("cmake", "--build", build)
        self.assertIn("nvcc is no longer", done.stdout + done.stderr)


if __name__ == "__main__":
    main()
