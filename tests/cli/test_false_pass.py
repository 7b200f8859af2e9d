"""A pass has checked something, and says what it rests on."""

import json
import math
import struct

from support import Case, main, run

CODE = """
#ifdef PLANTED
#define SQUARE(x) powf(x, 2.0f)
#else
#define SQUARE(x) ((x) * (x))
#endif
__device__ float square(float x) { return SQUARE(x); }
__device__ double exact(double x) { return x * x; }
__device__ float root(float x) { return sqrtf(x); }
"""
FORMATS = ("table", "markdown", "html", "csv", "junit", "sarif")


def to_float(value):
    return struct.unpack("f", struct.pack("f", value))[0]


class Gates(Case):
    def setUp(self):
        self.here = self.folder()
        (self.here / "a.cu").write_text(CODE)

    def check(self, text, *options, status=0):
        (self.here / "mathaudit.ini").write_text(text)
        document = self.document("check", "--backend=emu", *options, status=status, cwd=self.here)
        return self.save(document)

    def save(self, document, name="saved.json"):
        (self.here / name).write_text(json.dumps(document))
        return document

    def merged(self, text, status=0):
        (self.here / "mathaudit.ini").write_text(text)
        for part in range(2):
            options = f"--backend=emu --shard={part}/2 --output={part}.json"
            run("check", *options.split(), cwd=self.here)
        return self.save(self.document("merge", "0.json", "1.json", status=status, cwd=self.here))

    def assertEveryFormatSays(self, *parts):
        for form in FORMATS:
            page = self.output("report", self.here / "saved.json", "--format", form)
            for part in parts:
                self.assertIn(part, page.replace("\\", ""), form)


class NothingJudged(Gates):
    ROOT = "[g]\nsource = a.cu\nentry = root\nmax-ulp = 4\nrange = "

    def test_a_yardstick_that_is_nan_everywhere_passes_nothing(self):
        (gate,) = self.check(self.ROOT + "int:-8:-1", status=3)["gates"]
        self.assertEqual([r["yardstick_nan"] for r in gate["result"]["results"]], [8, 8])
        self.assertEveryFormatSays("nothing was judged")
        against = "[g]\nfunc = logf\nrange = -2\nagainst = precise\nmax-ulp = 4\n"
        self.check(against, status=3)
        self.check(against.replace("against = precise\n", ""))

    def test_exempt_inputs_and_nans_add_up_to_nothing(self):
        (self.here / "x.csv").write_text("x\n-1\n-1e-40\n1e-40\n")
        text = "[g]\nfunc = sqrtf\ninputs = x.csv\nagainst = precise\nmax-ulp = 4\n"
        self.check(text + "allow = subnormal_input\n", status=3)

    def test_some_nans_are_counted_across_shards_and_told_in_every_format(self):
        (gate,) = self.merged(self.ROOT + "int:-5:4")["gates"]
        self.assertEqual(gate["result"]["results"][1]["yardstick_nan"], 5)
        self.assertEveryFormatSays("NaN at 5 of 10 inputs")
        self.save(gate["result"])
        self.assertEveryFormatSays("NaN at 5 of 10 inputs")

    def test_an_edit_that_makes_every_build_nan_is_a_regression(self):
        gate = "[g]\nagainst = precise\nrange = int:-3:3\nexpr = "
        self.save(self.check(gate + "x + 0.0f", status=3), "old.json")
        self.check(gate + "x < 0 ? sqrtf(x) : x", "--baseline=old.json", status=1)

    def test_a_baseline_of_other_gates_compares_nothing(self):
        gate = "[a]\nfunc = sinf\nrange = 1\nmax-abs = 1\n"
        self.save(self.check(gate), "old.json")
        self.check(gate.replace("[a]", "[b]"), "--baseline=old.json", status=3)
        self.check(gate + gate.replace("[a]", "[b]"), "--baseline=old.json")

    def test_a_build_without_a_bound_is_owned_to_in_every_format(self):
        self.check("[g]\nfunc = powf\nrange = x=-2 y=2\nwithin-documented = true\n")
        self.assertEveryFormatSays("checks nothing of a fast build")

    def test_a_gate_named_default_is_refused(self):
        other = "[b]\nrange = 1\nmax-abs = 1\n"
        self.check("[DEFAULT]\nfunc = sinf\n" + other)
        for text in ("max-ulp = 1\n" + other, other + "func = cosf\n"):
            (self.here / "mathaudit.ini").write_text("[default]\nfunc = sinf\n" + text)
            self.assertRefused(["check"], "ini:1: ", "never runs", cwd=self.here)

    def test_an_assertion_must_be_able_to_fail(self):
        audit = ["--func=powf", "--range=x=-2", "--range=y=2", "--compiler=nvcc", "--assert"]
        for text in ("r != NAN", "!(NAN == r)", "r != -NAN", "!(r > 0.0f / 0.0f)", "r + x != NAN"):
            self.assertRefused([*audit, text], "isnan")
        for text in ("r != 0.1", "r != 1 || r != 2", "r < 1 || 1", "!(fabsf(r) < 0)"):
            self.assertRefused([*audit, text], "checks nothing")
        for text in ("r == r", "!isnan(r)", "fabsf(r) >= 0", "r <= INFINITY"):
            self.output(*audit, text, status=1)
        for text in ("r != 0.1f", "r != -3", "r != x", "!(r > 1e30)", "!(r > 5 && r < 6)"):
            self.output(*audit, text)


class SeveralLimits(Gates):
    def test_an_inherited_limit_owns_to_what_it_excuses(self):
        inputs = [to_float(0.9 + n / 1000) for n in range(200)]
        (self.here / "x.csv").write_text("x\n" + "\n".join(x.hex() for x in inputs))
        points = self.evaluate("--func=logf", "--inputs", self.here / "x.csv")
        count = 0
        for x, point in zip(inputs, points, strict=True):
            ulp = 2.0 ** (math.frexp(math.log(x))[1] - 24 if x != 1 else -149)
            count += abs(float.fromhex(point["values"]["fast"]) - math.log(x)) > 4 * ulp
        self.assertGreater(count, 100)
        self.merged("[defaults]\nmax-abs = 1e-6\n[g]\nfunc = logf\ninputs = x.csv\nmax-ulp = 4\n")
        for form in FORMATS[:-1]:
            page = self.output("report", self.here / "saved.json", "--format", form)
            self.assertRegex(page, rf"1e-6, from \\?\[defaults\\?\], line 2: .* {count} of fast")

    def test_a_limit_excuses_the_inputs_that_would_fail_without_it(self):
        def gate(domain, limits):
            flags = [f"--{key.replace('_', '-')}={value}" for key, value in limits.items()]
            done = run(*domain.split(), *flags, "--compiler=nvcc", "--format=json")
            return [result["gate"] for result in json.loads(done.stdout)["results"]]

        def over(gates):
            return [g["broken"]["count"] if g["broken"] else 0 for g in gates]

        for domain, limits in [
            ("--func=sinf --range=3:3.2", {"max_ulp": 9, "max_abs": 9e-8, "max_rel": 8e-7}),
            ("--func=expf --range=-104:-80 --samples=9999", {"max_ulp": 0.4, "max_abs": 1e-39}),
            ("--func=sqrtf --range=1:1.01", {"max_ulp": 0.25, "max_rel": 4e-8}),
            ("--func=exp --range=0:3 --samples=999", {"max_ulp": 0.2, "max_abs": 1e-16}),
        ]:
            whole = gate(domain, limits)
            for key in limits:
                rest = over(gate(domain, {k: v for k, v in limits.items() if k != key}))
                alone = [without - both for without, both in zip(rest, over(whole), strict=True)]
                self.assertEqual([g["excused"][key] for g in whole], alone, (domain, key))


class EmulatorCaveats(Gates):
    # ptxas may take the comparison to be true, and then NaN gives 1.
    GATE = "[g]\nexpr = x * x >= 0.0f ? 1.0f : 2.0f\ngate = precise\n"

    def test_a_limit_passes_only_if_it_holds_either_way(self):
        (self.here / "x.csv").write_text("x\n0.5\nnan\n")
        self.check(self.GATE + "range = int:-2:2\nmax-ulp = 0\n")
        self.assertEveryFormatSays("true even of a NaN")
        self.check(self.GATE + "inputs = x.csv\nassert = r <= 2\n")
        self.check(self.GATE + "inputs = x.csv\nassert = r > 2\n", status=1)
        self.check(self.GATE + "inputs = x.csv\nassert = r < 2\n", status=3)
        self.merged(self.GATE + "inputs = x.csv\nmax-ulp = 0\n", status=3)
        self.assertEveryFormatSays("a GPU settles it", "even of a NaN")
        self.save(self.document("diff", "saved.json", "saved.json", cwd=self.here))
        self.assertEveryFormatSays("even of a NaN")

    def test_a_baseline_accepts_no_failure_that_may_have_grown(self):
        (self.here / "x.csv").write_text("x\n0.5\nnan\n")
        limit = "inputs = x.csv\nassert = r > 1\n"
        certain = self.GATE.replace("x * x >= 0.0f", "x == x") + limit
        self.save(self.check(certain, status=1), "old.json")
        self.check(certain, "--baseline=old.json")
        (gate,) = self.check(self.GATE + limit, "--baseline=old.json", status=1)["gates"]
        self.assertIn("a GPU settles it", gate["comparisons"][0]["reason"])


class Mutation(Gates):
    """Each kind of gate passes x * x, and fails powf(x, 2) where x is negative."""

    def test_no_kind_of_gate_passes_a_planted_fault(self):
        (self.here / "x.csv").write_text("x\n1\n-2\n")
        span = "range = -4:-1\nsamples = 64\n"
        limits = [
            "max-ulp = 4",
            "max-abs = 1",
            "max-rel = 1",
            "max-ulp = 4\nmax-abs = 1e30",
            "deny = spurious_nan",
            "assert = r >= 0",
            "max-ulp = 4\nallow = flushed, subnormal_input",
            "max-ulp = 4\ngate = fast",
            "max-ulp = 4\nagainst = precise",
            "max-ulp = 4\nflags = mine=--use_fast_math\ngate = mine",
            "max-ulp = 4\nsearch-inputs = 1024",
            "max-ulp = 4\ntype = f16",
        ]

        def gates(square, macro):
            source = f"source = a.cu\nD = {macro}\nentry = square\nmax-ulp = 4\n"
            kinds = [f"expr = {square}\n{span}{limit}" for limit in limits] + [
                f"expr = {square}\ninputs = x.csv\nmax-ulp = 4",
                f"expr = {square}\nrange = int:-4:4\nexhaustive = true\nmax-ulp = 4",
                source + span,
                source + span + "reference = exact",
            ]
            return "".join(f"[{n}]\n{kind}\n" for n, kind in enumerate(kinds))

        self.check(gates("(float)x * (float)x", "SOUND"))
        planted = self.check(gates("powf((float)x, 2.0f)", "PLANTED"), status=1)
        self.assertEqual({gate["verdict"] for gate in planted["gates"]}, {"fail"})

    def test_nor_do_defaults_baselines_diffs_or_shards(self):
        gate = "[g]\nrange = -4:-1\nsamples = 64\nexpr = "
        limit = "[defaults]\ndeny = spurious_nan\n"
        self.save(self.check(gate + "x * x", status=3), "old.json")
        self.check(gate + "x * x", "--baseline=old.json")
        self.check(gate + "powf(x, 2.0f)", "--baseline=old.json", status=1)
        self.output("diff", "old.json", "saved.json", status=1, cwd=self.here)
        self.merged(limit + gate + "x * x")
        self.merged(limit + gate + "powf(x, 2.0f)", status=1)


if __name__ == "__main__":
    main()
