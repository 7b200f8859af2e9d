"""--output never costs the user a file."""

import json
import os
import resource
import subprocess

from support import PROGRAM, Case, main, run

GATE = "[g]\nsamples = 64\nrange = 1:2\nexpr = "


class Output(Case):
    def setUp(self):
        self.here = self.folder()

    def write(self, name, text):
        (self.here / name).parent.mkdir(exist_ok=True)
        (self.here / name).write_text(text)
        return self.here / name

    def test_no_command_overwrites_what_it_reads(self):
        self.write("mathaudit.ini", "[g]\nfunc = sinf\ninputs = in.csv\nmax-abs = 1\n")
        self.write("in.csv", "x\n1\n")
        self.write("build/compile_commands.json", "[]")
        for name in ("f.txt", "k.cuh", "r.json", "s.json", "make.log", "t.pgm"):
            self.write(name, "kept")
        for command, name in [
            ("check", "mathaudit.ini"),
            ("check", "in.csv"),
            ("--func sinf --inputs in.csv", "in.csv"),
            ("eval --func sinf --inputs in.csv", "in.csv"),
            ("explain --source f.txt --entry f", "f.txt"),
            ("--source f.txt --entry f", "k.cuh"),
            ("scan -p build", "build/compile_commands.json"),
            ("scan -p make.log", "make.log"),
            ("scan f.txt", "f.txt"),
            ("report r.json", "r.json"),
            ("diff r.json s.json", "s.json"),
            ("merge r.json s.json", "r.json"),
            ("texture --texels t.pgm", "t.pgm"),
            ("check --baseline r.json --format table", "r.json"),
            ("check --baseline r.json --format json --only g", "r.json"),
        ]:
            path = self.here / name
            before, links = path.read_text(), self.folder()
            (links / "soft").symlink_to(path)
            os.link(path, links / f"hard{path.suffix}")
            for output in (name, *links.iterdir()):
                with self.subTest(command=command, output=output):
                    arguments = [*command.split(), "--output", output]
                    self.assertRefused(arguments, "would overwrite", cwd=self.here)
                    self.assertEqual(path.read_text(), before)

    def test_only_a_pass_replaces_its_baseline(self):
        def check(expression, *options):
            self.write("mathaudit.ini", GATE + expression)
            return run("check", "--backend=emu", "--output=o.json", *options, cwd=self.here)

        check("x * x * x\nmax-ulp = 9")
        saved = self.here / "o.json"
        first = saved.read_text()
        self.assertEqual(check("x * x * x", "--baseline=o.json").returncode, 0)
        second = saved.read_text()
        self.assertNotEqual(first, second)
        for _ in range(2):
            done = check("powf(x, 3.0f)", "--baseline=./o.json")
            self.assertEqual((done.returncode, saved.read_text()), (1, second))
            self.assertIn("worse than the baseline", done.stdout)

    def test_permissions_and_links_are_kept(self):
        link, path = self.here / "link.json", self.here / "real.json"
        link.symlink_to(path.name)
        self.output("list", "--output", link)
        for mode in (0o600, 0o664):
            path.chmod(mode)
            self.output("list", "--output", link)
            self.assertEqual(path.stat().st_mode & 0o777, mode)
        self.assertTrue(link.is_symlink())
        self.assertEqual(json.loads(path.read_text())["format"], 1)

    def test_a_descriptor_is_appended_to(self):
        path = self.write("log", "first\n")
        for name in ("/dev/stdout", "/dev/fd/1"):
            with path.open("a") as log:
                subprocess.run([PROGRAM, "list", "--output", name], stdout=log, check=True)
        self.assertEqual(path.read_text(), "first\n" + 2 * self.output("list"))

    def test_a_signal_during_the_write_leaves_only_the_old_file(self):
        path = self.write("list.txt", "kept")
        self.assertRefused(
            ["list", "--output", path],
            "cannot write",
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        )
        self.assertEqual([p.read_text() for p in self.here.iterdir()], ["kept"])


if __name__ == "__main__":
    main()
