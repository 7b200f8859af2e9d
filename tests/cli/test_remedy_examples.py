"""The two classic remedies and mathaudit::precise, on BOTH BACK ENDS."""

import re
import shlex
import unittest

from support import BACKEND, BUILD, ROOT, Case, emulator_only, has_gpu, main
from toolkit import INCLUDE, NVCC, call, machine_code, must, needs_disassembler, needs_nvcc

EXAMPLES = ROOT / "examples" / "remedies"
LIBRARY = BUILD / "precise" / "libmathaudit_precise.a"


def audit_in_comment(example):
    text = (EXAMPLES / example).read_text().replace("\\\n//", "")
    return [*shlex.split(re.search(r"//\s+mathaudit (.*)", text)[1]), "--samples", "2^16"]


@needs_nvcc
class Examples(Case):
    def test_each_passes_the_audit_in_its_comment(self):
        for example in ("two_units.cu", "by_hand.cu"):
            for result in self.audit(*audit_in_comment(example), cwd=EXAMPLES).values():
                self.assertEqual(result["gate"]["verdict"], "pass")

    @emulator_only
    def test_the_same_audit_fails_the_flag_without_a_remedy(self):
        arguments = [*audit_in_comment("by_hand.cu"), "--variants", "fast"]
        fast = self.audit(*arguments, cwd=EXAMPLES, status=1)["fast"]
        self.assertEqual(fast["findings"][0]["kind"], "spurious_nan")

    @emulator_only
    def test_wrappers_in_a_fast_unit_give_the_bits_of_the_precise_build(self):
        for name in ("cosf", "exp10f", "expf", "log10f", "log2f", "logf", "sinf", "tanf", "tanhf"):
            sample = ("--samples", "2^12", "--digest-only", "--variants")
            wrapped = self.audit("--expr", f"mathaudit::precise_{name}(x)", *sample, "fast")
            plain = self.audit("--expr", f"{name}(x)", *sample, "precise")
            self.assertEqual(wrapped["fast"]["digest"], plain["precise"]["digest"], name)

    @emulator_only
    def test_they_build_against_the_installed_package(self):
        prefix, build = self.folder(), self.folder()
        must("cmake", "--install", BUILD, "--prefix", prefix)
        options = (f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_CUDA_COMPILER={NVCC}")
        must("cmake", "-S", EXAMPLES, "-B", build, *options)
        must("cmake", "--build", build)
        for program in ("two_units", "by_hand"):
            done = call(build / program)
            self.assertEqual(done.returncode, 0 if has_gpu() else 3, done.stdout)

    @needs_disassembler
    @emulator_only
    def test_the_library_holds_nothing_for_link_time_flags_to_change(self):
        self.assertNotIn("nvvm", must("cuobjdump", "--all-fatbin", LIBRARY).lower())
        code = machine_code(LIBRARY)["_ZN9mathaudit12precise_logfEf"]
        self.assertIn("FFMA", code)
        self.assertEqual([name for name in code if "FTZ" in name or "MUFU" in name], [])

    @unittest.skipUnless(BACKEND == "gpu" and LIBRARY.exists(), "needs a GPU and the build folder")
    def test_link_time_flags_reach_a_copy_of_the_source_but_not_the_library(self):
        program = self.folder() / "two_units"
        lto = (NVCC, "-arch=native", "-rdc=true", "-dlto", "--use_fast_math", "-I", INCLUDE)
        for wrappers, status in ((ROOT / "precise" / "wrappers.cu", 1), (LIBRARY, 0)):
            must(*lto, EXAMPLES / "two_units.cu", wrappers, "-o", program)
            done = call(program)
            self.assertEqual(
                (done.returncode, "have reached" in done.stdout), (status, status == 1)
            )


if __name__ == "__main__":
    main()
