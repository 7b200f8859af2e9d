"""Every command that the program suggests for the examples runs as it is printed.

OPTIMISED BUILD: the example gates sweep too much for the sanitizers.
"""

import re
import shlex
from concurrent.futures import ThreadPoolExecutor

from support import ROOT, Case, main, run

COMMANDS = "run|tune|eval|explain|scan|check|diff|merge|report|texture|list|doctor|rules"
# A command ends with its line, or with the quote that it stands in.
SUGGESTION = re.compile(
    rf"(?P<quote>['`])mathaudit (?P<quoted>(?:--|(?:{COMMANDS})\b).*?)(?P=quote)"
    rf"|(?<![\w/'`-])mathaudit (?P<bare>(?:--|(?:{COMMANDS})\b).*)"
)
FEW = ["--samples", "2000"]

QUICKLY = "--compiler nvrtc"
LOSS = "--source examples/loss.cu --entry squared_error --range predicted=-4:4 --range wanted=0"
BESIDE_THE_README = [
    "scan examples/shading.cu examples/remedies/by_hand.cu --arch sm_90",
    f"explain {LOSS} {QUICKLY}",
    f"--source examples/shading.cu --entry shading::fresnel --range cosine=0:2 {QUICKLY}",
    "--func sinf --range 0:131072 --max-abs 1e-6",
    "check examples/mathaudit.ini",
    "doctor",
]
MISTAKES = [
    "",
    "--func sinnf",
    "--func",
    "scan",
    "sacn",
    "rules pow",
    "--source examples/loss.cu",
    "--source examples/loss.cu --entry losses",
    "scan examples/loss.cu --baseline examples/loss.cu",
    "texture --texel float --size 0",
]


def suggestions(text):
    for match in SUGGESTION.finditer(text):
        yield tuple(shlex.split(match["quoted"] or match["bare"], comments=True))


def shortened(words):
    """The same command over fewer inputs."""
    sweeps = words and (words[0] == "explain" or words[0] in ("--func", "--expr", "--source"))
    if not sweeps or len(words) < 2 or {"--samples", "--exhaustive", "--inputs"} & set(words):
        return words
    return [*words, *FEW]


def run_all(commands):
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(lambda words: run(*shortened(words), cwd=ROOT), commands))


class Suggestions(Case):
    def follow(self, commands, statuses):
        """Runs the commands and then what they suggest, which it returns."""
        found = set()
        for words, done in zip(commands, run_all(commands), strict=True):
            self.assertIn(done.returncode, statuses, f"{shlex.join(words)}\n{done.stderr}")
            found.update(suggestions(done.stdout + done.stderr))
        # Replays of one subject differ only in their input.
        chosen = {re.sub(r"--at \S+", "", shlex.join(words)): words for words in sorted(found)}
        for words, done in zip(chosen.values(), run_all(chosen.values()), strict=True):
            with self.subTest(shlex.join(words)):
                self.assertIn(done.returncode, (0, 1, 3), done.stderr)
        return found

    def test_for_the_readme_and_the_examples(self):
        readme = re.findall(r"^mathaudit (.*)", (ROOT / "README.md").read_text(), re.M)
        self.assertGreater(len(readme), 3)
        commands = [shlex.split(line, comments=True) for line in readme + BESIDE_THE_README]
        found = self.follow(commands, (0, 1, 3))
        self.assertLessEqual({"eval", "rules", "--expr", "--source"}, {words[0] for words in found})

    def test_in_error_messages(self):
        self.assertIn(("list",), self.follow([line.split() for line in MISTAKES], (0, 1, 2)))

    def test_for_functions_of_every_shape(self):
        source = self.folder() / "my k.cu"
        source.write_text(
            "__device__ int cell(float p, float w) { return (int)floorf(p / w); }\n"
            "__device__ bool near(float x) { return sqrtf(x) < 2; }\n"
            "__device__ float out;\n"
            "__device__ void keep(float x) { out = sinf(x); }\n"
            "__device__ float twin(float x) { return logf(expf(x) * 3); }\n"
            "__device__ float twin(float x, float y) { return x + y; }\n"
            "__global__ void k(float *p) {\n"
            "    keep(p[4]); *p = cell(p[0], p[1]) + near(p[2]) + twin(p[3]);\n"
            "}\n"
        )
        found = self.follow(
            [["scan", str(source), "--details", "--", "-arch=sm_80", "-std=c++20"]], (0,)
        )
        entries = {words[words.index("--entry") + 1] for words in found if "--entry" in words}
        self.assertEqual(entries, {"cell", "near"})


if __name__ == "__main__":
    main()
