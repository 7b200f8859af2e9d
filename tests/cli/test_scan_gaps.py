"""Code that a scan could pass over: other targets and compilers, dropped and unused functions."""

import json

from support import Case, main

GATE = ("--fail-on", "error")
SM_80 = ("--arch", "sm_80")
SQUARE = "__global__ void k(float *p) { *p = powf(*p, 2.0f); }\n"
SOUND = "__global__ void sound(float *p) { *p += 1.0f; }\n"
OLD_TARGETS_ONLY = """\
__global__ void k(float *p) {
#if __CUDA_ARCH__ < 800
    *p = powf(*p, 2.0f);
#else
    *p *= *p;
#endif
}
"""
HOST_CALL = """\
constexpr float twice(float x) { return 2.0f * x; }
template <class T> __host__ __device__ T square(T x) { return powf(twice(x), 2.0f); }
"""


class Gaps(Case):
    def setUp(self):
        self.root = self.folder()

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(exist_ok=True)
            (self.root / name).write_text(text)

    def scan(self, *arguments, status):
        return self.document("scan", *arguments, cwd=self.root, status=status)

    def test_mathaudit_s_headers_are_found_and_count_as_a_library(self):
        text = (
            "#include <mathaudit/safe.cuh>\n#include <mathaudit/vec.cuh>\n"
            "__global__ void safe(float *p) { *p = mathaudit::safe_powf(p[1], p[2]); }\n"
            "__global__ void plain(mathaudit::vec4 *p) { *p = pow(p[1], p[2]); }\n"
        )
        self.write({"k.cu": text})
        sites = self.scan("k.cu", *SM_80, *GATE, status=1)["sites"]
        self.assertEqual([(s["file"], s["line"]) for s in sites], [("k.cu", 4)])
        self.write({"k.cu": text[: text.index("__global__ void plain")]})
        self.scan("k.cu", *SM_80, "--fail-on", "note", status=0)

    def test_every_target_with_code_of_its_own_is_scanned_once(self):
        self.write({"k.cu": OLD_TARGETS_ONLY, "all.log": "nvcc -arch=all-major -c k.cu\n"})
        result = self.scan("-p", "all.log", *GATE, status=1)
        self.assertEqual([(s["line"], s["arch"]) for s in result["sites"]], [(3, "sm_75")])
        self.assertEqual([unit["arch"] for unit in result["units"]], ["sm_75", "sm_90"])
        self.assertIn("sm_80", result["units"][1]["same_archs"])
        self.write({"default.log": "nvcc -c k.cu\n"})
        self.scan("-p", "default.log", *GATE, status=1)

    def test_estimates_in_double_are_listed_in_ptx_unless_refined(self):
        lines = [
            ".version 8.0",
            ".target sm_80",
            ".visible .func f() { .reg .f64 %d<8>;",
            "rsqrt.approx.f64 %d1, %d0;",
            "rcp.approx.ftz.f64 %d2, %d1;",
            "rcp.approx.ftz.f64 %d3, %d2;",
            "fma.rn.f64 %d4, %d6, %d3, 0dBFF0000000000000;",
            "fma.rn.f64 %d5, %d4, %d3, %d3;",
            "ret; }",
        ]
        self.write({"k.ptx": "\n".join(lines)})
        self.assertEqual([site["line"] for site in self.scan("k.ptx", status=0)["sites"]], [4, 5])

    def test_a_named_file_is_scanned_for_the_targets_that_it_compiles_for(self):
        text = OLD_TARGETS_ONLY.replace("< 800", "== 800")
        self.write({"k.cu": "#if __CUDA_ARCH__ < 800\n#error\n#endif\n" + text})
        result = self.scan("k.cu", status=0)
        self.assertEqual([site["arch"] for site in result["sites"]], ["sm_80"])
        self.assertIn("sm_75", result["units"][-1]["other_archs"])

    def test_a_unit_of_another_compiler_is_scanned_or_named(self):
        self.write({"ok.cu": SOUND, "k.cu.cc": SQUARE})
        entries = [
            {"directory": ".", "file": "ok.cu", "command": "nvcc -c ok.cu"},
            {"directory": ".", "file": "k.cu.cc", "command": "clang++ -x cuda -c k.cu.cc"},
        ]
        self.write({"compile_commands.json": json.dumps(entries)})
        self.assertEqual(self.scan("-p", ".", *GATE, status=3)["failed"], ["k.cu.cc"])

    def test_no_device_code_is_no_pass(self):
        self.write({"host.cu": "int main() {}\n"})
        text = self.output("scan", "host.cu", *SM_80, *GATE, cwd=self.root, status=3)
        self.assertIn("UNDECIDED --fail-on error: no device code", text)

    def test_dropped_code_is_no_pass_even_where_the_warning_is_silenced(self):
        kernel = "__global__ void k(float *p) { *p = square(*p); }\n"
        self.write(
            {
                "warned.cu": HOST_CALL + kernel,
                "pragma.cu": "#pragma nv_diag_suppress 20013, 20015\n" + HOST_CALL + kernel,
                "lib/square.h": HOST_CALL,
                "system.cu": "#include <square.h>\n" + kernel,
                "make.log": "nvcc -w -isystem lib -c warned.cu pragma.cu system.cu\n",
            }
        )
        units = self.scan("-p", "make.log", *GATE, status=3)["units"]
        self.assertEqual(["--expt-relaxed-constexpr" in u["error"] for u in units], [True] * 3)
        self.assertIn("#20013", units[0]["error"])

    def test_an_audit_refuses_only_the_function_that_lost_code(self):
        self.write(
            {
                "k.cu": HOST_CALL
                + "__device__ float lost(float x) { return square(x); }\n"
                + "__device__ float whole(float x) { return powf(x, 2.0f); }\n"
            }
        )
        audit = ["--source", "k.cu", "--range", "-2", "--deny", "spurious_nan", "--backend", "emu"]
        audit += ["--variants", "fast", "--no-bench", "--entry"]
        self.assertRefused([*audit, "lost"], "#20013", "k.cu:2", cwd=self.root)
        log = self.output(*audit, "whole", "--format", "sarif", cwd=self.root, status=1)
        (result,) = json.loads(log)["runs"][0]["results"]
        where = result["locations"][0]["physicalLocation"]
        self.assertEqual(where["artifactLocation"]["uri"], "k.cu")
        self.assertEqual(where["region"]["startLine"], 4)

    def test_a_folder_with_headers_and_unused_functions(self):
        self.write(
            {
                "src/ok.cu": '#include "power.h"\n' + SOUND,
                "src/power.h": "#define HD __device__\n#define POWER powf\n"
                "template <class T>\nHD T cube(T x) {\n    return POWER(x, 3);\n}\n",
                "src/alone.cuh": "__device__ float wave(float x) { return sinf(x); }\n",
                "src/host.cpp": "no device code, and no C++",
                ".hidden/k.cu": SQUARE,
                "make.log": "nvcc -c src/ok.cu\n",
            }
        )
        result = self.scan(".", *SM_80, *GATE, status=3)
        self.assertEqual([unit["file"] for unit in result["units"]], ["src/ok.cu", "src/alone.cuh"])
        self.assertEqual([site["rule"] for site in result["sites"]], ["trig-range"])
        (unseen,) = result["unseen"]
        self.assertEqual(
            [unseen[key] for key in ("file", "line", "function", "rule")],
            ["src/power.h", 4, "cube", "pow-negative-base"],
        )
        # A build says which code is used.
        text = self.output("scan", "-p", "make.log", *GATE, cwd=self.root)
        self.assertIn("src/power.h:4: no kernel uses cube", text)

    def test_assembly_on_doubles_and_the_logarithm_of_an_exponential(self):
        self.write(
            {
                "k.cu": "__global__ void k(double *d, float *p) {\n"
                '  asm("rsqrt.approx.f64 %0, %0; rcp.approx.ftz.f64 %0, %0;" : "+d"(d[0]));\n'
                "  d[1] = log(d[2]) + rsqrt(d[3]);\n"
                "  p[0] = logf(expf(p[1]) * p[2]);\n"
                "  p[3] = logf(1.0f + expf(p[4]));\n"
                "}\n"
            }
        )
        said = {line: "" for line in range(2, 6)}
        for site in self.scan("k.cu", *SM_80, status=0)["sites"]:
            said[site["line"]] += site["message"]
        self.assertRegex(said[2], r"rcp\.approx\.ftz\.f64 in assembly.*rsqrt\.approx\.f64 in")
        self.assertEqual(said[3], "")
        self.assertRegex(said[4], r"logf\(expf\(x\)\) .* infinite .* -87\.3")
        self.assertNotIn("infinite", said[5])


if __name__ == "__main__":
    main()
