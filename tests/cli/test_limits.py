"""Limits and assertions on an audit, against Python's own arithmetic. BOTH BACK ENDS"""

import math
import shlex
import struct
from fractions import Fraction

from support import BACKEND, Case, emulator_only, main, needs_recorded_bits, run

ON = ("--backend", BACKEND, "--no-bench")
SMALL = ("--samples", "2^14")
SQUARE = ("--func", "powf", "--range", "y=2", "--compiler", "nvcc", *SMALL)
SINE = ("--func", "sinf", "--compiler", "nvcc")


def bits_of(value):
    return struct.unpack("<I", struct.pack("<f", value))[0]


def float_of(bits):
    return struct.unpack("<f", struct.pack("<I", bits))[0]


def errors(got, exact):
    """ULP, absolute and relative error of a float32, from their definitions."""
    absolute = abs(Fraction(got) - Fraction(exact))
    exponent = max(math.frexp(exact)[1] - 1, -126) if exact else -126
    return {
        "ulp": absolute / Fraction(2) ** (exponent - 23),
        "abs": absolute,
        "rel": absolute / max(abs(Fraction(exact)), Fraction(2) ** -126),
    }


class Limits(Case):
    def gates(self, *arguments, status):
        results = self.audit(*arguments, status=status)
        return {variant: result["gate"] for variant, result in results.items()}

    def fast_values(self, subject, inputs):
        path = self.folder() / "x.csv"
        path.write_text("x\n" + "".join(f"{x.hex()}\n" for x in inputs))
        points = self.evaluate(*subject, "--inputs", path)
        return [float.fromhex(point["values"]["fast"]) for point in points]

    def test_counts_worst_input_and_holding_range_match_a_recount(self):
        inputs = [float_of(bits_of(8) + step) for step in range(-1500, 1500)]
        span = f"{inputs[0].hex()}:{inputs[-1].hex()}"
        got = self.fast_values(SINE, inputs)
        measured = [errors(value, math.sin(x)) for x, value in zip(inputs, got, strict=True)]
        for limits in ({"ulp": 2.5}, {"abs": 1.5e-7}, {"rel": 1.3e-7}, {"ulp": 2, "abs": 1e-7}):
            with self.subTest(limits):
                excess = {
                    x: min(error[metric] / Fraction(most) for metric, most in limits.items())
                    for x, error in zip(inputs, measured, strict=True)
                }
                failing = [x for x in inputs if excess[x] > 1]
                self.assertTrue(0 < len(failing) < len(inputs))
                options = [f"--max-{metric}={most}" for metric, most in limits.items()]
                broken = self.gates(*SINE, "--range", span, *options, status=1)["fast"]["broken"]
                self.assertEqual(broken["count"], len(failing))
                self.assertEqual(float.fromhex(broken["at"][0]), max(failing, key=excess.get))
                low, high = map(float.fromhex, broken["holds"].get("x", ["1", "0"]))
                self.assertFalse([x for x in failing if low <= x <= high])

    @emulator_only
    def test_a_limit_is_inclusive(self):
        # 2^24 + 1 lies exactly halfway between two floats.
        tie = ("--func", "__fadd_rn", "--range", "0x1p24", "--range", "y=1", "--compiler", "nvcc")
        for option, enough in (("--max-ulp", 0.5), ("--max-abs", 1)):
            self.audit(*tie, option, enough)
            self.audit(*tie, option, math.nextafter(enough, 0), status=1)

    def test_negative_base_fails_and_positive_passes(self):
        limits = ("--max-ulp", "200", "--allow", "flushed")
        gates = self.gates(*SQUARE, "--range", "-1:1", *limits, status=1)
        self.assertEqual((gates["precise"]["verdict"], gates["fast"]["verdict"]), ("pass", "fail"))
        self.assertIs(gates["fast"]["precise_fails_too"], False)
        broken = gates["fast"]["broken"]
        self.assertIn("nan", self.output(*shlex.split(broken["replay"])[1:]))
        self.assertEqual(float.fromhex(broken["holds"]["x"][1]), 1)
        page = self.output(*SQUARE, "--range", "0.01:1", *limits, *ON)
        self.assertIn("16,384 sampled inputs of 56,371,447", page)

    @needs_recorded_bits
    @emulator_only
    def test_sine_holds_up_to_a_stated_end(self):
        limit = (*SINE, "--max-abs", "1e-6", *SMALL)
        self.audit(*limit, "--range", "-pi:pi")
        holds = self.gates(*limit, "--range", "0:131072", status=1)["fast"]["broken"]["holds"]
        low, high = map(float.fromhex, holds["x"])
        self.assertTrue(low == 0 and math.pi < high < 16)
        # A thin sample has wide gaps between its failures, where nothing shows that it holds.
        thin = (*limit[:-2], "--samples", "2^10", "--range=0:131072", *ON)
        self.assertIn("holds for x in 0:", self.output(*thin, status=1))

    def test_the_holding_range_is_exact_when_every_input_is_swept(self):
        # Halves square to infinity from 256 on, so x * x / x is right below that and wrong after.
        subject = ("--expr", "x * x / x", "--type", "f16", "--range", "1:1000", "--max-ulp", "2")
        gate = self.gates(*subject, status=1)["fast"]
        self.assertEqual(list(map(float.fromhex, gate["broken"]["holds"]["x"])), [1, 255.875])
        self.assertIs(gate["precise_fails_too"], True)

    @emulator_only
    def test_results_that_are_not_finite_must_equal_what_is_wanted(self):
        self.audit("--func", "expf", "--range", "100:inf", "--max-ulp", "0", *SMALL)
        self.audit("--func", "sqrtf", "--range", "-2:-1", "--max-ulp", "0", *SMALL)
        self.audit(*SQUARE, "--range", "-2:-1", "--max-abs", "1e30", status=1)

    def test_an_exact_value_a_hair_from_the_smallest_normal(self):
        # Half of this x is the tie under 2^-126, and the divisor is a hair over 2.
        silu = ("--expr", "x / (1.0f + expf(-x))", "--range", "-0x1.fffffep-126")
        gate = self.gates(*silu, "--deny", "flushed", status=1)["fast"]
        self.assertEqual(float.fromhex(gate["broken"]["want"]), -float_of(0x007FFFFF))

    @emulator_only
    def test_a_correctly_rounded_result_can_break_a_limit(self):
        # The root of 2^40 + 2^17 is a hair under 2^20 + 1/16, where floats are 1/8 apart.
        root = ("--func", "__fsqrt_rn", "--range", "0x1.000002p40", "--compiler", "nvcc")
        for option, error in (("--max-ulp", 0.5), ("--max-abs", 2**-4), ("--max-rel", 2**-24)):
            self.audit(*root, option, error * 1.01)
            self.audit(*root, option, error * 0.99, status=1)

    @emulator_only
    def test_allow_deny_and_gate(self):
        tiny = (*SQUARE, "--range", "1e-21:1e-18")
        self.audit(*tiny, "--max-ulp", "200", status=1)
        self.audit(*tiny, "--max-ulp", "200", "--allow", "flushed")
        self.audit(*tiny, "--max-ulp", "200", "--gate", "precise")
        self.audit(*tiny, "--max-abs", "1")
        self.audit(*tiny, "--deny", "spurious_nan")
        result = self.audit(*tiny, "--max-abs", "1", "--deny", "flushed", status=1)["fast"]
        self.assertEqual(result["gate"]["broken"]["count"], result["findings"][0]["count"])

    @emulator_only
    def test_inputs_outside_the_ranges_fail_no_gate(self):
        result = self.audit(*SQUARE, "--range", "1:2", "--deny", "spurious_nan")["fast"]
        self.assertIn("spurious_nan", [found["kind"] for found in result["outside"]])

    @emulator_only
    def test_a_formula_s_own_cancellation_is_not_the_flag_s(self):
        subject = ("--expr", "(x + 1.0f) - 1.0f", "--range", "1e-9:1", "--max-ulp", "0", *SMALL)
        self.assertIn("precise fails too", self.output(*subject, *ON, status=1))
        self.audit(*subject, "--against", "precise")
        self.audit(*subject, "--against", "precise", "--gate", "precise", status=3)

    @emulator_only
    def test_a_project_s_gate_fails_when_its_flags_change(self):
        folder = self.folder()
        (folder / "loss.cu").write_text("__device__ float square(float d) { return powf(d, 2); }")
        (folder / "mathaudit.ini").write_text(
            "[loss]\nsource = loss.cu\nentry = square\np = make.log\nrange = -2:-1\n"
            "samples = 99\nmax-ulp = 4\n"
        )
        for flags, status in (("-O3", 0), ("--use_fast_math", 1)):
            (folder / "make.log").write_text(f"nvcc {flags} -c loss.cu -o loss.o\n")
            (gate,) = self.document("check", folder / "mathaudit.ini", *ON, status=status)["gates"]
            bound = [row["variant"] for row in gate["result"]["results"] if row["gate"]["binds"]]
            self.assertEqual(bound, ["as-built"])

    @emulator_only
    def test_what_checks_nothing_does_not_pass(self):
        exempt = (*SINE, "--range", "1e-40:1e-39", "--allow", "subnormal_input", *SMALL)
        self.audit(*exempt, "--max-ulp", "1", status=3)
        self.audit(*exempt, "--assert", "r < 1", status=3)
        documented = (*SINE, "--within-documented", "--gate", "fast", *SMALL)
        self.audit(*documented, "--range", "1:2")
        self.audit(*documented, "--range", "100:200", status=3)
        self.audit(*documented, "--range", "1e-40:1e-39", status=3)
        path = self.folder() / "far.csv"
        for rows, status in ("100 200", 3), ("-100 100 1e-40 nan", 3), ("-100 1 100", 0):
            path.write_text("\n".join(["x", *rows.split()]))
            self.audit(*documented[:-2], "--inputs", path, status=status)

    @emulator_only
    def test_a_limit_that_binds_no_build_does_not_pass_beside_another(self):
        loose = (*SQUARE, "--range", "1:2", "--max-ulp", "999")
        self.audit(*loose, "--min-speedup", "2", "--gate", "precise", status=3)
        self.audit(*loose, "--assert=r > 0", "--against=precise", "--gate=precise", status=3)
        self.audit(*loose, "--within-documented", "--variants", "fast", status=3)
        self.audit(*loose, "--within-documented", "--gate", "precise,fast", status=3)
        page = self.output(*loose, "--within-documented", *ON)
        self.assertRegex(page, "PASS fast: .* no documented bound applies")

    @emulator_only
    def test_a_build_without_a_bound_is_said_to_be_unchecked(self):
        page = self.output(*SQUARE, "--range", "1:2", "--within-documented", *ON)
        self.assertRegex(page, "PASS precise: .*\n  NOT CHECKED fast: NVIDIA documents no bound")

    @emulator_only
    def test_many_subjects_still_say_what_was_covered(self):
        many = ("--func", "sinf,cosf,expf,logf,sqrtf", "--range", "1:2", "--samples", "99")
        page = self.output(*many, "--max-abs", "1", *ON)
        self.assertIn("The range of x is 1:2", page)
        self.assertRegex(page, "PASS 10 of 10 builds, .* 99 sampled inputs of 8,388,609")

    def test_speed_needs_a_measurement(self):
        timed = (*SQUARE, "--range", "1:2", "--backend", BACKEND)
        self.output(*timed, "--min-speedup", "1.5", status=0 if BACKEND == "gpu" else 3)
        self.output(*timed, "--min-speedup", "1000", status=1 if BACKEND == "gpu" else 3)
        self.output(*timed, "--min-speedup", "1.5", "--no-bench", status=3)
        self.output(*timed, "--min-speedup", "1.5", "--no-bench", "--max-ulp", "0", status=1)

    def test_an_assertion_matches_a_recount(self):
        inputs = [float_of(bits_of(2) + step) for step in range(-1000, 1000)]
        span = ("--range", f"{inputs[0].hex()}:{inputs[-1].hex()}")
        root = ("--func", "sqrtf")
        failing = [
            x
            for x, r in zip(inputs, self.fast_values(root, inputs), strict=True)
            if not Fraction(r) ** 2 <= x
        ]
        results = self.document(*root, *span, "--assert", "r * r <= x", *ON, status=1)["results"]
        self.assertEqual(len(results), 4)
        for result in results[1::2]:
            self.assertEqual(result["gate"]["refuted"]["count"], len(failing))
            self.assertIn(float.fromhex(result["gate"]["refuted"]["at"][0]), failing)

    @emulator_only
    def test_an_assertion_s_operators_match_python_s(self):
        inputs = [math.nan] * 600 + [n / 512 for n in range(-1500, 1500)] + [math.inf] * 600
        path = self.folder() / "x.csv"
        path.write_text("x\n" + "".join(f"{x}\n" for x in inputs))
        subject = ("--func", "__fmul_rn", "--range", "y=2", "--inputs", path, "--compiler", "nvcc")
        for text, holds in {
            "r <= 1": lambda x, r: r <= 1,
            "!(r > 1)": lambda x, r: not r > 1,
            "fabs(r) < 3 || isnan(x)": lambda x, r: abs(r) < 3 or math.isnan(x),
            "r == x + x && -r >= -4": lambda x, r: r == x + x and -r >= -4,
            "r * x - 1 > y ? x > 0 : r != 0": lambda x, r: x > 0 if r * x - 1 > 2 else r != 0,
        }.items():
            with self.subTest(text):
                gate = self.gates(*subject, "--assert", text, status=1)["fast"]
                self.assertEqual(gate["refuted"]["count"], sum(not holds(x, 2 * x) for x in inputs))

    def test_an_assertion_fails_on_nan_unless_that_is_allowed(self):
        subject = (*SQUARE, "--range", "-1:1", "--assert", "r <= 1")
        result = self.audit(*subject, status=1)["fast"]
        self.assertEqual(result["gate"]["refuted"]["count"], result["findings"][0]["count"])
        self.assertEqual(result["gate"]["refuted"]["got"], "nan")
        self.audit(*subject, "--allow", "spurious_nan")

    @emulator_only
    def test_an_assertion_on_doubles_and_on_several_arguments(self):
        self.audit("--func", "sin", "--range", "-9:9", "--assert", "fabs(r) <= 1", *SMALL)
        pair = ("--expr", "fmaxf(a, b)", "--range", "a=1:2", "--range", "b=0:4", *SMALL)
        self.audit(*pair, "--assert", "r >= b && r >= a")
        refuted = self.gates(*pair, "--assert", "r <= 3", status=1)["fast"]["refuted"]
        self.assertAlmostEqual(float.fromhex(refuted["holds"]["b"][1]), 3, delta=0.01)

    @emulator_only
    def test_a_documented_bound_claims_only_what_it_covers(self):
        gate = ("--within-documented", "--gate", "fast", "--samples", "2000", *ON)
        page = self.output("--func", "sinf", "--range", "3:1e6", *gate)
        self.assertIn("[-pi, pi], and does not check other inputs", page)
        self.output("--func", "sinf,powf", "--range", "1:2", *gate, status=3)

    def test_a_sample_does_not_vouch_for_the_gap_before_its_first_failure(self):
        limit = ("--func", "sinf", "--range", "0:1", "--samples", "20000", "--max-ulp", "2")
        holds = self.audit(*limit, status=1)["fast"]["gate"]["broken"]["holds"]
        self.assertFalse(2**-148 < float.fromhex(holds.get("x", ["0", "0"])[1]) < 2**-126, holds)

    def test_wrong_limits_are_refused(self):
        for options, part in [
            (["--max-ulp", "-1"], "not negative"),
            (["--assert", "0.99 <= r <= 1"], "&&"),
            (["--max-abs", "nan"], "--max-abs"),
            (["--max-rel", "1,5"], "--max-rel"),
            (["--deny", "subnormal_input"], "no kind"),
            (["--deny", ""], "names no kind"),
            (["--allow", "flushed"], "only qualifies"),
            (["--allow", "flushed", "--deny", "flushed"], "both"),
            (["--max-ulp", "1", "--variants", "fast", "--gate", "ftz"], "no such variant"),
            (["--min-speedup", "2", "--variants", "fast"], "needs precise"),
            (["--max-ulp", "1", "--digest-only"], "judges nothing"),
            (["--assert", "q < r"], "q is neither"),
            (["--assert", "x < 1"], "nothing of the result"),
            (["--assert", "r <"], "--assert"),
            (["--skip", "sinf"], "leaves no function"),
        ]:
            with self.subTest(options):
                self.assertRefused([*SINE, *ON, *options], part)

    @emulator_only
    def test_a_failure_is_still_saved(self):
        path = self.folder() / "result.json"
        done = run(*SINE, *SMALL, *ON, "--max-ulp", "0", "--output", path)
        self.assertEqual(done.returncode, 1)
        self.assertIn(f"'fail': {path} says why", done.stderr)
        self.assertIn("FAIL", self.output("report", path))


if __name__ == "__main__":
    main()
