"""mathaudit texture, on BOTH BACK ENDS."""

import csv
import io
import json
import shlex
import struct

from support import BACKEND, DATA, ROOT, Case, main, needs_gpu, needs_recorded_bits, run
from toolkit import INCLUDE, NVCC, must, needs_nvcc

TEXTURE = ["texture", "--backend", BACKEND]
RAMP = "--texel float --size 2 --texels 0,1 --filter linear"
QUICK = "--samples 4096 --no-bench"


def numbers(values):
    return [float.fromhex(value) for value in values]


class TextureCase(Case):
    def texture(self, options, **more):
        return self.document(*TEXTURE, *shlex.split(options), **more)

    def fetch(self, options):
        """The hardware's values at each point."""
        return [numbers(point["values"]["fast"]) for point in self.texture(options)["points"]]


class Descriptors(TextureCase):
    def test_an_invalid_one_gets_its_error_cause_and_remedy(self):
        for options, error, remedy in [
            ("--texel float4 --read normalized", "cudaErrorInvalidNormSetting", "--read element"),
            ("--texel uchar --filter linear", "cudaErrorInvalidFilterSetting", "--read normalized"),
            ("--texel float --size 4x2 --pitch 20", "cudaErrorInvalidValue", "cudaMallocPitch"),
        ]:
            with self.subTest(options):
                document = self.texture(options, status=1)
                self.assertEqual((document["error"], document["results"]), (error, []))
                self.assertIn(remedy, document["remedy"])
        table = self.output(*TEXTURE, "--texel", "float4", "--read", "normalized", status=1)
        self.assertIn("cudaErrorInvalidNormSetting", table)
        self.assertIn("Only 8- and 16-bit integers are normalized", table)

    def test_a_region_holds_every_listed_point_in_any_order(self):
        tiny = "--texel float --size 2 --texels 1e-40,1e-41 --filter linear"
        for points in ("--at 0 --at -0", "--at -0 --at 0"):
            (flushed,) = self.texture(f"{tiny} {points}")["results"][1]["findings"]
            self.assertEqual(flushed["regions"], [{"u": ["-0x0p+0", "0x0p+0"]}])

    def test_surprises_are_warned_of(self):
        for options, part in [
            ("--address wrap", "acts as clamp"),
            ("--border 1", "unused"),
            ("--texel uchar --read normalized --address border --border 0.3", "0.29803923"),
            ("--texel half --filter linear", "half precision"),
            ("--size 1x2 --texels 1e-40,1 --filter linear", "flushes"),
            ("--size 3x3 --normalized-coords", "21 fraction bits"),
        ]:
            with self.subTest(options):
                (warning,) = self.texture(f"{options} --at 0,0")["warnings"]
                self.assertIn(part, warning)
        self.assertEqual(
            self.texture("--address wrap --normalized-coords --at 0,0")["warnings"], []
        )

    def test_mistakes_are_refused(self):
        for options, part in [
            ("--texel float3", "three channels"),
            ("--texel double", "not a texel format"),
            ("--size 4x0", "not a texture's size"),
            ("--size 2x2x2", "not a texture's size"),
            ("--size 999999", "beyond the device's limit"),
            ("--size 4x65001 --memory pitch", "beyond the device's limit"),
            ("--size 100x2 --pitch 128", "less than a row"),
            ("--size 2x2 --texels 1,2,3", "3 values are given"),
            ("--texel uchar --texels 0,0.5", "not a whole number"),
            ("--texels missing.pgm", "missing.pgm"),
            ("--size 2x2 --at 1", "in pairs"),
            ("--texel float4 --border 1,2", "one for each channel"),
            ("--filter cubic", "point, linear"),
        ]:
            with self.subTest(options):
                self.assertRefused([*TEXTURE, *options.split()], part)


class Fetches(TextureCase):
    def test_the_border_is_not_the_edge(self):
        options = "--texel uchar --size 4x2 --at -100,-100"
        document = self.texture(f"{options} --address border")
        zero = ["0x0p+0"]
        want = {"at": ["-0x1.9p+6"] * 2, "want": zero, "values": {"precise": zero, "fast": zero}}
        self.assertEqual((document["error"], document["points"]), (None, [want]))
        self.assertNotEqual(self.fetch(f"{options} --address clamp"), [[0]])
        self.assertEqual(self.fetch(f"{options} --address border --border 9"), [[9]])

    def test_half4_is_read_exactly_as_float4(self):
        texels = [1, -2.5, 65504, 2**-24]
        self.assertEqual(self.fetch("--texel half4 --texels 1,-2.5,65504,0x1p-24 --at 0"), [texels])
        document = self.texture(f"--texel half4 {QUICK}")
        self.assertEqual(document["descriptor"]["fetch"], "tex2D<float4>")
        self.assertEqual([result["max_abs"]["error"] for result in document["results"]], [0, 0])

    def test_integers_keep_every_bit(self):
        self.assertEqual(
            self.fetch("--texel int --texels 2147483647,-5 --at 0,1"), [[2**31 - 1], [-5]]
        )

    def test_exact_bilinear_values(self):
        options = "--size 2x2 --texels 1,2,4,8 --filter linear --address wrap --normalized-coords"
        points = self.texture(f"{options} --at 0.375,0.5 --at 0,1000.25 --at nan,0")["points"]
        self.assertEqual([point["want"] for point in points], [["0x1.9p+1"], ["0x1.8p+0"], ["nan"]])
        self.assertEqual([p["values"]["precise"] for p in points], [p["want"] for p in points])

    def test_a_normalized_coordinate_can_miss_its_texel(self):
        # The float nearest to 1/3 is above it, and so in the second texel.
        (point,) = self.texture("--texels 1,2,3 --normalized-coords --at 0.33333334")["points"]
        self.assertEqual(point["values"], {"precise": ["0x1p+1"], "fast": ["0x1p+0"]})

    @needs_recorded_bits
    def test_filtered_floats_have_the_hardwares_bits(self):
        def spelled(words):
            return [struct.unpack(">f", bytes.fromhex(word.zfill(8)))[0].hex() for word in words]

        modes = ["wrap", "clamp", "mirror", "border"]
        textures = (DATA / "texture" / "fetches.txt").read_text().split("\ntexture float ")[1:5]
        self.assertEqual(len(textures), 4)
        for texture in textures:
            heading, *fetches = texture.split("\ntexture")[0].splitlines()
            size, _, linear, normalized, mode, _, *texels = heading.split()
            options = f"--size {size} --texels {','.join(spelled(texels))}"
            options += f" --address {modes[int(mode)]}" + " --filter linear" * int(linear)
            options += " --normalized-coords" * int(normalized)
            rows = [spelled(fetch.split()[1:]) for fetch in fetches]
            options += "".join(
                f" --at {u},{v}" if "x" in size else f" --at {u}" for u, v, _ in rows
            )
            self.assertEqual(self.fetch(options), [numbers(row[2:]) for row in rows], options)

    def test_texels_from_an_image(self):
        image = self.folder() / "two rows.pgm"
        image.write_bytes(b"P5\n2 2\n255\n\x00\x33\xff\x66")
        options = f"--texels {shlex.quote(str(image))} --at 0,1"
        self.assertEqual(self.fetch(options), [[255]])
        self.assertEqual(self.fetch(f"{options} --read normalized"), [[1]])

    def test_csv(self):
        text = self.output(*TEXTURE, *RAMP.split(), "--at", "0.75", "--format", "csv")
        (row,) = csv.DictReader(io.StringIO(text))
        self.assertEqual((row["u"], row["fast"]), ("0x1.8p-1", "0x1p-2"))


class Accuracy(TextureCase):
    def test_the_largest_error_is_one_512th_and_can_be_replayed(self):
        document = self.texture(f"{RAMP} {QUICK}")
        precise, fast = document["results"]
        self.assertEqual((precise["max_abs"]["error"], fast["max_abs"]["error"]), (0, 1 / 512))
        self.assertEqual([row["max_abs"]["fast"] for row in document["growth"]], [1 / 512] * 5)
        self.assertIsNone(fast["throughput"])
        worst = fast["max_abs"]
        (point,) = self.texture(worst["replay"].removeprefix("mathaudit texture"))["points"]
        self.assertEqual(
            (point["values"]["fast"], point["want"]), ([worst["got"]], [worst["want"]])
        )

    def test_throughput_says_where_it_comes_from(self):
        precise, fast = self.texture("--filter linear --samples 1")["results"]
        source = "measured" if BACKEND == "gpu" else "recorded"
        self.assertEqual(fast["throughput"]["source"], source)
        self.assertGreater(precise["throughput"]["memory"], 0)

    @needs_gpu
    def test_both_back_ends_give_the_same_digests(self):
        options = f"--texel half4 --size 37x11 --filter linear --normalized-coords {QUICK}"
        measured = self.texture(options)
        if measured["environment"]["arch"] != "sm_90":
            self.skipTest("the model is of sm_90")
        modelled = self.document("texture", "--backend", "emu", *options.split())
        self.assertEqual(measured["results"], modelled["results"])


class Limits(TextureCase):
    def test_exit_status(self):
        for limits, status in [
            ("--max-abs 2^-9", 0),
            ("--max-abs 0.0019", 1),
            ("--max-abs 0 --gate precise", 0),
            ("--deny spurious_zero --at 0.501", 1),
            ("--max-ulp 0 --allow spurious_zero --at 0.501 --gate fast", 3),
            ("--min-speedup 1", 3),
        ]:
            with self.subTest(limits):
                sample = "" if "--at" in limits else QUICK
                self.texture(f"{RAMP} {sample} {limits}", status=status)

    def test_a_failure_names_its_coordinate(self):
        options = [*RAMP.split(), "--at", "0.75,0.8", "--max-abs", "1e-4"]
        table = self.output(*TEXTURE, *options, status=1)
        self.assertIn("FAIL fast: 1 over the limit", table)
        self.assertIn("tex1D(0.8) gives 0.30078125, not 0.3", table)

    def test_sections_of_a_gate_file(self):
        folder = self.folder()
        (folder / "ramp.pgm").write_text("P2 2 1 255 0 255")
        ramp = "command = texture\ntexels = ramp.pgm\nfilter = linear\nsamples = 4096\n"
        (folder / "gates.ini").write_text(
            f"[loose]\n{ramp}read = normalized\nmax-abs = 0.002\n"
            f"[tight]\n{ramp}read = normalized\nmax-abs = 0.001\n"
            f"[invalid]\n{ramp}"
            "[valid]\ncommand = texture\ntexels = 0,1\nat = 0.5\n"
        )
        check = ["check", folder / "gates.ini", "--backend", BACKEND]
        gates = self.document(*check, status=1)["gates"]
        self.assertEqual([gate["verdict"] for gate in gates], ["pass", "fail", "fail", "pass"])
        junit = self.output(*check, "--format", "junit", status=1)
        self.assertIn("cudaErrorInvalidFilterSetting", junit)

    def test_saved_results_render_again(self):
        saved = self.folder() / "texture.json"
        for options, status in (f"{RAMP} {QUICK} --max-abs 1", 0), ("--read normalized", 1):
            self.output(*TEXTURE, *options.split(), "--output", saved, status=status)
            for form in "table", "markdown", "csv", "junit", "sarif":
                with self.subTest(options, form=form):
                    fresh = self.output(*TEXTURE, *options.split(), "--format", form, status=status)
                    self.assertEqual(run("report", saved, "--format", form).stdout, fresh)

    def test_the_conformance_run_takes_none(self):
        self.assertRefused([*TEXTURE, "--max-abs", "1"], "needs a texture")

    @needs_gpu
    def test_speed_is_gated_on_a_gpu(self):
        self.texture(f"{RAMP} --at 1 --min-speedup 1000", status=1)


class Conformance(TextureCase):
    def test_it_needs_a_gpu(self):
        self.assertRefused(["texture", "--backend", "emu"], "needs one", status=3)

    @needs_gpu
    def test_this_gpu_conforms(self):
        document = self.texture("")
        self.assertEqual(document["verdict"], "pass")
        self.assertIn("passed", self.output(*TEXTURE))

    def test_the_record_is_of_a_gpu_that_passed_every_check(self):
        record = json.loads((ROOT / "results" / "texture-conformance.json").read_text())
        self.assertEqual(record["environment"]["backend"], "gpu")
        self.assertEqual([check["passed"] for check in record["checks"]], [True] * 7)


class Example(Case):
    @needs_nvcc
    def test_half4_texture(self):
        program = self.folder() / "half4_texture"
        source = ROOT / "examples" / "half4_texture.cu"
        command = [NVCC, "-I", INCLUDE, source, "-o", program]
        if BACKEND != "gpu":
            must(*command, "--ptx")
            self.assertIn("tex.2d.v4.f32.f32", program.read_text())
            return
        must(*command, "-arch=native")
        lines = must(program).splitlines()
        self.assertEqual(lines[0], "second texel: 1 -2.5 1000 0.125")
        self.assertEqual(lines[2], "30% of it, tex.cuh: 0.3 -0.75 300 0.0375")


if __name__ == "__main__":
    main()
