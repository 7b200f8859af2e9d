"""`mathaudit run` compiles the very code that a program is made of, however it is built.

On BOTH BACK ENDS.
"""

import json
import os
import shlex
import time

from support import BACKEND, ON_BACKEND, Case, emulator_only, in_parallel, main, needs_gpu
from toolkit import NVCC, must, needs_nvcc

SOURCES = {
    "power.h": "#define EXPONENT 2.0f\n",
    "power.cu": """#include "power.h"
        __device__ float power(float x) { return powf(x, EXPONENT); }
    """,
    "my-kernel.cu": """__device__ float power(float x);
        namespace { __global__ void raise(float *out, float x) { *out = power(SIGN * x); } }
        extern "C" int launch(void) {
            float *device, host;
            cudaMalloc(&device, sizeof host);
            raise<<<1, 1>>>(device, 3.0f);
            return cudaMemcpy(&host, device, sizeof host, cudaMemcpyDeviceToHost);
        }
    """,
    "main.c": "int launch(void);\nint main(void) { return launch(); }\n",
}

# Each makes ./program with the static runtime, and is given the flag or not.
BUILDS = {
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.18)
        project(power C CUDA)
        set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
        add_library(power SHARED my-kernel.cu power.cu)
        target_compile_definitions(power PRIVATE SIGN=-1)
        set_target_properties(power PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
        add_executable(program main.c)
        target_link_libraries(program power)
        set_target_properties(program PROPERTIES RUNTIME_OUTPUT_DIRECTORY ..)
    """,
    "Makefile": "program: main.o my-kernel.o power.o\n\tnvcc -arch=native -Xlinker -s $^ -o $@\n"
    + "%.o: %.cu\n\tnvcc -arch=native -maxrregcount=32 -dc -DSIGN=-1 $(FLAG) $< -o $@\n",
}


def write_sources(folder):
    for name, text in SOURCES.items():
        (folder / name).write_text(text)
    return folder


def blamed(result):
    return [(site["file"], site["line"]) for row in result["kernels"] for site in row["blame"]]


class Files(Case):
    def test_several_files_are_linked_and_their_own_flags_are_dropped(self):
        here = write_sources(self.folder())
        flags = "-rdc=true -DSIGN=-1 --use_fast_math -arch=sm_80"
        files = "main.c", "my-kernel.cu", "power.cu"
        result = self.document("run", ON_BACKEND, *files, "--build-flags", flags, cwd=here)
        self.assertEqual((result["verdict"], blamed(result)), ("breaks", [("power.cu", 2)]))
        self.assertEqual(sorted(path.name for path in here.iterdir()), sorted(SOURCES))

    @needs_nvcc
    def test_a_kernel_with_no_source_runs_untouched_and_is_named(self):
        here = self.folder()
        (here / "theirs.cu").write_text(
            "__global__ void fill(float *x) { *x = -powf(*x - 3.0f, 2.0f); }\n"
            "void theirs(float *x) { fill<<<1, 1>>>(x); }\n"
        )
        (here / "ours.cu").write_text(
            "__global__ void twice(float *x) { *x *= 2.0f; }\nvoid theirs(float *x);\n"
            "int main() { float *x; cudaMallocManaged(&x, 4); *x = 0; theirs(x);\n"
            "twice<<<1, 1>>>(x); cudaDeviceSynchronize(); return *x != -18.0f; }\n"
        )
        must(NVCC, "-c", "theirs.cu", folder=here)
        result = self.document("run", ON_BACKEND, "ours.cu", "theirs.o", cwd=here)
        self.assertEqual(result["verdict"], "same")
        self.assertEqual([row["name"] for row in result["kernels"]], ["twice(float*)"])
        self.assertLess(result["kernels"][0]["share"], 0.9 if BACKEND == "gpu" else 0.5)
        self.assertIn("not audited: fill(float*)", result["environment"]["notes"][0])

    @emulator_only
    def test_a_source_that_does_not_compile_is_bad_input(self):
        broken = self.folder() / "broken.cu"
        broken.write_text("#error not today\n")
        self.assertRefused(
            ["run", ON_BACKEND, broken, "--variants=precise"], "broken.cu", "not today"
        )


@needs_nvcc
class Prebuilt(Case):
    def test_the_build_of_a_source_that_the_program_holds_is_the_one_audited(self):
        here = write_sources(self.folder())
        common = "-Xcompiler -fPIC" + " -arch=compute_90 -cudart shared" * (BACKEND == "emu")
        log = [
            f"{common} -dc -DSIGN=1 my-kernel.cu -o plus.o",
            f"{common} -dc -DSIGN=-1 --use_fast_math my-kernel.cu -o minus.o",
            f"{common} -dc --use_fast_math power.cu -o power.o",
            f"{common} -shared minus.o power.o -o libtorch_minus.so",
        ]
        for line in log:
            must(NVCC, *shlex.split(line), folder=here)
        must(
            "cc", "main.c", "-L.", "-ltorch_minus", f"-Wl,-rpath,{here}", "-o", "minus", folder=here
        )
        # Another target of the project, which this program does not need.
        (here / "other.cu").write_text("#error not in this program\n")
        (here / "make.log").write_text("".join(f"nvcc {s}\n" for s in [*log, "-c other.cu"]))

        words = (
            "run",
            ON_BACKEND,
            "-p",
            "make.log",
            "--variants=precise,as-built",
            "--format=json",
            "--",
        )
        result = json.loads(self.output(*words, "sh", "-c", "./minus; exit", cwd=here))
        self.assertEqual((result["verdict"], blamed(result)), ("breaks", [("power.cu", 2)]))

        later = time.time() + 60
        os.utime(here / "power.h", (later, later))
        stale = ["run", ON_BACKEND, "-p", "make.log", "--variants=precise", "--", "./minus"]
        self.assertRefused(stale, "power.h has changed since", "libtorch_minus.so", cwd=here)

    @emulator_only
    def test_a_static_runtime_is_refused_with_the_setting_that_changes_it(self):
        here = self.folder()
        (here / "a.cu").write_text(
            "__global__ void k() {}\nint main() { k<<<1, 1>>>(); return cudaDeviceSynchronize(); }"
        )
        must(NVCC, "-arch=compute_90", "a.cu", folder=here)
        words = "run", ON_BACKEND, "-p", "-", "--variants=precise", "--", "./a.out"
        self.assertIn("-cudart shared", self.output(*words, input="nvcc a.cu", cwd=here, status=3))

    @needs_gpu
    def test_cmake_and_make_with_and_without_the_flag(self):
        def audit(case):
            name, flag = case
            here = write_sources(self.folder())
            (here / name).write_text(BUILDS[name])
            if name == "Makefile":
                (here / "build").write_text(must("make", f"FLAG={flag}", folder=here))
            else:
                settings = f"-DCMAKE_CUDA_COMPILER={NVCC}", f"-DCMAKE_CUDA_FLAGS={flag}"
                must("cmake", "-B", "build", *settings, folder=here)
                must("cmake", "--build", "build", folder=here)
            words = "run", "-p", "build", "--variants=precise,fast,as-built", "--format=json"
            return json.loads(self.output(*words, "--", "./program", cwd=here))

        cases = [(name, flag) for name in BUILDS for flag in ("", "--use_fast_math")]
        for case, result in zip(cases, in_parallel(audit, cases), strict=True):
            with self.subTest(case):
                self.assertEqual(result["environment"]["backend"], "gpu")
                as_built = "breaks" if case[1] else "same"
                for rows in result["kernels"], result["programs"][1:]:
                    self.assertEqual([row["verdict"] for row in rows], ["breaks", as_built])
                self.assertEqual(set(blamed(result)), {("power.cu", 2)})


if __name__ == "__main__":
    main()
