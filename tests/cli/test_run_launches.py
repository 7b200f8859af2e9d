"""BOTH BACK ENDS: however a kernel is launched, it is compared or refused with the reason."""

import json

from support import BACKEND, ROOT, Case, doctor, main, needs_gpu
from toolkit import NVCC, must, needs_nvcc

SOURCE = ROOT / "tests/data/programs/launch_kinds.cu"
LINES = SOURCE.read_text().splitlines()
GUILTY = 1 + next(i for i, line in enumerate(LINES) if "// guilty" in line)


@needs_gpu
class Launches(Case):
    def rows(self, kernels, status=0):
        """The result, and the row of each way's kernel."""
        words = "run", SOURCE, "--backend=gpu", "--format=json", "--", *kernels
        result = json.loads(self.output(*words, status=status))
        self.assertEqual(len(result["kernels"]), len(kernels), result)
        return result, {
            way: next(row for row in result["kernels"] if name in row["name"])
            for way, name in kernels.items()
        }

    def test_the_guilty_line_is_found_however_the_kernel_is_launched(self):
        kernels = {
            "refused": "Refused",
            "variables": "from_variables",
            "graph": "Captured",
            "built-graph": "Built",
            "threads": "Threads",
            "cooperative": "cooperative",
            "shared": "in_much_shared",
            "printf": "talkative",
            "child": "Child",
            "reset": "Reset",
        }
        if "sm_90" in doctor()["GPU"]["detail"]:
            kernels["clusters"] = "in_clusters"
        result, rows = self.rows(kernels)
        self.assertEqual([row["exit"] for row in result["programs"]], [0, 0])
        self.assertEqual(result["programs"][1]["verdict"], "breaks")
        launches = {"variables": 3, "graph": 4, "built-graph": 2, "threads": 200, "reset": 2}
        for way, row in rows.items():
            with self.subTest(way):
                self.assertEqual(row["verdict"], "breaks", row)
                self.assertEqual([site["line"] for site in row["blame"]], [GUILTY])
                self.assertEqual(row["launches"], launches.get(way, 1))
                self.assertEqual((row["noise"], row["integers_changed"]), (0, 0))
                self.assertGreater(row["share"], 0)

    def test_what_cannot_be_replayed_says_why_and_is_still_compared_end_to_end(self):
        kernels = {"pointer": "through_pointer", "waiting": "waits", "allocating-graph": "Alloc"}
        result, rows = self.rows(kernels, status=3)
        self.assertEqual(result["programs"][1]["verdict"], "breaks")
        reasons = {"pointer": "through pointers", "waiting": "wait", "allocating-graph": "graph"}
        for way, row in rows.items():
            with self.subTest(way):
                self.assertEqual(row["verdict"], "unknown", row)
                self.assertIn(reasons[way], row["reason"])

    def test_an_order_of_atomics_that_the_flag_changes_is_noise(self):
        result, rows = self.rows({"tickets": "takes_tickets"})
        self.assertEqual((result["verdict"], rows["tickets"]["blame"]), ("noisy", []))


@needs_gpu
@needs_nvcc
class Loading(Case):
    def test_a_module_that_the_driver_api_loads_from_a_file_is_audited(self):
        here = self.folder()
        (here / "square.cu").write_text(
            '__device__ float base;\nextern "C" __global__ void square(float *x) {\n'
            "*x = powf(base, 2.0f); }\n"
        )
        must(NVCC, SOURCE.with_name("module_file.c"), "-lcuda", "-o", "load", folder=here)
        for kind in "ptx", "fatbin":
            command = f"-arch=native -{kind} square.cu -o square.{kind}"
            must(NVCC, *command.split(), folder=here)
            words = "run", "-p", "-", "--format=json", "--", "./load", f"square.{kind}"
            result = json.loads(self.output(*words, input=f"nvcc {command}", cwd=here))
            for row in result["kernels"][0], result["programs"][1]:
                self.assertEqual((row["verdict"], row["new_nan"]), ("breaks", 1))
                self.assertEqual([site["line"] for site in row["blame"]], [3])

    def test_a_kernel_that_launches_kernels_gets_no_verdict(self):
        source = self.folder() / "nested.cu"
        source.write_text(
            "__global__ void child() {}\n__global__ void parent() { child<<<1, 1>>>(); }\n"
            "int main() { parent<<<1, 1>>>(); return cudaDeviceSynchronize(); }\n"
        )
        answer = self.output("run", source, "--build-flags=-rdc=true", status=3)
        self.assertIn("launches kernels from the device", answer)


@needs_nvcc
class Mismatch(Case):
    def test_a_unit_built_with_other_kernels_does_not_pass_for_one_with_no_source(self):
        here = self.folder()
        (here / "a.cu").write_text(
            "__global__ void one(float *x) { *x = 1; }\nvoid rest(float *x);\n"
            "int main() { float *x; cudaMalloc(&x, 4); one<<<1, 1>>>(x); rest(x);\n"
            "return cudaDeviceSynchronize(); }\n"
        )
        (here / "b.cu").write_text(
            "__global__ void square(float *x) { *x = powf(-*x, 2.0f); }\n"
            "#ifdef EXTRA\n__global__ void extra() {}\n#endif\n"
            "void rest(float *x) { square<<<1, 1>>>(x); }\n"
        )
        runtime = "-cudart=shared" if BACKEND == "emu" else "-cudart=static"
        must(NVCC, "-DEXTRA", runtime, "a.cu", "b.cu", "-o", "both", folder=here)
        (here / "make.log").write_text("nvcc a.cu b.cu -o both\n")
        words = "run", "-p", "make.log", f"--backend={BACKEND}", "--format=json", "--", "./both"
        result = json.loads(self.output(*words, status=3, cwd=here))
        self.assertEqual(result["verdict"], "unknown")
        self.assertRegex(result["reason"], "square.*(its source lacks|none of the sources)")


if __name__ == "__main__":
    main()
