"""The installed CMake package in a user's project."""

import shutil

from support import ROOT, main
from toolkit import must
from users_project import BUILD, TESTS, ProjectCase


class Package(ProjectCase):
    def test_an_installed_package_works_after_it_is_moved(self):
        prefix, moved = self.folder() / "first", self.folder() / "moved here"
        must("cmake", "--install", BUILD, "--prefix", prefix)
        shutil.move(prefix, moved)
        build, done = self.configure(
            "find_package(mathaudit 0.1 REQUIRED)" + TESTS, f"-DCMAKE_PREFIX_PATH={moved}"
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertGatesWork(build)

    def test_a_gate_that_cannot_fail_is_refused(self):
        module = ROOT / "cmake" / "MathauditGate.cmake"
        _, done = self.configure(f'include("{module}")\nmathaudit_add_gate(NAME a OPTIONS --all)')
        self.assertIn("OPTIONS has no limit", done.stderr)


if __name__ == "__main__":
    main()
