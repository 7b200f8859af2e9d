"""`mathaudit tune`: its patches apply, build with plain nvcc and pass.

On BOTH BACK ENDS, in the OPTIMISED BUILD.
"""

import json
import os
import shlex
import shutil
import signal
import subprocess

from support import (
    BACKEND,
    DATA,
    ON_BACKEND,
    PROGRAM,
    Case,
    emulator_only,
    in_parallel,
    main,
    needs_gpu,
    needs_recorded_bits,
)
from toolkit import NVCC, must, needs_nvcc

PROGRAMS = DATA / "programs"

# A GPU shows a gain only when it is full. Every block stores the same values.
BLOCKS = 8192 if BACKEND == "gpu" else 1

# 98 innocent sites, and 2 guilty ones that the file does not spell.
BUSY = (
    '\ufeff#include "ops.h"\n#include "harness.h"\n#define SQUARED powf(x - 2.0f, 2.0f)\n'
    "void idle(float angle);\n"
    "__global__ void busy(const float *in, float *out, int *row, float width) {\n"
    "\tint i = threadIdx.x;\n\tfloat x = in[i], s = SQUARED;\n"
    "\trow[i] = (int)ratio<float>(i, width);\n"
    + "".join(f"\ts += expf(x * -0.{n + 10}f) / (x + {n + 1}.5f);\n" for n in range(49))
    + "\tout[i] = s;\n}\n"
    "int main(int count, char **) {\n\tfloat *out = zeros<float>(256);\n"
    "\tint *row = zeros<int>(256);\n"
    f"\tbusy<<<{BLOCKS}, 256>>>(ramp(256, 0, 1), out, row, 41.0f);\n"
    "\tidle(count > 1 ? 1e7f : 1.0f);\n"
    "\treturn report(out, 256) | report(row, 256) | (ratio(3.0f, 2.0f) != 1.5f);\n}"
).replace("\n", "\r\n")

PROJECT = {
    "src/busy.cu": BUSY,
    "include/ops.h": """template <class T> __host__ __device__ T ratio(T a, T b) {
    return a / b;
}
""",
    "src/idle.cu": """#include "harness.h"
__global__ void wave(float *out, float angle) { *out = sinf(angle); }
void idle(float angle) {
    float *out = zeros<float>(1);
    wave<<<1, 1>>>(out, angle);
    report(out, 1);
}
""",
    "src/CMakeLists.txt": """add_executable(sim busy.cu idle.cu)
target_include_directories(sim PRIVATE ../include)
target_compile_options(sim PRIVATE --use_fast_math)
""",
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.18)
set(CMAKE_CUDA_ARCHITECTURES 90-virtual)
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
project(sim CUDA)
add_subdirectory(src)
""",
}

# Its division is of floats in one instance and of doubles in the other.
MIXED = """#include "harness.h"
#include "../outside.h"
template <class T> __device__ T ratio(T a, T b) { return a / b; }
__global__ void k(float *v, int *row, double *wide, float width) {
    int i = threadIdx.x;
    row[i] = (int)ratio<float>(i, width);
    wide[i] = ratio<double>(i, width);
    float x = v[i];
    for (int n = 0; n < 50; n++)
        x = expf(-x) / (2.0f + tanhf(x));
    v[i] = x + square(x - 1.0f);
}
int main() {
    float *v = ramp(256, 0, 1);
    int *row = zeros<int>(256);
    k<<<1, 256>>>(v, row, zeros<double>(256), 41.0f);
    return report(v, 256) | report(row, 256);
}
"""
OUTSIDE = "__device__ inline float square(float x) { return powf(x, 2.0f); }\n"

ROTATION = """\
__global__ void rotate(float *out) {
    int i = threadIdx.x;
    float s, c, sum = 0;
    for (int step = 0; step < 64; step++) {
        sincosf(1000.0f * i + step, &s, &c);
        sum += s * s * c;
    }
    out[i] = sum;
}
int main() {
    float *device, host[256];
    cudaMalloc(&device, sizeof host);
    rotate<<<1, 256>>>(device);
    return cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost);
}
"""

NORM = """\
__global__ void lp_norm(float *out, float p) {
    int i = threadIdx.x;
    float sum = 0;
    for (int step = 1; step <= 512; step++)
        sum += powf(0.0001f * ((step * (i + 7)) % 1021), p);
    out[i] = powf(sum, 1.0f / p);
}
int main() {
    float *device, host[256];
    cudaMalloc(&device, sizeof host);
    lp_norm<<<1, 256>>>(device, 2.0f);
    return cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost);
}
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def added(result):
    lines = result["patch"].splitlines()
    return [line[1:].strip() for line in lines if line[0] == "+" and line[:3] != "+++"]


TWO_POWERS = """#include "harness.h"
__global__ void k(float *v) {
    float sum = 0;
    for (int j = 0; j < 40; j++) {
        float d = v[threadIdx.x] - 0.01f * j;
        sum += powf(d, 2.0f) + powf(d + 2, 1.5f);
    }
    v[threadIdx.x] = sum;
}
int main() { float *v = ramp(64, -1, 1); k<<<1, 64>>>(v); return report(v, 64); }
"""

SHARED = {
    "CMakeLists.txt": "# not --ftz=true\nadd_compile_options(--prec-sqrt=false)\n",
    "wave.h": "__device__ inline float wave(float v) { return sinf(v); }\n",
    "other.cu": '#include "wave.h"\n__global__ void k(float *v) { *v = wave(1e7f + *v); }\n',
    "sim.cu": """#include "harness.h"
#include "wave.h"
__global__ void k(float *v, float power) {
    float sum = 0;
    for (int j = 0; j < 40; j++)
        sum += wave(v[threadIdx.x] + 0.01f * j) * powf(-2.0f - j % 2, power);
    v[threadIdx.x] = sum;
}
int main() { float *v = ramp(64, 0, 1); k<<<1, 64>>>(v, 3); return report(v, 64); }
""",
}


# nvcc computes the first two once, and shares their logarithm with the third.
ONE_BASE = """#include "harness.h"
__global__ void k(float *v) {
    float x = v[threadIdx.x], sum = 0;
    for (int j = 0; j < 40; j++) sum += sinf(x + 0.01f * j);
    v[threadIdx.x] = sum + powf(x, 2);
    v[threadIdx.x + 64] = 1 + powf(x, 2);
    v[threadIdx.x + 128] = powf(x, 3);
}
int main() { float *v = ramp(192, -1, 1); k<<<1, 64>>>(v); return report(v, 192); }
"""

WITH_HOST_CODE = {
    "m.h": """#include <math.h>
#ifdef __CUDACC__
#define BOTH __host__ __device__
#else
#define BOTH
#endif
#define SQUARE(x) powf((x), 2)
template <class T> BOTH float square(T x) {
    return powf(x, 2);
}
""",
    "k.cu": """#include "harness.h"
#include "m.h"
__global__ void k(float *v) {
    float x = v[threadIdx.x], sum = 0;
    for (int j = 0; j < 40; j++) sum += sinf(x + 0.01f * j);
    v[threadIdx.x] = sum + square(x - 3) + SQUARE(x - 4);
}
int run() { float *v = ramp(64, 0, 1); k<<<1, 64>>>(v); return report(v, 64); }
""",
    "main.cpp": """#include "m.h"
int run();
int main(int count, char **) { return count > 1 ? square(count * 25000) != 2.5e9f : run(); }
""",
}

TWO_PROGRAMS = {
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.18)
set(CMAKE_CUDA_ARCHITECTURES 90-virtual)
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
project(sim CUDA)
set(CMAKE_BUILD_TYPE Release)
set(CMAKE_CUDA_FLAGS_RELEASE --fmad=false)
add_executable(other k.cu)
add_executable(sim k.cu)
""",
    "k.cu": TWO_POWERS,
}

SYSTEM_HEADER = {
    "inc/wave.h": "static __device__ float wave(float v) { return sinf(v); }\n",
    "far.cu": """#include <wave.h>
static __global__ void k(float *v) { v[threadIdx.x] = wave(3e6f + threadIdx.x); }
void far(float *v) { k<<<1, 64>>>(v); }
""",
    "sim.cu": """#include "harness.h"
#include <wave.h>
void far(float *v);
constexpr __device__ float power(float y) { return y ? powf(-2.0f, y) : 1; }
__global__ void near(float *v, float y) {
    float sum = power(y);
    for (int j = 0; j < 40; j++) sum += wave(v[threadIdx.x] + 0.01f * j);
    v[threadIdx.x] = sum;
}
int main() {
    float *v = ramp(128, 0, 1);
    near<<<1, 64>>>(v, 3);
    far(v + 64);
    return report(v, 128);
}
""",
}


class Tuning(Case):
    def apply(self, result, folder):
        patch = result["patch"].encode()
        subprocess.run(["patch", "-sp1", "--fuzz=0"], input=patch, cwd=folder, check=True)

    def pass_gate(self, result, folder):
        for command in result["gate_commands"]:
            audit = json.loads(
                self.output(
                    "run", ON_BACKEND, "--format=json", *shlex.split(command)[2:], cwd=folder
                )
            )
        return audit


@emulator_only
class Usage(Case):
    def test_what_cannot_be_meant_is_refused_before_any_work(self):
        source = PROGRAMS / "modes.cu"
        for words, part in (
            (["--variants", "precise,ftz"], "chooses the builds itself"),
            (["--patch", source], "would overwrite"),
            (["--also", "'open"], "--also"),
        ):
            with self.subTest(words=words):
                self.assertRefused(["tune", source, *words], part)


class Planted(Tuning):
    def tune_each(self, backend):
        def tune(source):
            here = self.folder()
            shutil.copy(PROGRAMS / "harness.h", here)
            write(here, {f"planted/{source.name}": source.read_text()})
            result = self.document("tune", backend, f"planted/{source.name}", cwd=here)
            self.assertEqual((result["passes"], result["flag_passes"]), (True, False), source.name)
            self.assertLessEqual(len(added(result)), 3, source.name)
            if result["advice"] == "leave_off":
                self.assertEqual((result["patch"], *result["flags"].values()), ("", ""))
            else:
                self.apply(result, here)
                self.assertEqual(self.pass_gate(result, here)["programs"][1]["exit"], 0)
                self.assertGreater(result["speedup"], 1.05, source.name)
            return source.stem, (result["advice"], added(result))

        return dict(in_parallel(tune, sorted((PROGRAMS / "planted").iterdir())))

    def test_each_gets_a_short_patch_or_flags_that_pass(self):
        advice = self.tune_each("--backend=emu")
        self.assertEqual(advice["endless_loop"], ("mix", []))
        (square,) = advice["negative_base"][1]
        self.assertIn("= (predicted - 0.5f) * (predicted - 0.5f);", square)

    @needs_gpu
    def test_each_gets_an_answer_from_measured_speeds(self):
        self.assertEqual(len(self.tune_each(ON_BACKEND)), 10)


@emulator_only
class Answers(Tuning):
    def test_a_flag_that_passes_needs_no_patch_and_its_ranges_have_their_traps(self):
        source = """#include "harness.h"
            __global__ void k(float *v) { v[threadIdx.x] = powf(v[threadIdx.x], 1.5f)
                + sinf(v[threadIdx.x]); }
            __global__ void unused(float *v) { *v = logf(*v); }
            int main() { float *v = ramp(64, 1, 3); k<<<1, 64>>>(v); return report(v, 64); }
        """
        here = write(self.folder(), {"a.cu": source})
        words = "a.cu", f"--build-flags=-I{PROGRAMS}", "--min-speedup=50", "--output=r.json"
        self.output("tune", ON_BACKEND, *words, cwd=here, status=1)
        result = json.loads((here / "r.json").read_text())
        self.assertEqual((result["patch"], result["flags"]), ("", {"a.cu": "--use_fast_math"}))
        self.assertEqual((result["trial_builds"], result["passes"]), (0, False))
        self.assertEqual(result["speedup"], result["full_speedup"])
        self.assertIn("not judged: logf at a.cu:4.", result["notes"][0])
        self.assertEqual({line["operation"] for line in result["ranges"]}, {"powf", "sinf"})
        for line in result["ranges"]:
            self.assertEqual([float.fromhex(end) for end in line["met"]["x"]], [1, 3])
            at = ",".join(line["trap"]["at"])
            (point,) = self.evaluate("--func", line["operation"], "--at", at)
            self.assertEqual(point["values"]["fast"], line["trap"]["got"])
            self.assertEqual(point["values"]["precise"], line["trap"]["want"])
            self.assertNotEqual(line["trap"]["got"], line["trap"]["want"])
        for form in "table", "markdown", "html":
            self.assertIn(
                "Not fast enough", self.output("report", here / "r.json", "--format", form)
            )

    @needs_recorded_bits
    def test_a_line_that_seldom_runs_is_made_precise_before_a_busy_one(self):
        here = write(self.folder(), {"a.cu": NORM})
        result = self.document("tune", ON_BACKEND, "a.cu", "--tolerance=2.8e-7", cwd=here)
        self.assertEqual(
            (result["flag_passes"], result["flags"]), (False, {"a.cu": "--use_fast_math"})
        )
        self.assertEqual(
            added(result), ["out[i] = (float)pow((double)sum, (double)(__fdiv_rn(1.0f, p)));"]
        )

    def test_a_square_beside_an_innocent_power_becomes_a_product_alone(self):
        here = write(self.folder(), {"a.cu": TWO_POWERS})
        result = self.document("tune", ON_BACKEND, "a.cu", f"--build-flags=-I{PROGRAMS}", cwd=here)
        self.assertEqual(added(result), ["sum += d * d + powf(d + 2, 1.5f);"])

    def test_what_another_program_shares_stays_precise_and_the_builds_own_flag_is_named(self):
        here = write(self.folder(), SHARED)
        shutil.copy(PROGRAMS / "harness.h", here)
        line = "nvcc --prec-sqrt=false -arch=compute_90 -cudart shared {0}.cu -o {0}\n"
        (here / "log").write_text(line.format("sim") + line.format("other"))
        must(NVCC, *line.format("sim").split()[1:], folder=here)
        result = json.loads(
            self.output("tune", ON_BACKEND, "--format=json", "-p", "log", "--", "./sim", cwd=here)
        )
        self.assertNotIn("wave.h", result["patch"])
        self.assertIn(
            "wave.h",
            [
                site["file"]
                for site in result["left_alone"]
                if "outside this program" in site["text"]
            ],
        )
        self.assertIn("of its own, at CMakeLists.txt:2. Remove them", " ".join(result["notes"]))

    def test_powers_that_nvcc_merges_are_each_mended(self):
        here = write(self.folder(), {"a.cu": ONE_BASE})
        result = self.document("tune", ON_BACKEND, "a.cu", f"--build-flags=-I{PROGRAMS}", cwd=here)
        self.assertEqual(
            [line.partition("= ")[2] for line in added(result)],
            ["sum + x * x;", "1 + x * x;", "x * x * x;"],
        )

    def test_a_guilty_sincosf_gets_its_safe_form(self):
        here = write(self.folder(), {"a.cu": ROTATION})
        result = self.document("tune", ON_BACKEND, "a.cu", "--add-header", cwd=here)
        self.assertIn("mathaudit::safe_sincosf(1000.0f * i + step, &s, &c);", added(result))
        self.apply(result, here)
        self.assertEqual(self.pass_gate(result, here)["programs"][1]["exit"], 0)
        self.assertIn("gate cannot see the error of mathaudit::safe_sincosf", str(result["notes"]))

    def test_what_cannot_be_rewritten_is_named_and_an_interruption_keeps_the_best(self):
        top = write(self.folder(), {"outside.h": OUTSIDE, "project/a.cu": MIXED})
        before = contents(top)
        words = "a.cu", f"--build-flags=-I{PROGRAMS}", "--apply", "--format=json"
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(
            [PROGRAM, "tune", ON_BACKEND, *words],
            cwd=top / "project",
            start_new_session=True,
            **pipes,
        ) as tune:
            next(line for line in tune.stderr if "line changed: passes" in line)
            os.killpg(tune.pid, signal.SIGINT)
            result = json.loads(tune.communicate(timeout=120)[0])
        self.assertEqual(
            (tune.returncode, result["interrupted"], result["passes"]), (0, True, True)
        )
        self.assertEqual(added(result), ["x = __fdividef(__expf(-x), 2.0f + __tanhf(x));"])
        self.assertEqual(contents(top), before)
        self.assertIn("gate cannot see the error of __", " ".join(result["notes"]))
        reasons = {site["operation"]: site["text"] for site in result["left_alone"]}
        self.assertIn("not always floats", reasons["div"])
        self.assertIn("outside the working folder", reasons["powf"])


@emulator_only
@needs_nvcc
class Neighbours(Tuning):
    def project(self, files):
        return write(self.folder(), files | {"harness.h": (PROGRAMS / "harness.h").read_text()})

    def tune(self, here, *words):
        return json.loads(self.output("tune", ON_BACKEND, "--format=json", *words, cwd=here))

    def test_a_host_source_keeps_its_results(self):
        here = self.project(WITH_HOST_CODE)
        result = self.tune(here, "k.cu", "main.cpp", "--apply")
        self.assertEqual(result["flags"], {"k.cu": "--use_fast_math"})
        (here / "run.cpp").write_text("int run() { return 1; }")
        must("c++", "main.cpp", "run.cpp", folder=here)
        must("./a.out", "integers", folder=here)

    def test_a_macro_that_a_host_source_uses_is_left_alone(self):
        here = self.project(WITH_HOST_CODE)
        (here / "area.cpp").write_text('#include "m.h"\nfloat area(int n) { return SQUARE(n); }')
        result = self.tune(here, "k.cu", "main.cpp")
        self.assertNotIn("+#define", result["patch"])
        self.assertIn("a macro that host code uses", str(result["left_alone"]))

    def test_a_header_that_some_unit_takes_for_the_systems_is_left_alone(self):
        here = self.project(SYSTEM_HEADER)
        commands = (
            "nvcc -arch=compute_90 -isystem inc -c far.cu -o far.o",
            "nvcc -arch=compute_90 -Iinc -cudart shared sim.cu far.o -o sim",
        )
        for command in commands:
            must(NVCC, *command.split()[1:], folder=here)
        (here / "log").write_text("\n".join(commands))
        result = self.tune(here, "-p", "log", "--", "./sim")
        self.assertNotIn("wave.h", result["patch"])
        self.assertIn("as a system header", str(result["left_alone"]))

    def test_the_cmake_lines_give_flags_to_the_tuned_program_alone(self):
        here = self.project(TWO_PROGRAMS)
        must("cmake", "-B", "build", f"-DCMAKE_CUDA_COMPILER={NVCC}", folder=here)
        must("cmake", "--build", "build", folder=here)
        result = self.tune(here, "-p", "build", "--", "build/sim")
        self.assertIn("take floating-point flags from other,", " ".join(result["notes"]))
        with (here / "CMakeLists.txt").open("a") as lists:
            lists.write(result["cmake"])
        must("cmake", "build", folder=here)
        other, sim = json.loads((here / "build/compile_commands.json").read_text())
        self.assertRegex(sim["command"], "--use_fast_math.*sim.dir")
        self.assertNotIn("fast_math", other["command"])
        self.assertNotIn("fmad", sim["command"])


@needs_nvcc
class Project(Tuning):
    def test_two_guilty_sites_of_a_hundred_and_two_commands(self):
        here = write(self.folder(), PROJECT)
        shutil.copy(PROGRAMS / "harness.h", here / "include")
        must("cmake", "-B", "build", f"-DCMAKE_CUDA_COMPILER={NVCC}", folder=here)
        must("cmake", "--build", "build", folder=here)
        words = "-p", "build", "--also", "build/src/sim far", "--apply", "--format", "json"
        result = json.loads(
            self.output("tune", ON_BACKEND, *words, "--", "build/src/sim", cwd=here)
        )
        self.assertEqual(result["flags"], {"src/busy.cu": "--use_fast_math", "src/idle.cu": ""})
        self.assertLessEqual(result["trial_builds"], 30)
        self.assertEqual(result["speedup_source"], "measured" if BACKEND == "gpu" else "estimated")
        self.assertGreater(result["speedup"], 0.9 * result["full_speedup"])
        self.assertEqual(len(result["ranges"]), 98)
        square = BUSY.replace("powf(x - 2.0f, 2.0f)", "((x - 2.0f) * (x - 2.0f))")
        self.assertEqual((here / "src/busy.cu").read_bytes(), square.encode())
        self.assertIn("__fdiv_rn(a, b)", (here / "include/ops.h").read_text())

        with (here / "CMakeLists.txt").open("a") as lists:
            lists.write(result["cmake"])
        must("cmake", "--build", "build", folder=here)
        units = json.loads((here / "build/compile_commands.json").read_text())
        self.assertEqual(["fast_math" in unit["command"] for unit in units], [True, False])
        (here / "mathaudit.ini").write_text(result["gate"])
        self.assertEqual(len(self.document("check", ON_BACKEND, cwd=here)["gates"]), 2)


if __name__ == "__main__":
    main()
