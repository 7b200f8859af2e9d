"""Compiles with the toolkit that built the program, as a user of the headers would."""

import re
import shutil
import subprocess
import unittest

from support import ROOT

NVCC = shutil.which("nvcc")
INCLUDE = ROOT / "kernels" / "include"

needs_nvcc = unittest.skipUnless(NVCC, "needs nvcc on the PATH")
needs_disassembler = unittest.skipUnless(
    shutil.which("cuobjdump") and shutil.which("nvdisasm"), "needs cuobjdump and nvdisasm"
)


def call(*words, folder=None, environment=None):
    return subprocess.run(
        list(map(str, words)),
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )


def must(*words, **settings):
    done = call(*words, **settings)
    if done.returncode != 0:
        raise AssertionError(f"{words[0]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def machine_code(path):
    """Each function's instructions, without guards and operands."""
    listing = must("cuobjdump", "-sass", "-arch", "sm_90", path).split("Function : ")[1:]
    pattern = r"/\*[0-9a-f]{4}\*/\s+(?:@\S+ )?([A-Z][\w.]*)"
    return {text.split()[0]: re.findall(pattern, text) for text in listing}
