"""8-bit floats and --out-type integers, against cuda_fp8.h compiled for the host. BOTH BACK ENDS"""

import math
import subprocess

from support import Case, finding, main
from toolkit import NVCC, needs_nvcc

# Each float32 beside and at every number of 6 significant bits, which holds every tie.
ON_HOST = r"""
#include <cuda_fp8.h>
#include <math.h>
#include <stdio.h>
static void row(float x) {
    printf("%a,%a,%a\n", x, float(__nv_fp8_e4m3(x)), float(__nv_fp8_e5m2(x)));
}
int main() {
    puts("x,e4m3,e5m2");
    for (float x : {0.0f, -0.0f, INFINITY, -INFINITY, NAN, 1e-40f, 3e38f})
        row(x);
    for (int e = -24; e < 13; e++)
        for (int m = 32; m < 64; m++)
            for (float x : {ldexpf(m, e), -ldexpf(m, e)})
                row(nextafterf(x, 0)), row(x), row(nextafterf(x, 2 * x));
}
"""


def same(text):
    return repr(float.fromhex(text))


class Codes(Case):
    @needs_nvcc
    def test_both_the_build_and_the_exact_value_round_as_the_header_does(self):
        folder = self.folder()
        (folder / "host.cpp").write_text("#include <initializer_list>\n" + ON_HOST)
        subprocess.run([NVCC, "-cudart=none", "host.cpp", "-o", "host"], cwd=folder, check=True)
        text = subprocess.check_output([folder / "host"], text=True)
        (folder / "x.csv").write_text(text)
        rows = [line.split(",") for line in text.splitlines()[1:]]
        for column, name in enumerate(("e4m3", "e5m2"), 1):
            stored = ["--expr", "x", "--out-type", name, "--inputs", folder / "x.csv"]
            stored += ["--variants", "precise"]
            points = self.evaluate(*stored)
            wanted = [same(row[column]) for row in rows]
            self.assertEqual([same(p["values"]["precise"]) for p in points], wanted)
            self.assertEqual([same(p["want"]) for p in points], wanted)
            result = self.audit(*stored)["precise"]
            self.assertEqual((result["findings"], result["unsettled"]), ([], 0))

    def test_an_integer_is_cut_toward_zero_and_saturates(self):
        inputs = ["-1e9", "-128.5", "-1.9", "-0.5", "126.9", "300", "inf", "nan"]
        at = [word for x in inputs for word in ("--at", x)]
        for name, low, high in (("i8", -128, 127), ("u32", 0, 2**32 - 1)):
            points = self.evaluate("--expr", "x", "--out-type", name, *at)
            for x, point in zip(map(float, inputs), points, strict=True):
                want = 0 if math.isnan(x) else int(min(max(x, low), high))
                found = [point["want"], *point["values"].values()]
                self.assertEqual(list(map(float.fromhex, found)), [want] * 3)

    def test_a_value_just_under_an_integer_is_cut_to_the_one_below(self):
        tanh = ["--func", "tanhf", "--out-type", "u8", "--range", "10:1e5", "--samples", 500]
        self.assertEqual(finding(self.audit(*tanh)["precise"], "integer_change")["count"], 500)

    def test_changed_codes_are_counted_and_limited(self):
        source = self.folder() / "q.cu"
        source.write_text(
            "#include <cuda_fp8.h>\n"
            "__device__ __nv_fp8_e4m3 q(float v, float s) { return __nv_fp8_e4m3(v / s); }\n"
        )
        subject = ["--source", source, "--entry", "q", "--compiler", "nvrtc"]
        pairs = [(v, s) for v in range(1, 201) for s in range(1, 61)]
        inputs = source.with_name("pairs.csv")
        inputs.write_text("v,s\n" + "".join(f"{v},{s}\n" for v, s in pairs))
        points = self.evaluate(*subject, "--inputs", inputs)
        changed = sum(p["values"]["fast"] != p["values"]["precise"] for p in points)
        self.assertGreater(changed, 0)
        ranges = ["--range", "v=int:1:200", "--range", "s=int:1:60"]
        # A correctly rounded quotient of small integers is a tie only if the exact one is.
        for code in (subject, ["--expr", "v/s", "--out-type", "e4m3"]):
            results = self.audit(*code, *ranges, "--max-ulp", 1)
            self.assertEqual(finding(results["fast"], "integer_change")["count"], changed)
            self.assertEqual(results["precise"]["findings"], [])
        self.audit(*code, *ranges, "--max-ulp", 0.5, status=1)


if __name__ == "__main__":
    main()
