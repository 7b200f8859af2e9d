"""What `run` sees of a program's copies to the host. BOTH BACK ENDS."""

import json
import struct
from hashlib import sha256

from support import DATA, ON_BACKEND, Case, main, needs_gpu
from toolkit import needs_nvcc

SOURCE = DATA / "programs" / "readbacks.cu"
EASILY_MISSED = DATA / "programs" / "late_results.cu"
OWN_BUFFERS = DATA / "programs" / "own_buffers.cu"


@needs_nvcc
class Readbacks(Case):
    def run_program(self, written, *options):
        words = ("run", SOURCE, ON_BACKEND, "--format=json", *options, "--", written)
        return json.loads(self.output(*words))

    def assert_hashed(self, *options):
        written = self.folder() / "bytes"
        result = self.run_program(written, "--variants=precise", *options)
        wanted = sha256(written.read_bytes()).hexdigest()
        self.assertEqual(result["programs"][0]["copies_sha256"], wanted)

    def test_the_hash_is_of_every_byte_in_order(self):
        self.assert_hashed()

    @needs_gpu
    def test_so_it_is_with_batches_and_a_default_stream_in_each_thread(self):
        self.assert_hashed("--build-flags=--default-stream per-thread -DBATCHES")

    def test_types_follow_the_bytes_and_addresses_do_not_count(self):
        result = self.run_program(self.folder() / "bytes")
        self.assertEqual(result["programs"][1]["verdict"], "close")
        self.assertEqual(result["kernels"][0]["verdict"], "close")

    def missed(self, way, *options):
        words = ("run", EASILY_MISSED, ON_BACKEND, "--format=json", "--timeout=60", *options)
        return json.loads(self.output(*words, "--", way))["programs"]

    @needs_gpu
    def test_a_copy_that_waits_for_the_host_is_read_later(self):
        (precise,) = self.missed("late", "--variants=precise")
        self.assertEqual(precise["copies_sha256"], sha256(struct.pack("f", 9) * 32).hexdigest())

    @needs_gpu
    def test_pinned_memory_that_no_parameter_names_and_what_is_printed_are_compared(self):
        self.assertEqual(self.missed("unnamed")[1]["new_nan"], 32 + 1)

    def test_threads_with_managed_memory_make_no_noise_and_hide_no_fault(self):
        def audit(base):
            result = json.loads(
                self.output("run", OWN_BUFFERS, ON_BACKEND, "--format=json", "--", base)
            )
            fast = result["programs"][1]
            return result["verdict"], fast["verdict"]

        self.assertEqual(audit(3), ("close", "close"))
        self.assertEqual(audit(-3), ("breaks", "breaks"))

    def test_what_threads_in_turn_read_from_managed_memory_and_overwrite_is_compared(self):
        words = "run", OWN_BUFFERS, ON_BACKEND, "--format=json", "--tolerance=2e-5"
        result = json.loads(self.output(*words, "--", "turns", status=1))
        self.assertEqual([row["verdict"] for row in result["kernels"]], ["close"])
        self.assertEqual(result["programs"][1]["verdict"], "differs")


if __name__ == "__main__":
    main()
