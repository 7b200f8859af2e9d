"""Random kernels with stores, barriers and loops, against what a GPU made of them.

On a Hopper GPU, `test_random_programs.py record SEED... > FILE` makes a recording with nvcc alone.
OPTIMISED BUILD: blame tries many lines.
"""

import array
import hashlib
import json
import math
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from support import DATA, Case, main, needs_recorded_bits
from toolkit import NVCC, must, needs_nvcc

KERNELS = 24
VALUES = 5 * 3 * 256  # of a buffer: five for each thread of the largest launch
FLAGS = {"precise": [], "fast": ["--use_fast_math"]}

# Each @ becomes a variable, and each # a number. The flag changes none of the first kind.
EXACT = [
    "@ = @ * 0.5f + in[(I + #) % 999];",
    "@ = fminf(@ * @, 9.f) - 1;",
    "@ = in[(n >> 8) % 999];",
    "n = n * 69069 + (int)@ + #;",
    "own[(n >> 9) % 6] = @; @ = own[(n >> 14) % 6];",
    "o[(n >> 7) % 4] += @;",
]
ROUNDED = [
    "@ = sqrtf(fabsf(@)) / (1 + fabsf(@));",
    "@ = expf(-fabsf(@)) + @ / #;",
    "@ = logf(2 + fabsf(@)) * cosf(@);",
    "@ = tanhf(@) * #;",
]
RISKY = ["@ = sinf(@ * #000);", "@ = fminf(@, 4) + powf(fminf(@, 2), 2) / 8;"]
TOGETHER = [
    "s[T] = @; __syncthreads(); @ = s[(n >> 6) % blockDim.x]; __syncthreads();",
    "s[T] = @; __syncthreads(); for (int i = 0; i < #; i++) @ += s[i] / 32; __syncthreads();",
    "@ = __shfl_xor_sync(~0u, @, #);",
    "n += __ballot_sync(~0u, @ < @) + __syncthreads_count(@ > 0);",
]
UNIFORM_LOOP = "for (int i = 0; i < (blockIdx.x + #) % 4; i++) {"
OPENERS = [
    UNIFORM_LOOP,
    "for (int i = (n >> 11) % 4; i--;) {",
    "if (@ < @ + 1) {",
    "if (T < 5 * #) {",
]

PROGRAM = """#include <stdio.h>
#define T threadIdx.x
#define I (blockIdx.x * blockDim.x + T)
%(kernels)s
int main() {
    static float host[%(values)d], *in, *out;
    for (unsigned i = 0, seed = 1; i < 999; i++)
        host[i] = (int)(seed = seed * 1664525 + 1013904223) * 0x1p-29f;
    cudaMalloc(&in, sizeof host);
    cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice);
    int k = 0;
    for (auto kernel : {%(names)s}) {
        cudaMalloc(&out, sizeof host);
        cudaMemset(out, 0, sizeof host);
        kernel<<<3, 32 << k++ %% 4>>>(in, out);
        if (cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost))
            return 1;
        fwrite(host, sizeof host, 1, stdout);
    }
}
"""


def statements(pick, menu, depth, together):
    """`together` if all the block's threads get here."""
    for _ in range(pick([2, 3, 4])):
        if depth and pick([True, False, False]):
            opener = pick(OPENERS)
            yield opener
            yield from statements(pick, menu, depth - 1, together and opener == UNIFORM_LOOP)
            yield pick(["}", "}" if together or opener[0] == "i" else "if (@ > 2) break; }"])
        else:
            yield pick(menu + TOGETHER * together)


def program(seed):
    generator = random.Random(seed)  # of its methods, only random() is the same in every Python

    def pick(choices):
        return choices[int(generator.random() * len(choices))]

    kernels = []
    for k in range(KERNELS):
        menu = [EXACT, EXACT + ROUNDED, EXACT + ROUNDED + RISKY][k % 3]
        body = "\n".join(line for _ in range(3) for line in statements(pick, menu, 3, True))
        body = re.sub("[@#]", lambda m: str(pick("abc" if m[0] == "@" else range(1, 32))), body)
        kernels.append(
            f"__global__ void k{k}(const float *in, float *out) {{ __shared__ float s[256];\n"
            "float a = in[I], b = in[T + 7], c = in[900], own[6] = {}, *o = out + 5 * I;\n"
            f"unsigned n = I * 2654435761u;\n{body}\no[4] = a + b + c + n % 8; }}"
        )
    names = ", ".join(f"k{k}" for k in range(KERNELS))
    return PROGRAM % {"kernels": "\n".join(kernels), "values": VALUES, "names": names}


def verdict(precise, fast):
    """As docs/run.md defines it."""
    if precise == fast:
        return "same"
    pairs = list(zip(array.array("f", precise), array.array("f", fast), strict=True))
    if any(math.isfinite(a) and not math.isfinite(b) for a, b in pairs):
        return "breaks"
    largest = max(abs(a) for a, _ in pairs)
    return "close" if all(abs(a - b) <= 1e-4 * largest for a, b in pairs) else "differs"


def record(seed):
    outputs = {}
    with tempfile.TemporaryDirectory() as folder:
        source, built = Path(folder, "random.cu"), Path(folder, "random")
        source.write_text(program(seed))
        for variant, flags in FLAGS.items():
            must(NVCC, "-arch=sm_90", *flags, source, "-o", built)
            outputs[variant] = subprocess.check_output([built])
    buffers = (slice(4 * VALUES * k, 4 * VALUES * (k + 1)) for k in range(KERNELS))
    return {
        "seed": seed,
        "sha256": {name: hashlib.sha256(output).hexdigest() for name, output in outputs.items()},
        "verdicts": " ".join(verdict(outputs["precise"][b], outputs["fast"][b]) for b in buffers),
    }


@needs_nvcc
@needs_recorded_bits
class Recorded(Case):
    def test_the_copies_and_verdicts_are_the_gpus(self):
        for recorded in json.loads((DATA / "random_programs.json").read_text()):
            source = self.folder() / "random.cu"
            source.write_text(program(recorded["seed"]))
            result = self.document("run", source, "--backend", "emu")
            hashes = {row["variant"]: row["copies_sha256"] for row in result["programs"]}
            verdicts = {row["name"].split("(")[0]: row["verdict"] for row in result["kernels"]}
            with self.subTest(seed=recorded["seed"]):
                self.assertEqual(hashes, recorded["sha256"])
                self.assertEqual(
                    [verdicts[f"k{k}"] for k in range(KERNELS)], recorded["verdicts"].split()
                )


if __name__ == "__main__":
    if sys.argv[1:2] == ["record"]:
        print(json.dumps([record(int(seed)) for seed in sys.argv[2:]], indent=1))
    else:
        main()
