"""The manual's commands run as printed, and its links lead somewhere.

A command exits with 0, unless the comment on its line says "exits N" or "needs a GPU".
"""

import json
import re
import shlex

from support import ROOT, Case, has_gpu, main

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")), ROOT / "results" / "README.md"]

# What stands for a file of the reader's own, or is a shell's business, cannot be run here.
READERS_OWN = re.compile(
    r"[$|&;…]|\s>|\b[A-Z]{2,}[:\s]|\b[A-Z]{3,}$|--output|-p \S|\bcheck$|--only|--baseline"
)
FILE = re.compile(r"[\w./-]+\.(?:cu|cuh|json|ini|csv|npy|pgm|ptx|log)$")
NO_SWEEP = (
    "run",
    "eval",
    "scan",
    "rules",
    "check",
    "diff",
    "merge",
    "report",
    "list",
    "doctor",
    "texture",
)


def stated_status(line):
    if re.search(r"#.*needs a GPU", line) and not has_gpu():
        return 3
    stated = re.search(r"#.*exits (\d)", line)
    return int(stated[1]) if stated else 0


def commands(page):
    """The words of each command that can be run here, and the status that it should give."""
    text = re.sub(r"\\\n\s*", "", page.read_text())
    for line in re.findall(
        r"^\s*(?:\$ )?(?:mathaudit|scripts/run) ((?:--|[a-z]+\b).*)$", text, re.M
    ):
        unquoted = re.sub(r"'[^']*'|\s+#.*", "", line)
        if READERS_OWN.search(unquoted) or not re.match(
            r"--|(explain|" + "|".join(NO_SWEEP) + r")\b", line
        ):
            continue
        words = shlex.split(line, comments=True)
        if all((ROOT / word).exists() for word in words if FILE.fullmatch(word)):
            yield words, stated_status(line)


def shortened(words):
    """The same command over fewer inputs."""
    if words[0] in NO_SWEEP or {"--samples", "--exhaustive", "--inputs", "--generate"} & set(words):
        return words
    return [*words, "--samples", "20000", *(["--search-inputs", "20000"] * ("--search" in words))]


class Manual(Case):
    def test_commands_run(self):
        tried = set()
        for page in PAGES:
            for words, status in commands(page):
                if (*words, status) not in tried:
                    tried.add((*words, status))
                    with self.subTest(page=page.name, command=shlex.join(words)):
                        self.output(*shortened(words), cwd=ROOT, status=status)
        self.assertGreater(len(tried), 25)

    def test_the_walk_through_ends_as_it_says(self):
        page = ROOT / "docs" / "deciding.md"
        (words,) = re.findall(r"^ +mathaudit (tune .*)", page.read_text(), re.M)
        patch, gate = re.findall(r"```\w+\n(.*?)```", page.read_text(), re.S)
        result = json.loads(
            self.output("tune", "--backend=emu", "--format=json", *words.split()[1:], cwd=ROOT)
        )
        self.assertIn(patch, result["patch"])
        self.assertEqual(gate, result["gate"])

    def test_links_lead_to_files_and_headings(self):
        for page in PAGES:
            for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text()):
                target = page.parent / name if name else page
                self.assertTrue(target.exists(), f"{page.name}: {name}")
                if anchor:
                    headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
                    anchors = [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
                    self.assertIn(anchor, anchors, f"{page.name}: {name}")


if __name__ == "__main__":
    main()
