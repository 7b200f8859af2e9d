"""Estimated gains of compound expressions, against those measured on an H100. OPTIMISED BUILD"""

from support import Case, main, needs_recorded_bits, table


@needs_recorded_bits
class Gains(Case):
    def test_four_in_five_are_within_a_factor_of_1_3(self):
        rows = table("gains.tsv", "\t")
        gates = self.folder() / "gains.ini"
        gates.write_text(
            "[defaults]\nsamples = 64\ndeny = missed_nan\n"
            + "".join(
                f"[{n}]\nexpr = {r['expr']}\nrange = {r['range']}\n" for n, r in enumerate(rows)
            )
        )
        checked = self.document("check", gates, "--backend", "emu")["gates"]
        misses = {}
        for row, gate in zip(rows, checked, strict=True):
            precise, fast = (
                result["throughput"]["compute"] for result in gate["result"]["results"]
            )
            ratio = fast / precise / (float(row["fast"]) / float(row["precise"]))
            if not 1 / 1.3 <= ratio <= 1.3:
                misses[row["expr"]] = ratio
        print(
            f"{len(rows) - len(misses)} of {len(rows)} are close; estimated over measured: {misses}"
        )
        self.assertLessEqual(len(misses), len(rows) / 5)


if __name__ == "__main__":
    main()
