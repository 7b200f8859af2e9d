"""Double results, which a GPU triages before the host judges the rest. BOTH BACK ENDS."""

import json

from support import BACKEND, Case, finding, main, needs_gpu, needs_recorded_bits, run
from toolkit import needs_nvcc

QUICKLY = ("--no-bench", "--compiler", "nvcc")
SPAN = 32 if BACKEND == "gpu" else 16
PLANTED = """
__device__ double planted(double x) {
    long long bits = __double_as_longlong(exp(x));
    return __longlong_as_double(x == 0x1.800000000abcdp0     ? bits + 2
                                : x == 0x1.8000000001234p0   ? -bits
                                : x == 0x1.800000000abcdp-99 ? bits - 1
                                                             : bits);
}
__device__ double plain(double x) { return exp(x); }
"""


@needs_nvcc
class Doubles(Case):
    def sweep_planted(self, first, *options):
        source = self.folder() / "planted.cu"
        source.write_text(PLANTED)
        last = first * (1 + (2**SPAN - 1) / 1.5 * 2**-52)
        subject = ("--source", source, "--entry", "planted", "--variants", "precise")
        swept = ("--range", f"{first.hex()}:{last.hex()}", "--exhaustive")
        result = self.audit(*subject, *swept, *QUICKLY, *options)["precise"]
        self.assertEqual(result["inputs"], 2**SPAN)
        return result

    def test_faults_at_single_inputs_are_caught(self):
        for oracle in (("--truth", "exp(x)"), ("--reference", "plain")):
            with self.subTest(oracle[0]):
                result = self.sweep_planted(1.5, *oracle)
                self.assertEqual(result["max_ulp"]["at"], ["0x1.800000000abcdp+0"])
                self.assertEqual(finding(result, "wrong_sign")["count"], 1)

    def test_a_fault_of_one_double_is_caught_where_all_other_errors_tie(self):
        result = self.sweep_planted(1.5 * 2**-99, "--truth", "exp(x)")
        self.assertEqual(result["max_ulp"]["at"], ["0x1.800000000abcdp-99"])

    @needs_gpu
    @needs_recorded_bits
    def test_the_back_ends_agree_in_every_figure(self):
        for options in (
            "--func exp,log2,tan,acos,erfc,tanh,pow,norm3d,tgamma,sqrt --samples 2^17",
            "--func exp --range -20:20 --samples 5000000 --variants precise,fast,no-fma",
            "--func sin,hypot --samples 2^18 --max-ulp 0.6",
            "--func exp --samples 2^18 --max-ulp 0.52 --max-abs 1e-17",
            "--func div,rcp --type f64 --samples 2^17 --assert r<2",
            "--func pow --samples 2^18 --against no-fma --max-ulp 0",
            "--func exp2,atan2 --samples 2^14 --search-inputs 2^20",
        ):
            common = (*options.split(), *QUICKLY, "--format", "json", "--backend")
            both = (json.loads(run(*common, b).stdout)["results"] for b in ("gpu", "emu"))
            for gpu, emu in zip(*both, strict=True):
                with self.subTest(options, subject=gpu["subject"], variant=gpu["variant"]):
                    self.assertEqual(
                        [key for key in gpu if gpu[key] != emu[key]], ["sweep_seconds"]
                    )


if __name__ == "__main__":
    main()
