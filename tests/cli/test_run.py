"""`mathaudit run`: its answer and formats, its limits and gates, and how it treats a process.

On BOTH BACK ENDS.
"""

import csv
import json
import os
import shlex
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from xml.etree import ElementTree

from support import BACKEND, DATA, ON_BACKEND, PROGRAM, ROOT, Case, emulator_only, has_gpu, main
from toolkit import NVCC, must, needs_nvcc

MODES = DATA / "programs" / "modes.cu"
TIMEOUT = "--timeout=10" if BACKEND == "gpu" else "--timeout=1.5"


def line_of(source, text):
    return next(n for n, line in enumerate(source.read_text().splitlines(), 1) if text in line)


def places(row):
    return [(site["line"], site["cause"]) for site in row["blame"]]


def kernel(result, name):
    return next(row for row in result["kernels"] if row["name"].startswith(name))


def is_alive(pid):
    stat = Path(f"/proc/{pid}/stat")
    return stat.exists() and ") Z " not in stat.read_text()


@emulator_only
class Usage(Case):
    def test_what_cannot_be_meant_is_refused_before_any_work(self):
        train = ROOT / "examples" / "train.cu"
        for words, part in (
            ([], "nothing to run"),
            ([train, "20"], "arguments come after --"),
            ([ROOT / "README.md"], "needs -p BUILD_DIR"),
            (["-p", "build", train], "give its command after --"),
            ([train, "--launches", "0"], "or all"),
            ([train, "--fail-on", "close"], "differs or breaks"),
            ([train, "--tolerance", "1e-3", "--max-ulp", "4"], "one or the other"),
            ([train, "--allow", "flushed"], "only integer_change"),
            ([train, "--variants", "fast", "--fail-on", "breaks"], "takes no limits"),
            ([train, "--build-flags", "'-DA"], "--build-flags"),
        ):
            with self.subTest(words=words):
                self.assertRefused(["run", *words], part)
        if not has_gpu():
            self.assertRefused(["run", train, "--backend=gpu"], "--backend emu needs", status=3)


class Example(Case):
    SOURCE = ROOT / "examples" / "train.cu"

    @classmethod
    def setUpClass(cls):
        cls.scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(cls.scratch.cleanup)
        cls.saved = Path(cls.scratch.name) / "run.json"
        words = ["examples/train.cu", "--fail-on=breaks", "--output", cls.saved, "--", "15"]
        cls.status = subprocess.run(
            [PROGRAM, "run", ON_BACKEND, *words], cwd=ROOT, check=False
        ).returncode
        cls.result = json.loads(cls.saved.read_text())

    def report(self, form):
        return self.output("report", self.saved, "--format", form)

    def test_the_guilty_line_is_named_with_a_command_that_shows_it(self):
        self.assertEqual((self.status, self.result["verdict"]), (1, "breaks"))
        (site,) = kernel(self.result, "loss(")["blame"]
        self.assertEqual(
            (site["file"], site["line"], site["operation"], site["got"]),
            ("examples/train.cu", line_of(self.SOURCE, "= powf"), "powf", "nan"),
        )
        base = float.fromhex(site["at"][0])
        self.assertLess(base, 0)
        self.assertAlmostEqual(float.fromhex(site["want"]) / base**2, 1, places=6)
        (point,) = self.evaluate(*shlex.split(site["command"])[2:])
        self.assertEqual(point["values"], {"precise": site["want"], "fast": "nan"})

    def test_launches_and_time_add_up(self):
        rows = self.result["kernels"]
        self.assertEqual([(r["launches"], r["compared"]) for r in rows], [(15, 12)] * 2 + [(1, 1)])
        self.assertAlmostEqual(sum(row["share"] for row in rows), 1)
        fast = self.result["programs"][1]
        self.assertAlmostEqual(1 / fast["speedup"], sum(r["share"] / r["speedup"] for r in rows))
        self.assertEqual(fast["speedup_source"], "measured" if BACKEND == "gpu" else "estimated")
        self.assertEqual(self.result["environment"]["backend"], BACKEND)
        self.assertEqual([s["line"] for s in fast["unreached"]], [line_of(self.SOURCE, "logf")])

    def test_every_format_gives_the_answer(self):
        lines = self.report("table").splitlines()
        self.assertRegex(lines[0], r"^Not safe: .* loss gives \d+ new NaNs")
        self.assertLessEqual(len(lines), 14)
        for form in "markdown", "html":
            self.assertEqual(self.report(form).count("Not safe"), 1)
        rows = list(csv.DictReader(self.report("csv").splitlines()))
        self.assertEqual([row["verdict"] for row in rows], ["close", "close", "breaks", "breaks"])
        suite = ElementTree.fromstring(self.report("junit"))
        self.assertEqual((suite.get("tests"), suite.get("failures")), ("4", "2"))
        found = json.loads(self.report("sarif"))["runs"][0]["results"][0]
        place = found["locations"][0]["physicalLocation"]
        self.assertEqual(place["region"]["startLine"], line_of(self.SOURCE, "= powf"))
        self.assertEqual(json.loads(self.report("json")), self.result)

    def test_a_gain_within_noise_is_called_so_in_every_format(self):
        edited = json.loads(self.saved.read_text())
        for row in *edited["kernels"], edited["programs"][1]:
            row.update(
                speedup=1.02, speedup_source="measured", speedup_spread=0.03, within_noise=True
            )
        other = self.folder() / "other.json"
        other.write_text(json.dumps(edited))
        for form in "table", "markdown", "html", "junit":
            self.assertIn("+/-3.0%: within noise", self.output("report", other, "--format", form))
        for row in csv.DictReader(self.output("report", other, "--format=csv").splitlines()):
            self.assertEqual((row["speedup_spread"], row["within_noise"]), ("0.03", "true"))

    def test_diff_knows_worse_from_better(self):
        self.output("diff", self.saved, self.saved)
        for change, forward, backward in (
            ({"verdict": "close"}, 0, 1),
            ({"new_nan": 1}, 0, 1),
            ({"verdict": "unknown", "reason": "graphs"}, 3, 3),
        ):
            edited = json.loads(self.saved.read_text())
            kernel(edited, "loss(").update(change)
            other = self.folder() / "other.json"
            other.write_text(json.dumps(edited))
            self.output("diff", self.saved, other, status=forward)
            self.output("diff", other, self.saved, status=backward)


@needs_nvcc
class Hoisted(Case):
    def test_code_that_leaves_its_loop_is_blamed_at_its_own_line(self):
        source = DATA / "programs" / "hoisted.cu"
        result = json.loads(self.output("run", source, ON_BACKEND, "--format=json"))
        for name, cause in ("quotient", "div"), ("reciprocal", "ftz"), ("product", "ftz"):
            with self.subTest(name):
                self.assertEqual(
                    places(kernel(result, name)), [(line_of(source, f"guilty: {name}"), cause)]
                )


@needs_nvcc
class Processes(Case):
    @classmethod
    def setUpClass(cls):
        cls.scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(cls.scratch.cleanup)
        cls.build = Path(cls.scratch.name)
        runtime = (
            ["-arch=native"] if BACKEND == "gpu" else ["-arch=compute_90", "-cudart", "shared"]
        )
        words = [*runtime, str(MODES), "-o", "modes"]
        must(NVCC, *words, folder=cls.build)
        (cls.build / "make.log").write_text(shlex.join(["nvcc", *words]))

    def words(self, mode, *options):
        log, program = self.build / "make.log", self.build / "modes"
        return ["run", ON_BACKEND, "-p", log, *options, "--", program, mode]

    def result(self, mode, *options, **settings):
        return json.loads(self.output(*self.words(mode, "--format=json", *options), **settings))

    def test_every_run_has_the_same_input_environment_and_folder(self):
        here = self.folder()
        (here / "more").write_text("1")
        environment = {**os.environ, "MODES_FILE": "more"}
        result = self.result("read", input="2\n" + " " * 200000, cwd=here, env=environment)
        self.assertEqual([row["exit"] for row in result["programs"]], [0, 0])
        self.assertEqual(result["verdict"], "close")

    def test_a_seed_from_the_clock_is_noise_and_passes_no_limit(self):
        result = self.result("clock", "--fail-on=differs", status=3)
        self.assertEqual((result["verdict"], result["programs"][1]["blame"]), ("noisy", []))
        self.assertIn(kernel(result, "divide")["verdict"], ("same", "close"))
        self.assertEqual(
            "seed from the clock" in " ".join(result["caveats"]),
            result["environment"]["backend"] == "emu",
        )

    def test_a_division_is_blamed_beside_those_of_a_library_function(self):
        row = kernel(self.result("cancel", "--tolerance=1e-9", status=1), "cancel")
        self.assertEqual({line for line, _ in places(row)}, {line_of(MODES, "line: cancel")})

    def test_drift_is_blamed_though_no_launch_shows_it(self):
        result = self.result("drift", "--tolerance=2e-5", status=1)
        self.assertEqual([row["verdict"] for row in result["kernels"]], ["close", "close"])
        self.assertEqual(result["programs"][1]["verdict"], "differs")
        guilty = [(line_of(MODES, "line: turn"), "intrinsics")]
        self.assertEqual([places(row) for row in result["kernels"]], [guilty, []])

    def test_a_fault_is_found_in_one_launch_of_many_and_in_what_is_only_printed(self):
        rows = self.result("rare")["kernels"]
        self.assertEqual(
            [(row["verdict"], row["new_nan"], row["compared"], places(row)) for row in rows],
            [
                ("breaks", 32, 500, [(line_of(MODES, "line: square"), "intrinsics")]),
                ("breaks", 32, 1, [(line_of(MODES, "line: say"), "intrinsics")]),
            ],
        )

    def test_tiny_floats_and_halves_keep_their_type_through_a_copying_kernel(self):
        result = self.result("move")
        self.assertEqual(
            [row["verdict"] for row in result["kernels"]],
            ["close", "same", "same", "same", "close"],
        )
        self.assertEqual((result["verdict"], result["caveats"]), ("close", []))

    def test_large_integers_that_are_only_selected_or_moved_may_not_change(self):
        result = self.result("choose")
        self.assertEqual([row["integers_changed"] for row in result["kernels"]], [32, 0, 0])
        whole = result["programs"][1]
        self.assertEqual((whole["verdict"], whole["integers_changed"]), ("differs", 96))

    def test_a_close_that_rests_on_a_guessed_type_says_so(self):
        result = self.result("guess")
        self.assertEqual([row["verdict"] for row in result["kernels"]], ["close", "close"])
        (note,) = result["environment"]["notes"]
        self.assertRegex(note, r"guess for void choose<Boxed>[^;]*; the whole program: ")

    @emulator_only
    def test_a_race_is_named_and_gives_the_bits_of_one_thread(self):
        result = self.result("race", "--threads=4")
        self.assertEqual(result["verdict"], "noisy")
        self.assertRegex(result["caveats"][0], r"^race\(.* has a race")
        (alone,) = self.result("race", "--threads=1", "--variants=precise")["programs"]
        self.assertEqual(
            {row["copies_sha256"] for row in result["programs"]}, {alone["copies_sha256"]}
        )

    def test_a_timeout_under_precise_names_the_loop(self):
        reason = self.result("spin", TIMEOUT, status=3, timeout=120)["reason"]
        place = "" if BACKEND == "gpu" else f"modes.cu:{line_of(MODES, 'line: spin')}, in thread"
        self.assertRegex(reason, rf"spin\(.*{place}.*its own")

    @emulator_only
    def test_a_call_that_is_not_modelled_is_named_with_its_line(self):
        reason = self.result("graph", "--variants=precise", status=3)["reason"]
        self.assertRegex(reason, rf"cudaGraphCreate.*modes.cu:{line_of(MODES, 'line: graph')}$")

    def test_a_program_that_no_longer_ends_is_ended_with_its_daemon(self):
        here = self.folder()
        result = self.result("wait", TIMEOUT, cwd=here, timeout=120)
        fast = result["programs"][1]
        self.assertEqual((result["verdict"], fast["exit"]), ("breaks", None))
        self.assertIn("divide", fast["reason"])
        self.assertEqual(places(fast), [(line_of(MODES, "line: divide"), "div")])
        self.assertEqual([p for p in (here / "pids").read_text().split() if is_alive(p)], [])

    def test_a_crash_that_a_script_hides_is_seen(self):
        *words, program, _ = self.words("", "--format=json")
        result = json.loads(self.output(*words, "sh", "-c", '"$0" abort | cat', program))
        fast = result["programs"][1]
        self.assertEqual((fast["exit"], fast["verdict"]), (0, "breaks"))
        self.assertIn("ends abnormally, after a launch of divide", fast["reason"])
        self.assertEqual(places(fast), [(line_of(MODES, "line: divide"), "div")])

    def test_an_interruption_leaves_nothing_behind(self):
        here, scratch = self.folder(), self.folder()
        pids = here / "pids"
        with subprocess.Popen(
            [PROGRAM, *self.words("wait", "--variants=fast", "--timeout=100")],
            cwd=here,
            env={**os.environ, "TMPDIR": str(scratch)},
        ) as audit:
            while audit.poll() is None and not (pids.exists() and pids.read_text().count("\n") > 1):
                time.sleep(0.02)
            audit.terminate()
        self.assertEqual(audit.returncode, -signal.SIGTERM)
        self.assertEqual([p for p in pids.read_text().split() if is_alive(p)], [])
        self.assertEqual(list(scratch.iterdir()), [])

    def test_a_program_that_fails_or_launches_nothing_gets_no_verdict(self):
        result = self.result("fail", status=3)
        self.assertEqual((result["verdict"], result["programs"][0]["exit"]), ("unknown", 7))
        self.assertRegex(result["reason"], "its own.*no such mesh")
        self.assertIn("no kernel", self.result("idle", "--variants=precise", status=3)["reason"])

    def test_a_gate_runs_from_its_own_folder_and_lays_chaos_on_no_line(self):
        gates = self.build / "gates.ini"
        gates.write_text("[chaos]\np = make.log\narguments = ./modes 'chaos'\nmin-speedup = 50\n")
        saved = self.folder() / "gates.json"
        self.output("check", gates, ON_BACKEND, "--output", saved, status=1)
        self.assertRegex(self.output("report", saved), "chaos +FAIL")
        (gate,) = json.loads(saved.read_text())["gates"]
        self.assertIn("--min-speedup is 50", gate["result"]["failures"][0])
        fast = gate["result"]["programs"][1]
        self.assertEqual((fast["verdict"], fast["blame"]), ("differs", []))
        self.assertTrue(fast["is_ill_conditioned"])
        self.output("diff", saved, saved)


if __name__ == "__main__":
    main()
