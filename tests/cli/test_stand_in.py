"""The stand-in for the CUDA runtime: its exports, its calls and errors, and what it refuses."""

import hashlib
import json
import os
import re
import struct
import subprocess
import sys
import unittest

from support import BUILD, DATA, Case, run
from toolkit import must, needs_nvcc

STAND_IN = BUILD / "stand-in" / "libmathaudit-cudart.so"

CALLS = DATA / "programs" / "runtime_calls.cu"

# Two units with the same names for different things.
TWIN = """
static __device__ float offset = {offset};
static __global__ void fill(float *out) {{ *out = offset + sqrtf(*out); }}
void {entry}(float *out) {{ fill<<<1, 1>>>(out); }}
"""

MAIN = """
void first(float *);
int main() {
    float *out, back[2] = {4, 9};
    cudaMalloc(&out, 8);
    cudaMemcpy(out, back, 8, cudaMemcpyHostToDevice);
    second(out + 1), first(out);
    cudaMemcpy(back, out + 1, 4, cudaMemcpyDeviceToHost);
    cudaMemcpy(back, out, 8, cudaMemcpyDeviceToHost);
}
"""

DRIVER_USER = """
#include <dlfcn.h>
int main() { return ((int (*)(int))dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuInit"))(0); }
"""

LIST_ERRORS = """
import ctypes, sys
library = ctypes.CDLL(sys.argv[1])
name, text = library.cudaGetErrorName, library.cudaGetErrorString
name.restype = text.restype = ctypes.c_char_p
for error in range(1000):
    print(name(error).decode(), text(error).decode(), sep="\\t")
"""


def errors(library):
    # A sanitized build is loaded late here, which is harmless for two look-ups.
    options = {"ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0"}
    command = [sys.executable, "-c", LIST_ERRORS, library]
    listing = subprocess.check_output(command, text=True, env=os.environ | options)
    return [line.split("\t") for line in listing.splitlines()]


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def exports(library):
    """Each symbol with its version, and its address."""
    rows = (line.split() for line in must("nm", "-D", "--defined-only", library).splitlines())
    return {name: address for address, kind, name in rows if kind in "TWDB"}


def real_runtime():
    cache = (BUILD / "CMakeCache.txt").read_text()
    return re.search(r"^CUDA_cudart_LIBRARY:\w+=(.*)", cache, re.MULTILINE)[1]


@needs_nvcc
class StandIn(Case):
    def audit(self, *arguments, status=0):
        done = run("run", "--backend", "emu", "--format", "json", *arguments)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def test_it_exports_what_the_real_runtime_does(self):
        ours = exports(STAND_IN)
        self.assertEqual(ours.keys(), exports(real_runtime()).keys())
        for name, address in ours.items():
            self.assertEqual(address, ours[re.sub(r"_pt(ds|sz)@", "@", name)], name)

    def test_errors_have_the_real_names_and_words(self):
        for (name, text), real in zip(errors(STAND_IN), errors(real_runtime()), strict=True):
            if name.startswith("cuda") and real[0].startswith("cuda"):
                self.assertEqual(name, real[0])
                self.assertIn(text, (name, real[1]))

    def test_calls_give_cudas_results_and_errors(self):
        done = self.audit(CALLS, "--build-flags", "--default-stream per-thread")
        result = json.loads(done.stdout)
        self.assertEqual(result["verdict"], "same")
        self.assertEqual({row["stdout_sha256"] for row in result["programs"]}, {sha256(b"")})
        for kind in ("filtered 3-D texture", "layered texture"):
            self.assertIn(kind, " ".join(result["caveats"]))

    def test_attributes_and_refusals_are_those_recorded_on_an_h100(self):
        done = self.audit(DATA / "programs" / "runtime_answers.cu", "--variants", "precise")
        self.assertEqual(json.loads(done.stdout)["programs"][0]["stdout_sha256"], sha256(b""))

    def test_a_wait_is_endless_only_if_nothing_else_could_end_it(self):
        for arguments, is_endless in ((["wait"], True), (["wait", "mapped"], False)):
            done = self.audit(CALLS, "--variants", "precise", "--", *arguments, status=3)
            reason = json.loads(done.stdout)["reason"]
            self.assertRegex(reason, r"^await.*runtime_calls\.cu:\d+")
            self.assertEqual("may wait for the host" not in reason, is_endless, reason)

    def test_thrust_cub_and_curand_give_the_known_answers(self):
        done = self.audit(DATA / "programs" / "libraries.cu", "--variants", "precise")
        self.assertEqual(json.loads(done.stdout)["programs"][0]["stdout_sha256"], sha256(b""))

    def test_a_fault_is_sticky_and_the_programs_own(self):
        done = self.audit(CALLS, "--variants", "precise", "--", "fault", status=3)
        self.assertEqual(json.loads(done.stdout)["programs"][0]["stdout_sha256"], sha256(b""))
        self.assertRegex(done.stdout + done.stderr, r"runtime_calls\.cu:\d+")

    def test_a_call_that_is_not_modelled_is_named(self):
        done = self.audit(CALLS, "--variants", "precise", "--", "graph", status=3)
        self.assertIn("cudaGraphCreate", done.stdout + done.stderr)

    def test_the_driver_api_is_refused_by_name(self):
        source = self.folder() / "driver.cu"
        source.write_text(DRIVER_USER)
        done = self.audit(source, "--variants", "precise", status=3)
        self.assertIn("cuInit", done.stdout + done.stderr)

    def test_units_keep_their_static_names_and_the_hash_covers_each_copy(self):
        first, second = (self.folder() / name for name in ("first.cu", "second.cu"))
        first.write_text(TWIN.format(offset=10, entry="first"))
        second.write_text(TWIN.format(offset=20, entry="second") + MAIN)
        for flags in ("-O1", "-rdc=true"):
            done = self.audit(first, second, "--variants", "precise", "--build-flags", flags)
            copies = json.loads(done.stdout)["programs"][0]["copies_sha256"]
            self.assertEqual(copies, sha256(struct.pack("3f", 23, 12, 23)), flags)


if __name__ == "__main__":
    unittest.main()
