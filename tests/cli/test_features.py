"""`mathaudit run` finds a planted fault behind each feature of CUDA, on BOTH BACK ENDS."""

import importlib.util
import json
import os
import sys
import tempfile
import unittest
from pathlib import Path

from support import BACKEND, DATA, ON_BACKEND, Case, in_parallel, main, needs_gpu, run
from toolkit import NVCC, must, needs_nvcc

FEATURES = DATA / "programs" / "features"
HEADER = (FEATURES / "features.h").read_text().splitlines()
GUILTY = {("features.h", n) for n, line in enumerate(HEADER, 1) if line.endswith("// guilty")}

COMMON = (
    *("template", "lambda", "constant", "variable", "texture", "pointers", "shared"),
    *("pitched", "managed", "mapped", "pooled", "streams", "threads", "child"),
    *("half", "bfloat16", "double", "integer"),
)

BUILD_EXTENSION = """
import sys
from torch.utils.cpp_extension import load
print(load("planted", sys.argv[1:], is_python_module=False))
"""
USE_EXTENSION = """
import sys, torch
torch.ops.load_library({library!r})
bases = -torch.ones(64, 3, device="cuda") @ torch.ones(3, device="cuda")
squares = torch.zeros(64, device="cuda")
torch.ops.planted.add_squares(squares, bases)
sys.exit(bool(((squares * 2).cpu() - 18).abs().max() > 1e-3))
"""


def blamed(row):
    return {(Path(site["file"]).name, site["line"]) for site in row["blame"]}


class Features(Case):
    def row(self, result, name):
        rows = [row for row in result["kernels"] if name in row["name"]]
        self.assertTrue(rows, result["reason"])
        return max(rows, key=lambda row: row["new_nan"])

    def assert_found(self, result, feature, verdict="breaks"):
        row = self.row(result, f"on_{feature}")
        found = row["verdict"], row["reason"], row["noise"], blamed(row)
        self.assertEqual(found, (verdict, None, 0, GUILTY))
        self.assertEqual([float.fromhex(value) for value in row["blame"][0]["at"]], [-3, 2])

    def assert_ends_with(self, result, nans):
        fast = result["programs"][1]
        self.assertEqual(result["reason"], None)
        self.assertEqual((fast["exit"], fast["new_nan"], blamed(fast)), (0, nans, GUILTY))


@needs_nvcc
class Common(Features):
    def test_each_fault_is_found_in_its_launch_and_at_the_end(self):
        def audit(features):
            words = FEATURES / "common.cu", "--build-flags=--extended-lambda", "--format=json"
            return json.loads(self.output("run", ON_BACKEND, *words, "--", *features))

        # On a GPU, blame waits about a second for ptxas in each kernel.
        groups = [COMMON[:6], COMMON[6:12], COMMON[12:]] if BACKEND == "gpu" else [COMMON]
        for features, result in zip(groups, in_parallel(audit, groups), strict=True):
            for name in features:
                with self.subTest(name):
                    self.assert_found(result, name, "differs" if name == "integer" else "breaks")
            # Each returns 64 values, but there are four threads, and integers have no NaN.
            threads, integers = "threads" in features, "integer" in features
            self.assert_ends_with(result, 64 * (len(features) + 3 * threads - integers))
            self.assertEqual(result["programs"][1]["integers_changed"], 64 * integers)


@needs_gpu
@needs_nvcc
class GpuOnly(Features):
    """The program is built with the flag and the static runtime, for nvcc's default target."""

    PLAIN = "cooperative attributes registered reserved captured node cublas"

    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        here = Path(scratch.name)
        words = "--use_fast_math", FEATURES / "gpu_only.cu", "-lcublas"
        must(NVCC, *words, folder=here)
        (here / "log").write_text(f"nvcc {words[0]} '{words[1]}'")
        options = {"light": ["--min-speedup=1.001"], "heavy": ["--min-speedup=1.5"]}

        def audit(name):
            words = (
                "-p",
                "log",
                "--format=json",
                *options.get(name, []),
                "--",
                "./a.out",
                *name.split(),
            )
            return run("run", ON_BACKEND, *words, cwd=here, timeout=300)

        names = cls.PLAIN, "surface", "crash", "trap", "atomics", *options
        cls.audits = dict(zip(names, in_parallel(audit, names), strict=True))

    def result(self, name, status=0):
        done = self.audits[name]
        self.assertIn(done.returncode, (0, 3) if status is None else (status,), done.stderr)
        return json.loads(done.stdout)

    def test_each_fault_is_found_in_its_launch_and_at_the_end(self):
        result = self.result(self.PLAIN)
        for feature in self.PLAIN.split():
            with self.subTest(feature):
                self.assert_found(result, feature)
        self.assertEqual(self.row(result, "on_captured")["launches"], 3)
        self.assert_ends_with(result, 64 * len(self.PLAIN.split()))

    def test_a_surface_is_compared_or_unknown_with_the_reason(self):
        result = self.result("surface", status=None)
        (row,) = result["kernels"]
        self.assertIn(result["verdict"], ("breaks", "unknown"))
        if row["verdict"] == "unknown":
            self.assertIn("surface", row["reason"])
        else:
            self.assert_found(result, "surface")

    def test_the_kernels_of_a_library_count_in_the_time(self):
        result = self.result(self.PLAIN)
        self.assertLess(sum(row["share"] for row in result["kernels"]), 0.5)
        self.assertAlmostEqual(result["programs"][1]["speedup"], 1, delta=0.1)
        self.assertRegex(result["environment"]["notes"][0], r"no source, which take [5-9]\d%")

    def test_a_crash_or_a_trap_loses_nothing_that_was_measured(self):
        crash = self.result("crash")
        self.assert_found(crash, "crash")
        self.assertRegex(crash["programs"][1]["reason"], "signal 11.*on_crash")
        trap = self.result("trap")
        self.assertEqual(self.row(trap, "on_trap")["verdict"], "breaks")
        self.assertIn(self.row(trap, "after_trap")["verdict"], ("same", "close"))
        self.assertEqual(blamed(self.row(trap, "on_trap")), GUILTY)
        self.assertIn("on_trap", trap["programs"][1]["reason"])

    def test_the_noise_of_atomics_is_not_blamed_on_the_flag(self):
        result = self.result("atomics")
        for row in result["kernels"][0], result["programs"][1]:
            self.assertEqual((row["verdict"], row["blame"]), ("noisy", []))
            self.assertGreater(row["noise"], 1e-4)

    def test_a_gain_is_measured_and_one_within_noise_passes_no_limit(self):
        heavy = self.result("heavy")["programs"][1]
        self.assertEqual((heavy["speedup_source"], heavy.get("within_noise")), ("measured", None))
        self.assertGreater(heavy["speedup"] * (1 - heavy["speedup_spread"]), 1.5)
        self.assertEqual([site["operation"] for site in heavy["reached"]], ["powf"])
        self.assertIn("logf", [site["operation"] for site in heavy["unreached"]])
        light = self.result("light", status=1)
        self.assertEqual((light["verdict"], light["programs"][1]["within_noise"]), ("same", True))
        self.assertIn("within noise", light["failures"][0])


@needs_gpu
@needs_nvcc
class Libraries(Features):
    def test_kernels_of_thrust_and_cub_in_a_build_for_two_targets(self):
        here = self.folder()
        targets = "-gencode=arch=compute_75,code=compute_75", "-gencode=arch=compute_80,code=sm_80"
        source = FEATURES / "algorithms.cu"
        must(NVCC, *targets, source, folder=here)
        log = f"nvcc {' '.join(targets)} '{source}'"
        words = "run", ON_BACKEND, "-p", "-", "--format=json", "--", "./a.out"
        result = json.loads(self.output(*words, input=log, cwd=here))
        self.assert_found(result, "thrust")
        self.assert_found(result, "cub")
        self.assert_ends_with(result, 65)

    @unittest.skipUnless(importlib.util.find_spec("torch"), "needs PyTorch")
    def test_an_extension_of_pytorch_is_found_behind_python(self):
        environment = {"TORCH_EXTENSIONS_DIR": str(self.folder()), **os.environ}
        sources = FEATURES / "binding.cpp", FEATURES / "extension.cu"
        built = must(sys.executable, "-c", BUILD_EXTENSION, *sources, environment=environment)
        library = Path(built.splitlines()[-1])
        log = library.parent / "commands.log"
        log.write_text(must("ninja", "-t", "commands", folder=library.parent))
        script = self.folder() / "use.py"
        script.write_text(USE_EXTENSION.format(library=str(library)))
        words = "run", ON_BACKEND, "-p", log, "--format=json", "--", sys.executable, script
        result = json.loads(self.output(*words))
        self.assert_found(result, "extension")
        self.assert_ends_with(result, 64)
        self.assertEqual(len(result["kernels"]), 1)
        self.assertIn("no source", result["environment"]["notes"][0])


if __name__ == "__main__":
    main()
