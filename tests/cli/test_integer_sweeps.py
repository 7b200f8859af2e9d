"""The GPU's own judge of integer, bool and 8-bit floating results. BOTH BACK ENDS"""

import json
import shlex

from support import BACKEND, Case, finding, in_parallel, main, needs_gpu, run

CODE = """
__device__ signed char plain(float x) { return (signed char)fmaxf(fminf(x * 16, 127), -128); }
__device__ signed char planted(float x) { return x == 0x1.80abcep1f ? 45 : plain(x); }
__device__ bool is_positive(float x) { return x > 0.0f; }
__device__ int noisy(float x) { return __float_as_int(sinf(x)); }
__device__ int cell(float pos, float width) { return (int)floorf(pos / width); }
__device__ unsigned long long key(float x) { return ~0ull - (long long)(expf(x) * 1e9f); }
__device__ int mixed(int k, float a, double b) { return (int)(k * powf(a, (float)b)); }
"""

QUICKLY = ("--compiler", "nvrtc")

# Between them: each kind of domain, oracle and limit, and rows that the GPU leaves to the host.
SWEEPS = """
--entry noisy --range 0.98:1.02 --max-abs 3
--entry cell --range pos=int:-300:300 --range width=int:-99:99 --max-abs 0
--entry cell --samples 100003 --assert r*width<=pos --allow subnormal_input
--entry key --samples 100003 --deny integer_change --assert r>5
--entry mixed --samples 100003 --allow integer_change --max-abs 1
--expr expf(x)/y --out-type e4m3 --samples 30000 --max-ulp 0 --assert r<100
--expr logf(x)*y --out-type e5m2 --samples 100003 --against precise --max-rel 0.01
--func tanhf --out-type u8 --samples 5000
"""


class IntegerSweeps(Case):
    def source(self):
        path = self.folder() / "codes.cu"
        path.write_text(CODE)
        return ("--source", path)

    def test_a_fault_at_one_input_is_caught(self):
        swept, inputs = ((), 2**32) if BACKEND == "gpu" else (("--range", "3:3.03125"), 2**17 + 1)
        subject = (*self.source(), "--entry", "planted", "--variants", "precise", *swept, *QUICKLY)
        for oracle in (("--reference", "plain"), ("--truth", "fmax(fmin(x*16,127),-128)")):
            with self.subTest(oracle[0]):
                result = self.audit(*subject, *oracle)["precise"]
                found = finding(result, "integer_change")
                self.assertEqual((result["inputs"], result["exhaustive"]), (inputs, True))
                self.assertEqual((found["count"], found["at"]), (1, ["0x1.80abcep+1"]))
                self.assertEqual(result["max_abs"]["error"], 3)

    @needs_gpu
    def test_every_positive_subnormal_is_flushed(self):
        result = self.audit(*self.source(), "--entry", "is_positive", *QUICKLY)["fast"]
        found = finding(result, "integer_change")
        self.assertEqual((result["inputs"], found["count"]), (2**32, 2**23 - 1))
        self.assertEqual(found["regions"], [{"x": ["0x1p-149", "0x1.fffffcp-127"]}])

    @needs_gpu
    def test_the_host_judges_alike(self):
        source = self.source()

        def on_both(line):
            options = (*(source if "--entry" in line else ()), *shlex.split(line), *QUICKLY)
            return [
                run(*options, "--no-bench", "--format=json", f"--backend={b}")
                for b in ("gpu", "emu")
            ]

        lines = SWEEPS.strip().splitlines()
        for line, runs in zip(lines, in_parallel(on_both, lines), strict=True):
            with self.subTest(line):
                gpu, emu = (json.loads(done.stdout)["results"] for done in runs)
                for result in (*gpu, *emu):
                    del result["sweep_seconds"], result["throughput"]
                self.assertEqual(gpu, emu)


if __name__ == "__main__":
    main()
