"""`--format html`: parsed here, and run in headless Chromium where that is installed."""

import json
import re
import shutil
import subprocess
import unittest
from html.parser import HTMLParser

from support import DATA, Case, main

QUICK = ["--samples", "4096", "--compiler", "nvcc", "--backend", "emu"]
SUBJECTS = "sinf,expf,powf,logf,sqrtf,fabsf"
HOSTILE = "</script><img src=x onerror=\"document.title='run'\"> &amp; <!--"
CHROMIUM = shutil.which("chromium")


class Element:
    def __init__(self, tag, attributes):
        self.tag, self.attributes, self.children = tag, dict(attributes), []

    def walk(self):
        yield self
        for child in self.children:
            if isinstance(child, Element):
                yield from child.walk()

    def all(self, selector):
        """The descendants that match "tag", ".class" or "tag.class"."""
        tag, _, look = selector.partition(".")
        return [
            element
            for element in self.walk()
            if tag in ("", element.tag)
            and look in ("", *element.attributes.get("class", "").split())
        ]

    def one(self, selector):
        (element,) = self.all(selector)
        return element

    def text(self):
        return "".join(c if isinstance(c, str) else c.text() for c in self.children)

    def percent(self, name):
        return float(self.attributes[name].rstrip("%"))


class Parser(HTMLParser):
    """Builds a tree, and insists that every element is closed in order."""

    def __init__(self):
        super().__init__()
        self.open = [Element("document", [])]

    def handle_starttag(self, tag, attrs):
        element = Element(tag, attrs)
        self.open[-1].children.append(element)
        if tag != "meta":
            self.open.append(element)

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag, f"</{tag}> closes something else"

    def handle_data(self, data):
        self.open[-1].children.append(data)


class HtmlCase(Case):
    def parse(self, text):
        parser = Parser()
        parser.feed(text)
        (page,) = parser.open
        self.assertEqual([len(page.all(tag)) for tag in ("script", "style", "img")], [1, 1, 0])
        for element in page.walk():
            for name, value in element.attributes.items():
                if name in ("href", "src"):
                    self.assertRegex(value, "^#")
                if name in ("x", "y", "x1", "x2", "y1", "y2", "width", "height", "d"):
                    self.assertNotRegex(value, "nan|inf")
        self.assertNotRegex(page.one("style").text(), r"@import|url\([^#]")
        return page

    def page(self, *arguments, **options):
        return self.parse(self.output(*arguments, "--format", "html", **options))

    def rendered(self, document):
        path = self.folder() / "saved.json"
        path.write_text(json.dumps(document))
        return self.output("report", path, "--format", "html")

    def timed(self):
        """Six subjects, with made-up throughput: the nth fast build gains 2^n."""
        document = self.document("--func", SUBJECTS, *QUICK)
        for index, result in enumerate(document["results"]):
            gain = 2 ** (index // 2) if result["variant"] == "fast" else 1
            result["throughput"] = {
                "compute": 1e11 * gain,
                "spread": {"compute": 0.25},
                "source": "measured",
                "device": "imaginary GPU",
            }
            if result["variant"] == "fast":
                result["throughput"]["speedup"] = {
                    "compute": {"ratio": gain, "within_noise": False},
                    "memory": {"ratio": None, "within_noise": False},
                }
        return document

    def headline(self, page):
        first = next(c for c in page.one("main").children if isinstance(c, Element))
        self.assertEqual(first.tag, "header")
        return first.one("h1").text()


def ticks(figure, axis):
    labels = [text for text in figure.all(f"text.{axis}") if re.match(r"-?\d", text.text())]
    return {float(text.text()): text.percent(axis) for text in labels}


class Markup(HtmlCase):
    def test_the_headline_audit(self):
        page = self.page("--func", "powf", "--range", "-1:1", *QUICK)
        self.assertRegex(self.headline(page), r"^Not safe: fast powf gives NaN for negative x")
        counts = [len(page.all(f"figure.{kind}")) for kind in ("errors", "map", "histogram")]
        self.assertEqual(counts, [2, 2, 1])
        precise, fast = (figure.one("div.plot") for figure in page.all("figure.map"))
        self.assertEqual((len(precise.all("rect.nan")), len(fast.all("rect.nan")) > 0), (0, True))
        command = page.all("pre.command")[1].one("code").text().split()
        self.assertEqual(command[:2], ["mathaudit", "eval"])
        self.assertEqual(self.evaluate(*command[2:])[0]["values"]["fast"], "nan")

    def test_a_region_is_shaded_where_it_lies(self):
        # exp(x) is subnormal below -126 ln 2 = -87.3, and rounds to zero below -150 ln 2 = -104.
        figure = self.page("--func", "expf", "--range", "-255:-32", *QUICK).all("figure.errors")[0]
        self.assertEqual(ticks(figure, "x"), {-256: 0, -128: 33.33, -64: 66.67, -32: 100})
        lane = figure.one("svg.lane")
        self.assertIn("fast: zero in place of a subnormal, x negative", lane.text())
        for region in (lane.one("rect.zero"), figure.one("g.backdrop").one("rect.zero")):
            ends = region.percent("x"), region.percent("x") + region.percent("width")
            for end, expected in zip(ends, (-104, -87.3), strict=True):
                self.assertAlmostEqual(-256 / 8 ** (end / 100), expected, delta=0.3)

    def test_a_chart_keeps_the_sign_of_x(self):
        figure = self.page("--func", "expf", "--range", "-200:50", *QUICK).all("figure.errors")[0]
        x = ticks(figure, "x")
        self.assertLess(x[-100], x[0])
        self.assertLess(x[0], x[1])
        # Most of the width goes to magnitudes that programs meet.
        self.assertLess(x[0.01] - x[-0.01], 50)
        self.assertLess(figure.one("svg.lane").one("rect.zero").percent("x"), x[-10])

    def test_a_step_stands_at_its_error(self):
        document = self.document("--func", "sinf", "--range", "1:3", *QUICK)
        for band, error in zip(document["results"][1]["magnitudes"], (1, 8), strict=True):
            band["max_ulp"] = error
        figure = self.parse(self.rendered(document)).all("figure.errors")[0]
        y = ticks(figure, "y")
        self.assertEqual(
            figure.one("div.plot").one("path.s1").attributes["d"],
            f"M0.00 {y[1]:.2f}H50.00L50.00 {y[8]:.2f}H100.00",
        )

    def test_many_subjects_get_points_rows_and_folds(self):
        page = self.parse(self.rendered(self.timed()))
        self.assertRegex(self.headline(page), r"^[1-5] of 6 functions give gravely wrong results")
        chart = page.one("figure.gains")
        folds = {f.attributes["id"]: f.all("b")[0].text() for f in page.all("details")}
        places = {
            folds[a.attributes["href"][1:]]: a.one("use").percent("x") for a in chart.all("a")
        }
        x = ticks(chart, "x")
        self.assertEqual(places, {name: x[2**n] for n, name in enumerate(SUBJECTS.split(","))})
        precise, fast = page.all("details")[2].one("figure.throughput").all("svg.lane")
        self.assertEqual([bar.one("rect").percent("width") for bar in (precise, fast)], [20, 80])
        self.assertEqual([fast.one("line").percent(end) for end in ("x1", "x2")], [60, 100])

    def test_each_kind_opens_with_its_verdict(self):
        saved = DATA / "format1"
        for arguments, status, pattern in (
            (["--func", "sinf", "--max-ulp", "3", *QUICK], 1, "^FAIL: the limit is at most 3 ULP"),
            (["--func", "sinf", "--range", "1:2", *QUICK], 0, "^Safe .* off by up to "),
            (["--func", "sinf", "--digest-only", *QUICK], 0, "^Digests only"),
            (["report", saved / "check.json"], 0, r"^(PASS|FAIL): \d"),
            (["diff", saved / "audit.json", saved / "audit.json"], 0, "^PASS: no regression"),
            (["scan", DATA / "scan" / "generated.ptx"], 0, "^At risk"),
            (
                ["texture", "--texel", "float", "--samples", "256", "--backend", "emu"],
                0,
                "descriptor is valid",
            ),
            (
                ["explain", "--func", "powf", "--range", "-1:1", *QUICK],
                0,
                "^Not safe: .* gives nan",
            ),
        ):
            with self.subTest(arguments):
                self.assertRegex(self.headline(self.page(*arguments, status=status)), pattern)

    def test_pages_without_a_verdict(self):
        self.assertIn("0x1p-2", self.page("eval", "--func", "powf", "--at", "0.5,2").text())
        self.assertIn("sinf", self.page("list").one("main").text())

    def test_a_gate_file_has_each_gates_charts(self):
        folder = self.folder()
        (folder / "a.ini").write_text("[a<b]\nfunc = div\nsamples = 999\nmax-ulp = 1\n")
        self.output("check", folder / "a.ini", "--output", folder / "a.html", status=1)
        fold = self.parse((folder / "a.html").read_text()).one("details")
        self.assertEqual((fold.one("summary").text(), len(fold.all("figure.map"))), ("a<b FAIL", 2))

    def test_a_point_inside_a_gate_links_to_its_own_function(self):
        document = json.loads((DATA / "format1" / "check.json").read_text())
        for gate in document["gates"]:
            gate["result"] = self.timed()
        page = self.parse(self.rendered(document))
        folds = {f.attributes["id"]: f.all("b")[0].text() for f in page.all("details")}
        self.assertEqual(len(folds), 7 * len(document["gates"]))
        for link in page.all("a"):
            self.assertEqual(folds[link.attributes["href"][1:]], link.text().split(",")[0])

    def test_the_users_text_stays_text(self):
        subject = f"x<y?x:y /* {HOSTILE} */"
        page = self.page("--expr", subject, "--samples", "999", "--backend", "emu")
        self.assertIn(subject, page.one("h2").text())
        self.assertIn(subject, page.one("head").one("title").text())

    def test_no_text_of_a_saved_result_becomes_markup(self):
        text = json.dumps(self.timed())
        for word in ("powf", "fast", "x", "y", "imaginary GPU", "measured", "1"):
            text = text.replace(f'"{word}"', json.dumps(word + HOSTILE + "'"))
        self.assertIn(HOSTILE, self.parse(self.rendered(json.loads(text))).one("main").text())

    def test_damaged_chart_data_still_renders(self):
        whole = self.document("--func", "powf", *QUICK)
        for junk in (None, [], "x", [-1, 1e308, {}, "", "é~"], [{"from": "-1", "below": "nan"}]):
            document = json.loads(json.dumps(whole))
            for result in document["results"]:
                result.update(magnitudes=junk, histogram=junk)
                result["map"].update(ulp=junk, findings=junk, rows={"edges": junk})
            self.assertIn("powf", self.headline(self.parse(self.rendered(document))))


PROBE = """<script>{
const header = (name) => [...document.querySelectorAll("th")].find((h) => h.innerText == name);
const top = () => [...document.querySelector("tbody tr").cells].map((c) => c.textContent);
const seen = {title: document.title, paper: getComputedStyle(document.body).backgroundColor};
header("compute-bound").firstChild.click();
seen.fastest = top().slice(0, 2);
header("function").firstChild.click();
seen.first = top()[0];
document.querySelector("tbody a").click();
seen.opened = [...document.querySelectorAll("details[open] summary b")].map((b) => b.textContent);
navigator.clipboard.writeText = async (text) => (seen.copied = text);
document.querySelector("details pre button").click();
for (const fold of document.querySelectorAll("details")) fold.open = true;
document.documentElement.style.width = "340px";
seen.width = document.body.scrollWidth;
seen.fetched = performance.getEntriesByType("resource").length;
document.documentElement.textContent = JSON.stringify(seen);
}</script>"""


@unittest.skipUnless(CHROMIUM, "needs chromium")
class Browser(HtmlCase):
    def observe(self, text, scheme):
        folder = self.folder()
        (folder / "page.html").write_text(text.replace("</body>", PROBE + "</body>"))
        command = [CHROMIUM, "--headless", "--no-sandbox", "--disable-gpu", "--dump-dom"]
        command += ["--disable-background-networking", "--disable-component-update"]
        command += [f"--user-data-dir={folder}/profile", (folder / "page.html").as_uri()]
        command += [f"--blink-settings=preferredColorScheme={scheme}"]
        done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120)
        parser = Parser()
        parser.feed(done.stdout)
        return json.loads(parser.open[0].one("html").text())

    def test_it_sorts_links_copies_and_fits_in_light_and_dark(self):
        document = self.timed()
        document["environment"]["notes"] = [HOSTILE, "a" * 300]
        replay = document["results"][1]["findings"][0]["replay"]
        text = self.rendered(document)
        for scheme, paper in ((1, "rgb(255, 255, 255)"), (0, "rgb(20, 23, 27)")):
            expected = {
                "title": "mathaudit audit",
                "paper": paper,
                "fastest": ["fabsf", "fast"],  # 3.2 T/s, which as text is under 800 G/s
                "first": "expf",
                "opened": ["expf"],
                "copied": replay,
                "width": 340,
                "fetched": 0,
            }
            self.assertEqual(self.observe(text, scheme), expected)


if __name__ == "__main__":
    main()
