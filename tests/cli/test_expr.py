"""The user's expressions and inputs. BOTH BACK ENDS"""

import lzma
import struct

from support import BACKEND, DATA, Case, finding, main, needs_recorded_bits

RECORDED_VARIANTS = ["precise", "fast", "no-fma", "ftz", "approx-div", "approx-sqrt"]


def spelled(pattern):
    return struct.unpack(">f", bytes.fromhex(pattern))[0].hex()


def recorded_points():
    text = lzma.decompress((DATA / "points.txt.xz").read_bytes()).decode()
    for block in text.split("expr ")[1:]:
        expression, *rows = block.splitlines()
        yield expression, [[spelled(pattern) for pattern in row.split()] for row in rows]


def number(text):
    return float.fromhex(text)


def write_npy(path, rows):
    shape = (len(rows), len(rows[0]))
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}, }}".ljust(117) + "\n"
    values = b"".join(struct.pack(f"<{len(row)}f", *row) for row in rows)
    path.write_bytes(b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode() + values)


class Expressions(Case):
    @needs_recorded_bits
    def test_every_recorded_point_has_the_hardwares_bits(self):
        path = self.folder() / "points.csv"
        compared = 0
        for expression, rows in recorded_points():
            with self.subTest(expression):
                path.write_text("x,y,z,w\n" + "".join(",".join(row[:4]) + "\n" for row in rows))
                variants = ",".join(RECORDED_VARIANTS)
                points = self.evaluate(
                    "--expr", expression, "--inputs", path, "--variants", variants
                )
                got = [[number(p["values"][v]).hex() for v in RECORDED_VARIANTS] for p in points]
                self.assertEqual(got, [row[4:] for row in rows])
                compared += len(rows)
        self.assertEqual(compared, 4384)

    def test_a_maximum_hides_the_nan_as_zero(self):
        ranges = ["--range", "x=0:255", "--range", "y=0:255", "--samples", 20000]
        results = self.audit("--expr", "fmaxf(powf(x-y,2.0f),0.0f)", *ranges)
        zeros = finding(results["fast"], "spurious_zero")
        self.assertGreater(zeros["count"], 1000)
        self.assertLess(number(zeros["at"][0]), number(zeros["at"][1]))
        self.assertIsNone(finding(results["fast"], "spurious_nan"))
        self.assertIsNone(finding(results["precise"], "spurious_zero"))

    def test_a_truncated_quotient_is_off_by_one(self):
        subject = ["--expr", "truncf(x/y)"]
        results = self.audit(*subject, "--range", "x=int:1:4096", "--range", "y=int:1:64")
        self.assertEqual((results["fast"]["inputs"], results["fast"]["exhaustive"]), (262144, True))
        self.assertEqual(results["fast"]["max_abs"]["error"], 1)
        self.assertEqual(results["precise"]["max_abs"]["error"], 0)
        (point,) = self.evaluate(*subject, "--at", "148,37")
        self.assertEqual([number(point["values"][v]) for v in ("precise", "fast")], [4, 3])

    def test_a_number_over_itself_is_not_always_one(self):
        results = self.audit(
            "--expr", "x/y", "--range", "x=1:2", "--range", "y=x", "--samples", 9999
        )
        self.assertEqual(results["precise"]["max_ulp"]["error"], 0)
        self.assertGreater(results["fast"]["max_ulp"]["error"], 0)

    def test_the_exact_value_survives_cancellation(self):
        (point,) = self.evaluate("--expr", "(1.0f-cosf(x))/(x*x);", "--at", "1e-20")
        self.assertEqual(number(point["want"]), 0.5)

    def test_a_value_just_under_the_border_of_the_normal_numbers(self):
        # x/2 is a tie here, which the exact value misses by a part in 1e38.
        fast = self.audit("--expr", "x/(1.0f+expf(-x))", "--range", "-2.3509886e-38")["fast"]
        self.assertEqual([found["kind"] for found in fast["findings"]], ["flushed"])

    def test_types(self):
        third = {"f16": "0x1.554p-2", "bf16": "0x1.56p-2", "f64": (1 / 3).hex()}
        for name, want in third.items():
            (point,) = self.evaluate("--expr", "x/y", "--type", name, "--at", "1,3")
            self.assertEqual(number(point["values"]["precise"]), number(want), name)

    def test_conversions_to_integers_are_the_gpus(self):
        path = self.folder() / "values.csv"
        path.write_text("x\nnan\n2.5\n-2.5\n")
        for text in ("ilogbf(x)", "lroundf(x)", "__double2int_rz(x)", "__int2float_rn(x)"):
            for point in self.evaluate("--expr", text, "--inputs", path, "--variants", "precise"):
                self.assertEqual(point["want"], point["values"]["precise"], text)

    def test_errors_vanish_in_the_stored_type(self):
        for subject in (["--expr", "expf(x)"], ["--func", "expf"]):
            arguments = [*subject, "--range", "40:80", "--samples", 5000]
            self.assertGreater(self.audit(*arguments)["fast"]["max_ulp"]["error"], 10)
            stored = self.audit(*arguments, "--out-type", "bf16")["fast"]
            self.assertEqual(stored["type"], "bf16")
            self.assertLess(stored["max_ulp"]["error"], 0.51)

    def test_a_stored_function_keeps_its_header_and_its_own_steps(self):
        for name, want in (("safe_powf", 8), ("nextafterf", 2)):
            stored = ["--func", name, "--out-type", "bf16", "--variants", "precise"]
            (point,) = self.evaluate(*stored, "--at", "2,3")
            self.assertEqual(
                [number(point["want"]), number(point["values"]["precise"])], [want] * 2
            )

    def test_names_of_macros_and_of_the_harness(self):
        subject = [
            "--expr",
            "EOF + linux * ma_0 - tile",
            "--compiler",
            "nvcc",
            "--variants",
            "fast",
        ]
        (point,) = self.evaluate(*subject, "--at", "1,2,3,4")
        self.assertEqual(number(point["values"]["fast"]), 3)

    def test_against_another_build(self):
        subject = ["--expr", "x*x-y", "--against", "no-fma", "--variants", "precise,no-fma"]
        results = self.audit(*subject, "--range", "x=1.0000001", "--range", "y=1.0000002")
        self.assertEqual(results["precise"]["reference"], "no-fma")
        self.assertAlmostEqual(results["precise"]["max_abs"]["error"] * 2**46, 1)
        self.assertEqual(results["no-fma"]["max_abs"]["error"], 0)
        self.assertIn("--against no-fma", results["precise"]["replay"])

    def test_refusals(self):
        cases = [
            (["--expr", "powf(-2.0f, 2.0f)"], "no argument"),
            (["--expr", "x+y", "--range", "0:1"], "x="),
            (["--expr", "x", "--func", "expf"], "one subject"),
            (["--expr", "x", "--arg", "int:x"], "--source"),
            (["--expr", "x", "--out-type", "f64"], "no narrower"),
            (["--expr", "x", "--against", "slow"], "unknown variant"),
            (["--expr", "x", "--variants", "as-built"], "-p BUILD_DIR"),
            (["--expr", "hexp(x) * 0.5", "--type", "f16"], "--expr(1): error"),
            (["--expr", "x", "--timeout", "soon"], "--timeout"),
        ]
        for arguments, part in cases:
            with self.subTest(arguments):
                self.assertRefused([*arguments, "--backend", BACKEND], part)


class Inputs(Case):
    def csv(self, text):
        path = self.folder() / "inputs.csv"
        path.write_text(text)
        return path

    def test_a_range_supplies_the_missing_column(self):
        path = self.csv("X;note\n-0,5;a\n3;b\nNaN;c\n")
        fast = self.audit("--func", "powf", "--inputs", path, "--range", "y=2")["fast"]
        self.assertEqual((fast["inputs"], fast["domain_size"]), (3, "3"))
        self.assertEqual([a["range"] for a in fast["arguments"]], ["-0.5:3", "2"])
        self.assertEqual(finding(fast, "spurious_nan")["count"], 1)
        self.assertIsNotNone(finding(fast, "spurious_nan", "outside"))

    def test_a_file_gives_what_the_same_range_does(self):
        pairs = [(x, y) for x in range(1, 201) for y in range(1, 41)]
        path = self.folder() / "pairs.npy"
        write_npy(path, pairs)
        ranges = ["--range", "x=int:1:200", "--range", "y=int:1:40"]
        swept = self.audit("--expr", "x/y", *ranges)["fast"]
        read = self.audit("--expr", "x/y", "--inputs", path)["fast"]
        for key in ("inputs", "digest", "max_ulp", "max_abs"):
            self.assertEqual(read[key], swept[key], key)
        shards = [
            self.audit("--expr", "x/y", "--inputs", path, "--shard", f"{i}/3") for i in range(3)
        ]
        total = sum(int(shard["fast"]["digest"], 16) for shard in shards)
        self.assertEqual(total % 2**64, int(swept["digest"], 16))

    def test_eval_keeps_the_order_of_rows(self):
        path = self.csv("y,x\n2,9\n-1,4\n")
        points = self.evaluate("--expr", "x*y+z", "--inputs", path, "--range", "z=x")
        self.assertEqual([number(point["want"]) for point in points], [27, 0])

    def test_the_users_inputs_are_timed(self):
        # sinf reduces a huge argument by a far slower path.
        rates = []
        for value in (0.5, 1e30):
            arguments = ["--expr", "sinf(x)", "--inputs", self.csv(f"x\n{value}\n")]
            arguments += ["--variants", "precise", "--backend", BACKEND]
            rates.append(self.document(*arguments)["results"][0]["throughput"]["compute"])
        self.assertGreater(rates[0], 2 * rates[1])

    def test_refusals(self):
        audit = ["--expr", "x*y", "--backend", BACKEND, "--inputs"]
        self.assertRefused([*audit, self.csv("x,y\n1,2\n3,oops\n")], "oops")
        self.assertRefused([*audit, self.csv("x\n1\n"), "--range", "y=0:1"], "one value")
        self.assertRefused([*audit, self.csv("x,y\n1,2\n"), "--range", "y=1"], "drop one")
        self.assertRefused([*audit, self.csv("x,y\n1,2\n"), "--samples", 5], "--samples")
        self.assertRefused(["eval", *audit, self.csv("x,y\n" + "1,2\n" * 250001)], "250000 rows")


if __name__ == "__main__":
    main()
