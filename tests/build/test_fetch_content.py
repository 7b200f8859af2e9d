"""A project that takes mathaudit from a git URL. It builds the program once more, unoptimised."""

import json
import os
import shutil
import unittest

from support import ROOT, main
from toolkit import NVCC, must, needs_nvcc
from users_project import TESTS, ProjectCase, settings

PROJECT = """
include(FetchContent)
FetchContent_Declare(mathaudit GIT_REPOSITORY "{url}" GIT_TAG main)
FetchContent_MakeAvailable(mathaudit)

file(WRITE "${{CMAKE_BINARY_DIR}}/plain.cu" "#include <mathaudit/safe.cuh>")
add_library(plain OBJECT "${{CMAKE_BINARY_DIR}}/plain.cu")
target_link_libraries(plain PRIVATE mathaudit::headers)

add_executable(two_units "${{mathaudit_SOURCE_DIR}}/examples/remedies/two_units.cu")
target_link_libraries(two_units PRIVATE mathaudit::precise)
set_target_properties(two_units PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
"""


@needs_nvcc
@unittest.skipUnless(shutil.which("git"), "needs git")
class Fetched(ProjectCase):
    def repository(self):
        """The working tree as one commit, so that the test sees uncommitted changes too."""
        folder = self.folder()
        git = ("git", "--git-dir", folder, "--work-tree", ROOT)
        sources = [
            path.name
            for path in ROOT.iterdir()
            if not path.name.startswith((".", "build")) and not (path / "CMakeCache.txt").exists()
        ]
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
        must("git", "init", "--bare", "--initial-branch=main", folder)
        must(*git, "add", "--force", *sources, folder=ROOT)
        must(*git, *identity, "commit", "--no-gpg-sign", "--no-verify", "-m", "Test", folder=ROOT)
        return folder.as_uri()

    def test_a_fast_math_project_gets_gates_headers_and_wrappers(self):
        build, done = self.configure(
            PROJECT.format(url=self.repository()) + TESTS,
            "-DMATHAUDIT_ARCHITECTURES=",
            "-DMATHAUDIT_OPTIMIZATION=-O0",
            "-DCMAKE_CUDA_ARCHITECTURES=90",
            f"-DCMAKE_CUDA_COMPILER={NVCC}",
            "-DCMAKE_CUDA_FLAGS=--use_fast_math",
            "-DCMAKE_CXX_FLAGS=-ffast-math",
            *settings("CMAKE_GENERATOR", "CMAKE_C(?:XX)?_COMPILER(?:_LAUNCHER)?"),
            languages="CXX CUDA",
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertFalse((build / "compile_commands.json").exists())
        must("cmake", "--build", build, "--parallel", len(os.sched_getaffinity(0)))
        self.assertGatesWork(build)

        # Linked with -ffast-math, the program itself would flush this sum to zero.
        program = build / "_deps" / "mathaudit-build" / "mathaudit"
        arguments = ("eval", "--expr", "x + x", "--at", "0x1p-140", "--backend", "emu")
        self.assertEqual(
            json.loads(must(program, *arguments, "--format", "json"))["points"],
            self.document(*arguments)["points"],
        )

        prefix = self.folder()
        must("cmake", "--install", build, "--prefix", prefix)
        self.assertEqual(list(prefix.iterdir()), [])


if __name__ == "__main__":
    main()
