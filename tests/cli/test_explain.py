"""mathaudit explain, on BOTH BACK ENDS."""

import shlex

from support import BACKEND, Case, emulator_only, main, run

QUICK = ("--samples", "2^15", "--backend", BACKEND)


class Explain(Case):
    def explain(self, line, status=1):
        return self.document("explain", *shlex.split(line), *QUICK, status=status)

    def assertExplains(self, line, causes, status=1):
        """Also runs each remedy as its own audit, and returns them as (expr, flags)."""
        found = self.explain(line, status)
        self.assertEqual(found["causes"], causes)
        for remedy in found["remedies"]:
            words = shlex.split(remedy["command"])[1:]
            self.assertIn("remedy=" + remedy["flags"], words)
            own = self.document(*words, "--variants", "remedy", "--backend", BACKEND, "--no-bench")
            self.assertEqual((own["verdict"], remedy["passes"]), ("pass", True))
        speeds = [remedy["speedup"] for remedy in found["remedies"]]
        self.assertEqual(speeds, sorted(speeds, reverse=True))
        self.assertEqual(found["speed_source"], "measured" if BACKEND == "gpu" else "estimated")
        self.found = found
        return [(remedy["expr"], remedy["flags"]) for remedy in found["remedies"]]

    def test_intrinsics(self):
        remedies = self.assertExplains("--expr powf(x,2.0f) --range -10:10", ["intrinsics"], 0)
        self.assertEqual(self.found["fault"]["limit"], "--deny spurious_nan")
        self.assertEqual(
            remedies[:2],
            [("x*x", "--use_fast_math"), ("mathaudit::safe_powf(x, 2.0f)", "--use_fast_math")],
        )

    @emulator_only
    def test_ftz(self):
        line = "--expr x*y --range x=2e-38:1e-37 --range y=0.01 --deny flushed"
        self.assertIn(("x*y", "--use_fast_math --ftz=false"), self.assertExplains(line, ["ftz"]))

    @emulator_only
    def test_div(self):
        line = "--expr truncf(x/y) --range x=int:1:4096 --range y=int:1:64 --max-abs 0"
        remedies = self.assertExplains(line, ["div"])
        self.assertIn(("truncf(mathaudit::safe_divf(x, y))", "--use_fast_math"), remedies)

    @emulator_only
    def test_sqrt(self):
        self.assertExplains("--expr sqrtf(x) --range 1:4 --max-ulp 0.5", ["sqrt"])

    def test_fma(self):
        line = "--expr exp2f(x*z-y*z) --range x=1e12:2e12 --range y=x --range z=0.18 --max-ulp 4"
        remedies = self.assertExplains(line, ["fma"])
        self.assertEqual(remedies, [("exp2f(x*z-y*z)", "--use_fast_math --fmad=false")])
        self.assertIs(self.found["dropping_the_flag_helps"], False)

    @emulator_only
    def test_formula(self):
        line = "--expr (1.0f-expf(-x))/x --range 1e-7:1e-6 --max-rel 1e-4"
        remedies = self.assertExplains(line, ["formula"])
        self.assertEqual(remedies, [("(0.0f - expm1f(-x))/x", "--use_fast_math")])
        page = self.output("explain", *line.split(), *QUICK, status=1)
        self.assertIn("Removing --use_fast_math will not help", page)

    @emulator_only
    def test_intrinsics_are_no_cause_where_none_is_called(self):
        # Turning them off also turns the flag's division into one that takes large divisors.
        line = "--expr x/y --range x=1e38:3e38 --range y=x --deny spurious_zero"
        remedies = self.assertExplains(line, ["div"])
        self.assertEqual(remedies[0], ("x/y", "--ftz=true --prec-div=false --prec-sqrt=false"))

    @emulator_only
    def test_nor_where_only_another_kernel_calls_one(self):
        source = self.folder() / "ratio.cu"
        source.write_text(
            "__global__ void other(float *p) { p[0] = sinf(p[1]); }\n"
            "__device__ float ratio(float x, float y) { return x / y; }\n"
        )
        line = f"--source {source} --entry ratio --range x=1e38:3e38 --range y=x --compiler nvrtc"
        self.assertEqual(self.explain(line, 0)["causes"], ["div"])

    @emulator_only
    def test_a_build_that_needs_fma_is_no_fault_of_the_formula(self):
        line = "--expr x*x-1.0f --range 1:2 --max-ulp 0.5 --flags 'f=--use_fast_math --fmad=false'"
        self.assertIn(("x*x-1.0f", "--use_fast_math"), self.assertExplains(line, ["fma"]))
        descriptions = {remedy["description"] for remedy in self.found["remedies"]}
        self.assertEqual(descriptions, {"fma on", "default flags"})
        page = self.output("explain", *shlex.split(line), *QUICK, status=1)
        self.assertIn("Cause (fma): it is off", page)

    @emulator_only
    def test_a_standard_of_comparison_is_not_the_build_explained(self):
        line = "--expr powf(x,2.0f) --range -2:-1 --variants fast,precise"
        line += " --flags mine=--fmad=false --against mine"
        self.assertExplains(line, ["intrinsics"], 0)
        self.assertEqual(self.found["variant"], "fast")
        page = self.output("explain", *line.split(), *QUICK)
        self.assertIn("Judged against the mine build", page)

    @emulator_only
    def test_a_product_keeps_its_factors_whole(self):
        line = "--expr powf(x-3,2)+powf((x-4),2)/powf(-x,2) --range 1:2 --max-ulp 8"
        remedies = self.assertExplains(line, ["intrinsics"])
        self.assertEqual(remedies[0][0], "((x-3)*(x-3))+((x-4)*(x-4))/((-x)*(-x))")

    @emulator_only
    def test_two_faults_take_two_parts_off(self):
        line = "--expr powf(x,2.0f)*y --range x=-2:-1 --range y=1e-39 --deny spurious_nan,flushed"
        remedies = self.assertExplains(line, ["intrinsics", "ftz"])
        self.assertEqual(self.found["relation"], "each")
        self.assertEqual(remedies[0], ("(x*x)*y", "--use_fast_math --ftz=false"))

    @emulator_only
    def test_a_fault_that_needs_two_parts(self):
        # __logf ends in a product, which is then fused with the difference.
        line = "--expr logf(x)-logf(y) --range x=2:3 --range y=x --against precise --max-abs 0"
        self.assertExplains(line, ["intrinsics", "fma"])
        self.assertEqual(self.found["relation"], "together")

    @emulator_only
    def test_each_call_gets_the_form_that_it_needs(self):
        line = "--expr powf(x,y)+expf(x) --range x=-2:-1 --range y=int:1:3 --max-abs 1e-4"
        remedies = [text for text, _ in self.assertExplains(line, ["intrinsics"])]
        self.assertEqual(remedies[0], "mathaudit::safe_powf(x, y)+expf(x)")
        self.assertIn("powf(x,y)+__expf(x)", remedies)

    @emulator_only
    def test_growth_in_error_of_a_function(self):
        remedies = self.assertExplains("--func expf --range 1:80", ["intrinsics"], 0)
        self.assertEqual(self.found["fault"]["kind"], "growth")
        self.assertNotIn("--use_fast_math", [flags for _, flags in remedies])

    @emulator_only
    def test_a_function_keeps_its_unnamed_range(self):
        line = "--func powf --range -2:-1 --range y=int:1:5 --max-rel 1e-5"
        remedies = self.assertExplains(line, ["intrinsics"])
        self.assertEqual(remedies[0][0], "mathaudit::safe_powf(x, y)")

    @emulator_only
    def test_a_source(self):
        source = self.folder() / "my code.cu"
        source.write_text("__device__ float cube(float v) { return powf(v, 3.0f); }\n")
        line = f"--source '{source}' --entry cube --range -2:2 --deny spurious_nan"
        remedies = self.assertExplains(line, ["intrinsics"])
        self.assertIn((None, "--ftz=true --prec-div=false --prec-sqrt=false"), remedies)
        self.assertEqual(remedies[0], ("v * v * v", "--use_fast_math"))
        self.assertIn(("mathaudit::safe_powf(v, 3.0f)", "--use_fast_math"), remedies)
        patch = self.found["remedies"][0]["patch"]
        self.assertIn("+__device__ float cube(float v) { return v * v * v; }", patch)

    @emulator_only
    def test_an_even_power_of_a_base_with_side_effects(self):
        source = self.folder() / "square.cu"
        source.write_text("__device__ float f(float v) { return powf(--v, 2.0f); }\n")
        line = f"--source {source} --entry f --range -2:0.5 --deny spurious_nan"
        remedies = self.assertExplains(line, ["intrinsics"])
        self.assertEqual(remedies[0], ("powf(fabsf(--v), 2.0f)", "--use_fast_math"))

    @emulator_only
    def test_a_fault_in_one_component_of_a_vector(self):
        source = self.folder() / "pair.cu"
        source.write_text("__device__ float2 f(float v) { return {v, powf(v, 3.0f)}; }\n")
        self.assertExplains(
            f"--source {source} --entry f --range -2:-1 --compiler nvrtc", ["intrinsics"], 0
        )
        self.assertNotIn("--component", self.found["remedies"][0]["command"])

    def test_a_file_of_inputs(self):
        inputs = self.folder() / "seen.csv"
        inputs.write_text("x\n3\n-0.5\n")
        arguments = ("--expr", "powf(x,3.0f)", "--inputs", inputs, "--backend", BACKEND)
        found = self.document("explain", *arguments)
        self.assertEqual((found["causes"], found["remedies"][0]["expr"]), (["intrinsics"], "x*x*x"))

    @emulator_only
    def test_nothing_to_explain(self):
        for line in ("--expr x+1.0f --range 1:2", "--func expf --range 0:1 --max-ulp 9"):
            found = self.explain(line, 0)
            self.assertEqual((found["fault"], found["causes"], found["remedies"]), (None, [], []))
        self.assertIn("Nothing to explain", run("explain", *line.split(), *QUICK).stdout)

    @emulator_only
    def test_refusals(self):
        self.assertRefused(["explain", "--func", "sinf,cosf"], "one function")
        self.assertRefused(["explain", "--func", "sinf", "--min-speedup", "2"], "--min-speedup")
        half_fused = ["explain", "--func", "sinf", "--flags", "mine=-Xptxas --fmad=false"]
        self.assertRefused(half_fused, "to ptxas alone")
        unbounded = ["explain", "--func", "powf", "--within-documented", *QUICK]
        self.assertRefused(unbounded, "neither pass nor fail", status=3)


if __name__ == "__main__":
    main()
