#!/usr/bin/env python3
"""Times sweeps and whole commands, and prints them as Markdown tables.

bench/sweep_speed.py gpu [PROGRAM]    needs PyTorch
bench/sweep_speed.py emu [PROGRAM]
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HEADLINE = "--func powf --range -1:1"
EXPRESSION = "--expr x/(1.0f+expf(-x))"

HEADING = "| what | measured |\n| --- | --- |"

# By their names in torch_sweep.py: the subject, and what it is held to.
DOUBLES = "--func exp --range -20:20 --samples 2^28"
SWEEPS = {
    "expf": ("--func expf", ""),
    "sinf": ("--func sinf", ""),
    "tanhf": ("--func tanhf", ""),
    "limits": ("--func expf", "--max-ulp 200 --max-abs 1e-30"),
    "assert": ("--func expf", "--assert !(r<0)"),
    "exp": (DOUBLES, ""),
}
OTHER_SWEEPS = [
    "--func logf",
    "--func erfcf",
    "--func powf --range y=2",
    "--func sinf --within-documented",
    "--func expf --against precise --max-ulp 200",
    EXPRESSION,
]


@dataclass
class Run:
    results: list[dict[str, Any]]
    wall_seconds: float
    cpu_seconds: float
    resident_mb: float


def run(program: str, arguments: str) -> Run:
    start = time.perf_counter()
    command = [program, *arguments.split(), "--format", "json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        text = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    wall_seconds = time.perf_counter() - start
    if status:
        sys.exit(f"{arguments} failed")
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Run(json.loads(text)["results"], wall_seconds, cpu_seconds, usage.ru_maxrss / 1024)


def row(what: str, figure: str) -> None:
    print(f"| {what} | {figure} |", flush=True)


def time_command(program: str, backend: str, arguments: str, repeats: int = 3) -> None:
    runs = [run(program, f"{arguments} --backend {backend}") for _ in range(repeats)]
    row(f"`{arguments}`, in all", f"{statistics.median(r.wall_seconds for r in runs):.2f} s")


def peak_device_mb(program: str, arguments: str) -> int:
    """The most that nvidia-smi sees in use during a run, less what was in use before it."""
    query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits", "--id=0"]
    with subprocess.Popen([*query, "--loop-ms=20"], stdout=subprocess.PIPE, text=True) as watcher:
        assert watcher.stdout
        before = int(watcher.stdout.readline())
        subprocess.run([program, *arguments.split()], stdout=subprocess.DEVNULL, check=True)
        watcher.terminate()
        return max(map(int, watcher.stdout.read().split())) - before


def gate_of(name: str, arguments: str) -> str:
    options = [option.partition(" ") for option in f" {arguments}".split(" --")[1:]]
    return f"[{name}]\n" + "".join(f"{key} = {value or 'true'}\n" for key, _, value in options)


def time_sweeps(program: str, sweeps: list[str], repeats: int = 5) -> list[dict[str, Any]]:
    """The precise build's result of each, with the median time. They run as gates of one file."""
    gates = [gate_of(f"g{n}", f"--compiler nvcc {s}") for n, s in enumerate(sweeps * repeats)]
    with tempfile.NamedTemporaryFile("w", suffix=".ini") as file:
        file.write("".join(gates))
        file.flush()
        command = [program, "check", file.name, "--backend=gpu", "--no-bench", "--format=json"]
        checked = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    results = [gate["result"]["results"][0] for gate in checked["gates"]]
    times = [result["sweep_seconds"] for result in results]
    return [
        {**results[n], "sweep_seconds": statistics.median(times[n :: len(sweeps)])}
        for n in range(len(sweeps))
    ]


def time_floors(program: str, subjects: str) -> dict[str, tuple[float, float]]:
    """For each function, the seconds of its two builds alone, and with their digests."""
    results = run(program, f"{subjects} --backend gpu --compiler nvcc --digest-only").results
    rates = run(program, f"{subjects} --backend gpu --compiler nvcc").results
    return {
        result["subject"]: (
            sum(
                result["inputs"] / rate["throughput"]["compute"]
                for rate in rates
                if rate["subject"] == result["subject"]
            ),
            result["sweep_seconds"],
        )
        for result in results
    }


def time_pytorch() -> list[dict[str, Any]]:
    """They compile side by side, and are then timed one at a time."""
    script = str(Path(__file__).with_name("torch_sweep.py"))
    pipe = subprocess.PIPE
    started = [
        subprocess.Popen([sys.executable, script, n], stdin=pipe, stdout=pipe) for n in SWEEPS
    ]
    for process in started:
        if not (process.stdout and process.stdout.readline()):
            sys.exit(f"{script} failed")
    return [json.loads(process.communicate(b"\n")[0]) for process in started]


def compare_sweeps(program: str) -> None:
    sweeps = [" ".join(filter(None, parts)) for parts in SWEEPS.values()]
    ours = time_sweeps(program, sweeps)
    floors = time_floors(program, "--func expf,sinf,tanhf") | time_floors(program, DOUBLES)
    print("| sweep, in ms | mathaudit | functions alone | digests alone | over that | PyTorch |")
    print("| --- | --: | --: | --: | --: | --: |")
    for sweep, result, theirs in zip(sweeps, ours, time_pytorch(), strict=True):
        if result["subject"] == "expf" and theirs["digest"] != result["digest"]:
            sys.exit(f"{sweep}: PyTorch's results are not those of the precise build")
        seconds = result["sweep_seconds"]
        alone, floor = floors[result["subject"]]
        figures = [f"{1e3 * figure:.1f}" for figure in (seconds, alone, floor)]
        row(
            f"`{sweep}`",
            " | ".join([*figures, f"{seconds / floor:.1f}×", f"{1e3 * theirs['seconds']:.0f}"]),
        )


def on_gpu(program: str) -> None:
    compare_sweeps(program)
    print(f"\n{HEADING}")
    for sweep, result in zip(OTHER_SWEEPS, time_sweeps(program, OTHER_SWEEPS, 1), strict=True):
        row(f"`{sweep}`, the sweep", f"{1e3 * result['sweep_seconds']:.0f} ms")
    time_command(program, "gpu", HEADLINE)
    time_command(program, "gpu", EXPRESSION, repeats=1)
    time_command(program, "gpu", "--all --no-bench", repeats=1)
    context = peak_device_mb(program, "eval --func expf --at 1 --backend gpu")
    in_all = peak_device_mb(program, "--func expf,powf,norm4df --backend gpu --no-bench")
    row("device memory of a sweep", f"{in_all - context} MB, beside {context} MB for CUDA itself")


def on_emulator(program: str) -> None:
    print(HEADING)
    loop = Path(__file__).resolve().parents[1] / "build" / "bench" / "libm_loop"
    yardstick = json.loads(subprocess.check_output([loop]))["per_second"]
    row("libm's `expf` against `exp`", f"{yardstick / 1e6:.0f} M/s")
    smooth = "--func expf --range 0x1p-10:0x1.fffffep5"
    for sweep, repeats in (
        (smooth, 5),
        (f"{smooth} --max-ulp 200 --max-abs 1e-30", 5),
        (f"{smooth} --assert !(r<0)", 5),
        ("--func erfcf --range 0.5:8", 3),
        (f"{EXPRESSION} --range 0.5:8", 3),
        ("--func expf", 1),
    ):
        arguments = f"{sweep} --exhaustive --backend emu --compiler nvcc --no-bench --threads 1"
        best = min((run(program, arguments) for _ in range(repeats)), key=lambda r: r.cpu_seconds)
        rate = sum(result["inputs"] for result in best.results) / best.cpu_seconds
        row(f"`{sweep}`", f"{rate / 1e6:.0f} M/s, in {best.resident_mb:.0f} MB")
    for text in (
        "x/(1.0f+expf(-x))",
        "0.5f*x*(1.0f+tanhf(0.7978846f*(x+0.044715f*x*x*x)))",
        "fmaxf(powf(x-y,2.0f),0.0f)",
        "sqrtf(x)*sqrtf(x)-x",
        "sinf(x)*sinf(x)+cosf(x)*cosf(x)-1.0f",
        "sinf(x+y)-sinf(x)*cosf(y)-cosf(x)*sinf(y)",
        "sinf(expf(x))",
        "sinf(x/y)",
        "cosf(x*powf(10000.0f,-y))",
    ):
        done = run(program, f"--expr {text} --backend emu")
        row(f"`{text}`", f"{done.cpu_seconds:.1f} s of CPU, {done.wall_seconds:.1f} s in all")
    time_command(program, "emu", HEADLINE)


def main() -> None:
    benchmarks = {"gpu": on_gpu, "emu": on_emulator}
    if len(sys.argv) < 2 or sys.argv[1] not in benchmarks:
        sys.exit(__doc__)
    default = Path(__file__).resolve().parents[1] / "build" / "mathaudit"
    benchmarks[sys.argv[1]](sys.argv[2] if len(sys.argv) > 2 else str(default))


if __name__ == "__main__":
    main()
