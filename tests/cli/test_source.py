"""Functions in the user's own files. BOTH BACK ENDS"""

import json
import re
import shlex

from support import BACKEND, DATA, Case, finding, main

MODEL = DATA / "source" / "model.cu"
INCLUDE = DATA / "source" / "include"
SOURCE = ["--source", MODEL, "-I", INCLUDE]

# As the no-fma build is the oracle too, this compiles the file the fewest times.
ONE_BUILD = ["--variants", "no-fma"]


def value(point, variant="no-fma"):
    return float.fromhex(point["values"][variant])


class Variables(Case):
    def test_one_that_the_host_would_set_is_pointed_out(self):
        path = self.folder() / "gamma.cu"
        path.write_text(
            "__constant__ float power;\n__constant__ float scale = 2, unused;\n"
            "__device__ float curve(float x) { return scale * powf(x, power); }\n"
        )
        options = ("--source", path, "--entry", "curve", "--at", "3", "--backend", BACKEND)
        notes = self.document("eval", *options, *ONE_BUILD)["environment"]["notes"]
        self.assertIn("reads power as zero", notes[0])


class BlindSpots(Case):
    def environment(self, *arguments):
        path = self.folder() / "elu.cu"
        path.write_text("__device__ float elu(float x) { return (x < 0) * (expf(x) - 1); }\n")
        options = ("--source", path, "--entry", "elu", "--backend", BACKEND, "--no-bench")
        return self.document(*options, *ONE_BUILD, *arguments)["environment"]

    def test_a_nan_of_every_build_is_pointed_out(self):
        rows = self.folder() / "rows.csv"
        rows.write_text("x\n1\ninf\n92\n")
        for domain, at in (
            (("--range", "int:-100:100"), ["92"]),
            (("--inputs", rows), ["92"]),
            (("--range", "int:-100:88"), []),
        ):
            notes = " ".join(self.environment(*domain)["notes"])
            self.assertEqual(re.findall(r"NaN at finite inputs such as (\d+)", notes), at)

    def test_so_is_a_toolkit_that_the_emulator_is_not_verified_for(self):
        environment = self.environment("--range", "1")
        unverified = BACKEND == "emu" and not environment["cuda"].startswith("13.0.")
        self.assertEqual(any("verified" in note for note in environment["notes"]), unverified)


class Entries(Case):
    def evaluated(self, *arguments):
        document = self.document("eval", *SOURCE, *ONE_BUILD, *arguments, "--backend", BACKEND)
        names = " ".join(f"{a['type']}:{a['name']}" for a in document["arguments"])
        return names, value(document["points"][0])

    def test_a_template_against_the_users_reference(self):
        entry = ["--entry", "nn::square", "--reference", "nn::square_exact"]
        results = self.audit(*SOURCE, *entry, "--range", "base=-2:-1", "--samples", 1000)
        fast = results["fast"]
        self.assertEqual((fast["reference"], fast["compiler"]), ("user", "nvcc"))
        self.assertEqual(finding(fast, "spurious_nan")["count"], 1000)
        self.assertEqual(results["precise"]["findings"], [])
        self.assertTrue(0 < results["precise"]["max_ulp"]["error"] <= 4)

    def test_signatures(self):
        cases = [
            (["--entry", "nn::nth", "--at", "1,4"], "f32:angle i32:order", 0.25),
            (["--entry", "halved", "--type", "f64", "--at", "3"], "f64:wide", 1.5),
            (["--entry", "doubled", "--at", "3"], "f16:h", 6),
            (["--entry", "scaled", "-D", "SCALE=(1,5)", "--at", "3"], "f32:value", 15),
            (["--entry", "twice", "--arg", "float:p,float:q", "--at", "1,2"], "f32:p f32:q", 6),
        ]
        for arguments, *want in cases:
            with self.subTest(arguments):
                self.assertEqual(list(self.evaluated(*arguments)), want)

    def test_glue_infers_the_floats_that_are_not_declared(self):
        body = "{ float c; rotate(a, n, &c); return c * b; }"
        got = self.evaluated("--expr", body, "--arg", "int:n", "--at", "7,0,3")
        self.assertEqual(got, ("i32:n f32:a f32:b", 3))

    def test_vectors_and_the_replay_of_a_component(self):
        entry = ["--entry", "mix", "--reference", "mix_exact", "--variants", "fast"]
        options = ["--range", "color_z=-3", "--samples", 500, "--no-bench", "--backend", BACKEND]
        results = self.document(*SOURCE, *entry, *options)["results"]
        self.assertEqual([result["subject"] for result in results], ["mix.x", "mix.y", "mix.z"])
        names = [argument["name"] for argument in results[0]["arguments"]]
        self.assertEqual(names, ["color_x", "color_y", "color_z", "weight_x", "weight_y"])
        nans = finding(results[2], "spurious_nan")
        self.assertEqual(nans["count"], 500)
        (point,) = self.evaluate(*shlex.split(nans["replay"])[2:], "--variants", "fast")
        self.assertEqual((point["values"]["fast"], float.fromhex(point["want"])), ("nan", 9))

    def test_only_reachable_intrinsics_are_warned_of(self):
        for entry, warns in (("sigmoid", True), ("scaled", False)):
            arguments = [*SOURCE, *ONE_BUILD, "--entry", entry, "--at", 1, "--backend", BACKEND]
            page = self.output("eval", *arguments)
            self.assertIn("against the no-fma build", page)
            self.assertEqual("hand-written intrinsics" in page, warns, page)

    def test_the_projects_flags(self):
        folder = self.folder()
        command = [
            "nvcc",
            f"-I{INCLUDE}",
            "-DSCALE=0.5f",
            "-std=c++11",
            "-ftz=true",
            "-c",
            str(MODEL),
        ]
        entries = [{"directory": str(folder), "file": str(MODEL), "arguments": command}]
        (folder / "compile_commands.json").write_text(json.dumps(entries))
        subject = ["--source", MODEL, "--entry", "scaled", "-p", folder]
        (point,) = self.evaluate(*subject, "--variants", "no-fma,as-built", "--at", "0x1p-126")
        self.assertEqual((value(point), value(point, "as-built")), (2.0**-127, 0))

    def test_no_shell_sees_the_users_text(self):
        path = self.folder() / "a $(b) `c`.cu"
        path.write_text("__device__ float f(float x) { return x * sizeof(TEXT); }\n")
        subject = ["--source", path, "--entry", "f", "-D", 'TEXT="$HOME"', *ONE_BUILD]
        self.assertEqual(value(self.evaluate(*subject, "--at", 1)[0]), 6)

    def test_refusals(self):
        cases = [
            ([], "--entry NAME", "nn::square", "scaled"),
            (["--entry", "sigmod"], "did you mean sigmoid", "checked_root"),
            (["--entry", "square"], "nn::square"),
            (["--entry", "rotate"], "unsupported signature", "cosine"),
            (["--entry", "apply"], "kernel"),
            (["--expr", "scaled(x) + y", "--arg", "float:x"], "--expr(1): error", '"y"'),
            (["--expr", "x", "--arg", "quad:x"], "unknown type"),
            (["--entry", "scaled", "--reference", "sigmoid"], "must return double"),
        ]
        for arguments, *parts in cases:
            with self.subTest(arguments):
                self.assertRefused([*SOURCE, *arguments, "--backend", BACKEND], *parts)
        self.assertRefused(["--source", MODEL, "--entry", "scaled"], "model.cu:2", "scale.cuh")


if __name__ == "__main__":
    main()
