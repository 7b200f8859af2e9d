"""Launches the kernel of audit/gpu/sfu_probe.cu through the CUDA driver."""

import ctypes
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from recording import OPS, Run

THREADS = 256
BLOCK_SIZE = 1 << 12
MOST_RESULTS = 1 << 23


class Probe(ctypes.Structure):
    """SfuProbe."""

    _fields_ = (
        ("op", ctypes.c_uint32),
        ("first", ctypes.c_uint32),
        ("step", ctypes.c_uint32),
        ("block_size", ctypes.c_uint32),
        ("results", ctypes.c_void_p),
        ("digests", ctypes.c_void_p),
    )


class Gpu:
    """The first visible GPU."""

    def __init__(self, image: Path) -> None:
        self._driver = ctypes.CDLL("libcuda.so.1")
        self._device = ctypes.c_int()
        self._kernel = ctypes.c_void_p()
        context, module = ctypes.c_void_p(), ctypes.c_void_p()
        self._call("cuInit", 0)
        self._call("cuDeviceGet", ctypes.byref(self._device), 0)
        self._call("cuDevicePrimaryCtxRetain", ctypes.byref(context), self._device)
        self._call("cuCtxSetCurrent", context)
        self._call("cuModuleLoadData", ctypes.byref(module), image.read_bytes())
        self._call("cuModuleGetFunction", ctypes.byref(self._kernel), module, b"sfu_probe")
        self._results = self._allocate(4 * MOST_RESULTS)
        self._digests = self._allocate(8 * MOST_RESULTS // BLOCK_SIZE)

    def name(self) -> str:
        name = ctypes.create_string_buffer(256)
        self._call("cuDeviceGetName", name, len(name), self._device)
        return name.value.decode()

    def results(self, run: Run) -> NDArray[np.uint32]:
        """The run's length is a multiple of BLOCK_SIZE, MOST_RESULTS at most."""
        probe = Probe(
            OPS.index(run.op), run.first, run.step, BLOCK_SIZE, self._results, self._digests
        )
        self._launch(probe, run.length // BLOCK_SIZE)
        return np.frombuffer(self._read(self._results, 4 * run.length), np.uint32)

    def _call(self, function: str, *arguments: object) -> None:
        status = getattr(self._driver, function)(*arguments)
        if status != 0:
            raise OSError(f"{function} failed with CUDA error {status}")

    def _allocate(self, size: int) -> ctypes.c_void_p:
        address = ctypes.c_void_p()
        self._call("cuMemAlloc_v2", ctypes.byref(address), ctypes.c_size_t(size))
        return address

    def _launch(self, probe: Probe, blocks: int) -> None:
        parameters = (ctypes.c_void_p * 1)(ctypes.addressof(probe))
        shape = (blocks, 1, 1, THREADS, 1, 1)
        self._call("cuLaunchKernel", self._kernel, *shape, 0, None, parameters, None)

    def _read(self, address: ctypes.c_void_p, size: int) -> bytes:
        buffer = ctypes.create_string_buffer(size)
        self._call("cuMemcpyDtoH_v2", buffer, address, ctypes.c_size_t(size))
        return buffer.raw
