"""mathaudit/vec.cuh, on the host and on BOTH BACK ENDS."""

import re
from collections import Counter

from support import DATA, Case, emulator_only, main
from toolkit import INCLUDE, NVCC, call, machine_code, must, needs_disassembler, needs_nvcc

VALUES = DATA / "vec" / "values.cu"
COMPILE = (NVCC, "-arch=sm_90", "-I", INCLUDE, "--Werror=all-warnings")

# Declared as NVIDIA's helper_math.h declares its own.
OTHER_HEADER = """
inline __host__ __device__ float3 operator+(float3 a, float3 b) {
    return make_float3(a.x + b.x, a.y + b.y, a.z + b.z);
}
inline __host__ __device__ void operator*=(float3 &a, float b) { a.x *= b; a.y *= b; a.z *= b; }
inline __host__ __device__ float dot(float3 a, float3 b) { return a.x*b.x + a.y*b.y + a.z*b.z; }
"""


@needs_nvcc
class Vec(Case):
    def compile(self, text):
        folder = self.folder()
        (folder / "try.cu").write_text(text)
        return call(*COMPILE, "-ptx", "try.cu", folder=folder)

    def assertPairsAlike(self, kernels):
        names = [name.removeprefix("vector_") for name in kernels if name.startswith("vector_")]
        self.assertEqual(len(names), 13)
        for name in names:
            self.assertGreater(len(kernels[f"vector_{name}"]), 5)
            self.assertEqual(
                Counter(kernels[f"vector_{name}"]), Counter(kernels[f"scalar_{name}"]), name
            )

    @needs_disassembler
    @emulator_only
    def test_same_machine_code_as_by_component(self):
        cubin = self.folder() / "pairs.cubin"
        for flags in ((), ("--use_fast_math",)):
            must(*COMPILE, *flags, "-cubin", DATA / "vec" / "pairs.cu", "-o", cubin)
            self.assertPairsAlike(machine_code(cubin))

    @emulator_only
    def test_same_ptx_as_by_component(self):
        ptx = self.folder() / "pairs.ptx"
        must(*COMPILE, "-ptx", DATA / "vec" / "pairs.cu", "-o", ptx)
        # ptxas removes moves, and a load or a store may be spelled with either type.
        pattern = r"^\s+(?!mov)([a-z][\w.]*?)(?:\.[fub]\d+)*[ \t;]"
        kernels = ptx.read_text().split(".entry ")[1:]
        self.assertPairsAlike(
            {k.split("(")[0]: re.findall(pattern, k, re.MULTILINE) for k in kernels}
        )

    @emulator_only
    def test_values_on_the_host_under_a_plain_compiler(self):
        program = self.folder() / "values"
        plain = ("-x", "c++", "-O2", "-cudart=none")
        must(NVCC, *plain, "-DWITH_MAIN", "-I", INCLUDE, VALUES, "-o", program)
        self.assertEqual(must(program), "0\n")

    def test_values_on_the_device_under_both_compilers(self):
        for compiler in ("nvcc", "nvrtc"):
            subject = ("--source", VALUES, "--entry", "failing_line", "--compiler", compiler)
            values = self.evaluate(*subject, "--at", "1")[0]["values"]
            self.assertEqual([float.fromhex(value) for value in values.values()], [0, 0])

    def test_precise_forms_stay_precise_in_a_fast_unit(self):
        source = self.folder() / "forms.cu"
        source.write_text(
            "#include <mathaudit/vec.cuh>\n"
            "__device__ float f(float x) { return precise_pow(mathaudit::vec2(1, x), 3).y; }\n"
        )
        point = self.evaluate("--source", source, "--entry", "f", "--at", "-2")[0]
        self.assertEqual(float.fromhex(point["values"]["fast"]), -8)

    @emulator_only
    def test_what_must_not_compile(self):
        for statement, message in (
            ("a.xx = make_float2(1, 2)", "repeats a component"),
            ("a.xyx = a.xyx", "repeats a component"),
            ("a.zwz *= 2", "repeats a component"),
            ("a = a.xy + a.xyz", 'no operator "+"'),
        ):
            function = f"__device__ void f(mathaudit::vec4 &a) {{ {statement}; }}"
            done = self.compile("#include <mathaudit/vec.cuh>\n" + function)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(message, done.stderr)

    @emulator_only
    def test_beside_other_operators(self):
        use = """#include <mathaudit/vec.cuh>
            using namespace mathaudit;
            __global__ void f(float3 *p, vec4 v) {
                p[0] = p[1] + p[2];
                p[0] *= dot(p[1], p[2]) + dot(v.xyz, p[1]);
                p[1] = v.zyx - p[0];
            }"""
        switch = "#define MATHAUDIT_VEC_NO_OPERATORS\n"
        for text in (switch + OTHER_HEADER + use, OTHER_HEADER + use):
            done = self.compile(text)
            self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn('no operator "+"', self.compile(switch + use).stderr)


if __name__ == "__main__":
    main()
