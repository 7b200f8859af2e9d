"""The unpacked archive and the installed tree, far from the checkout."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import BUILD, ROOT, main
from toolkit import must

EMU = "--backend emu --samples 2^8"
SINF = f"--func sinf --range -1:1 {EMU}"

# In order, as some read what others save. Each has a text that its output must hold.
COMMANDS = [
    (f"--func powf --range -1:1 {EMU}", "spurious_nan"),
    (f"--source examples/shading.cu --entry shading::unit {EMU}", "shading::unit"),
    (f"--expr mathaudit::safe_powf(x,2.0f) {EMU}", "safe_powf"),
    (f"{SINF} --shard 0/2 --output 0.json", ""),
    (f"{SINF} --shard 1/2 --output 1.json", ""),
    ("merge 0.json 1.json --output whole.json", ""),
    ("diff whole.json whole.json", ""),
    ("report whole.json --format html", "<svg"),
    ("eval --func powf --at -0.5,2 --backend emu", "0.25"),
    (f"explain --expr powf(x,2.0f) --range -1:1 {EMU}", "intrinsics"),
    ("scan examples/shading.cu", "pow-negative-base"),
    ("rules pow-negative-base", "powf"),
    ("run examples/train.cu -- 2", "train.cu:33"),
    ("tune examples/train.cu -- 2", "errors[point] * errors[point]"),
    ("check examples/mathaudit.ini --only rotation --backend emu", "rotation"),
    ("texture --texel float --size 2 --texels 0,1 --filter linear --at 1 --backend emu", "0.5"),
    ("list", "expf"),
    ("doctor", "NVRTC"),
]

# What must be the machine's own.
SYSTEM_LIBRARY = r"lib(c|m|mvec|dl|rt|pthread|resolv|util|stdc\+\+|gcc_s)\.so"


def files(prefix):
    return {path.relative_to(prefix) for path in prefix.rglob("*") if not path.is_dir()}


class Archive(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.scratch = Path(scratch.name).resolve()
        must("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", cls.scratch / "made")
        (archive,) = (cls.scratch / "made").glob("*.tar.gz")
        cls.unpacked = cls.scratch / "unpacked here"
        cls.unpacked.mkdir()
        must("tar", "-xf", archive, "--strip-components=1", "-C", cls.unpacked)
        shutil.rmtree(cls.scratch / "made")

        cls.installed = cls.scratch / "moved here"
        must("cmake", "--install", BUILD, "--prefix", cls.scratch / "first")
        shutil.move(cls.scratch / "first", cls.installed)

    def test_both_hold_the_program_headers_package_and_manual(self):
        self.assertEqual(files(self.unpacked), files(self.installed))
        headers = {f"include/mathaudit/{h.name}" for h in ROOT.glob("kernels/include/mathaudit/*")}
        wanted = headers | {
            "bin/mathaudit",
            "share/bash-completion/completions/mathaudit",
            "share/cmake/mathaudit/mathauditConfig.cmake",
            "share/doc/mathaudit/README.md",
            "share/doc/mathaudit/docs/install.md",
            "share/doc/mathaudit/results/README.md",
            "share/man/man1/mathaudit.1",
        }
        self.assertEqual(wanted - set(map(str, files(self.unpacked))), set())

    def test_libraries_come_from_beside_the_program(self):
        for prefix in (self.unpacked, self.installed):
            found = dict(
                re.findall(r"(\S+) => (.*?)(?: \(0x.*)?\n", must("ldd", prefix / "bin/mathaudit"))
            )
            self.assertIn("libmpfr.so.6", found)
            for name, path in found.items():
                if not re.match(SYSTEM_LIBRARY, name):
                    self.assertEqual(Path(path).resolve().parent, prefix / "lib/mathaudit", name)

    @unittest.skipUnless((BUILD / "inject").exists(), "was built without CUPTI's headers")
    def test_the_injected_library_is_found_and_has_what_it_needs(self):
        doctor = must(self.installed / "bin/mathaudit", "doctor")
        self.assertNotIn("libmathaudit-inject.so is missing", doctor)
        folder = self.installed / "lib/mathaudit"
        listing = must("ldd", folder / "inject/libmathaudit-inject.so")
        glib = re.search(r"libglib\S+ => (.*) \(0x", listing)
        self.assertEqual(Path(glib[1]).resolve().parent, folder)
        self.assertLessEqual(set(re.findall(r"(\S+) => not found", listing)), {"libcuda.so.1"})

    def test_every_library_has_its_licence(self):
        folder = self.unpacked / "lib/mathaudit"
        names = {f.name.split(".so")[0] for f in folder.glob("*.so*") if "mathaudit" not in f.name}
        texts = {
            name: "".join(f.read_text(errors="replace") for f in folder.glob(f"licences/{name}/*"))
            for name in names | {"cuda"}
        }
        self.assertEqual([name for name, text in texts.items() if len(text) < 500], [])
        self.assertIn("GNU LESSER GENERAL PUBLIC LICENSE", texts["libmpfr"])
        self.assertIn("NVIDIA", texts["cuda"])

    def test_no_library_is_sought_in_the_current_folder(self):
        folder = self.scratch / "with a library"
        folder.mkdir()
        (folder / "libmpfr.so.6").write_text("not a library")
        for program in (BUILD / "mathaudit", self.unpacked / "bin/mathaudit"):
            self.assertIn("mathaudit", must(program, "--version", folder=folder))

    def test_nothing_names_the_checkout_or_the_build_folder(self):
        places = b"|".join(re.escape(os.fsencode(place)) for place in (ROOT, BUILD))
        for prefix in (self.unpacked, self.installed):
            for file in files(prefix):
                if file.suffix == ".a" or file.parts[:2] == ("share", "doc"):
                    continue
                text = (prefix / file).read_bytes()
                # A debug build names its folder, for the debugger alone.
                if b"\0.debug_info\0" in text:
                    continue
                paths = re.findall(b"(?:" + places + rb")(?![\w.-])[^\0\n]*", text)
                # An assertion names its source file.
                self.assertEqual([p for p in paths if not p.endswith((b".c", b".h"))], [], file)

    def test_every_command_works(self):
        program = self.unpacked / "bin/mathaudit"
        folder = self.scratch / "work"
        shutil.copytree(self.unpacked / "share/doc/mathaudit/examples", folder / "examples")
        for line, expected in COMMANDS:
            with self.subTest(line):
                self.assertIn(expected, must(program, *line.split(), folder=folder))
        listed = must(program, "--help").split("Other commands")[1].split("Options:")[0]
        tried = {line.split()[0] for line, _ in COMMANDS}
        self.assertEqual(set(re.findall(r"^  (\w+)", listed, re.MULTILINE)) - tried, set())

    def test_the_installed_program_needs_no_environment(self):
        arguments = [self.installed / "bin/mathaudit", *COMMANDS[0][0].split()]
        done = subprocess.run(arguments, env={}, cwd="/", capture_output=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn(b"spurious_nan", done.stdout)


if __name__ == "__main__":
    main()
