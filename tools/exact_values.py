"""Write tests/data/exact_values.txt: mpmath's values of the functions that MPFR 4.1 lacks."""

import importlib
import random
import struct
import sys
from collections.abc import Callable
from typing import Any

mp: Any = importlib.import_module("mpmath")
mp.mp.prec = 600


def erfcinv(q: Any) -> Any:
    if q > 1e-30:
        return mp.erfinv(1 - q)
    return mp.findroot(lambda y: mp.log(mp.erfc(y) / q), mp.sqrt(-mp.log(q)))


# Each function, with the ranges that its arguments come from.
FUNCTIONS: dict[str, tuple[Callable[[Any], Any], list[tuple[float, float]]]] = {
    "cospi": (mp.cospi, [(-2, 2), (1e5, 1e6)]),
    "cyl_bessel_i0": (lambda x: mp.besseli(0, x), [(-3, 3), (20, 30), (200, 700)]),
    "cyl_bessel_i1": (lambda x: mp.besseli(1, x), [(-3, 3), (20, 30), (-700, -200)]),
    "erfcinv": (erfcinv, [(0, 2), (0, 1e-8), (0, 1e-35), (0, 1e-300)]),
    "erfcx": (lambda x: mp.exp(x * x) * mp.erfc(x), [(-26, 0), (0, 14), (14, 40), (0, 1e30)]),
    "erfinv": (mp.erfinv, [(-1, 1), (0, 1e-20), (0.9999, 1)]),
    "normcdf": (mp.ncdf, [(-37, 0), (-3, 8)]),
    "normcdfinv": (lambda p: -mp.sqrt(2) * erfcinv(2 * p), [(0, 1), (0, 1e-35)]),
    "rcbrt": (lambda x: mp.sign(x) / mp.cbrt(abs(x)), [(-9, 9), (0, 1e30)]),
    "sinpi": (mp.sinpi, [(-2, 2), (0, 1e-20), (1e5, 1e6)]),
}


def main() -> None:
    source = random.Random(1)
    sys.stdout.write(f"# By tools/exact_values.py, with mpmath {mp.__version__} at 600 bits.\n")
    sys.stdout.write("# Function, argument, nearest double, and the rest of the value.\n")
    for name, (function, ranges) in FUNCTIONS.items():
        for low, high in ranges:
            arguments = [source.uniform(low, high) for _ in range(3)]
            arguments[0] = struct.unpack("f", struct.pack("f", arguments[0]))[0] or arguments[0]
            for x in arguments:
                exact = function(mp.mpf(x))
                nearest = float(exact)
                rest = float(exact - nearest)
                sys.stdout.write(f"{name} {x.hex()} {nearest.hex()} {rest.hex()}\n")


if __name__ == "__main__":
    main()
