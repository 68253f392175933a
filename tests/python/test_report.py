"""`tilesweep report`: what it says, what it draws, and which files it touches."""

import base64
import itertools
import json
import random
import re
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree as ET

import matplotlib.style
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

import made_up_claims
from made_up_claims import HYPERFINE, PEER, M, binning, selection
from tilesweep.__main__ import main
from tilesweep.report.charts.model import Chart, Group, Stack, Stacks
from tilesweep.report.charts.palette import Palette
from tilesweep.report.charts.picture import STYLE, figure_of
from tilesweep.report.document import Table
from tilesweep.report.sections import compose
from tilesweep.results import load
from tilesweep.verdicts.estimate import Estimate

ODD = r"""<script>x</script> $\frac{$ | *b* [a](http://a.example) &amp; "q" {{7*7}} 東京""" + "\x01"
DENSITY = {"side": 2, "counts": [0, 1, 20, 300], "bounds": [0, 0, 2, 1]}
CPU = {"device": "llvmpipe", "device_type": "cpu"}


def folder(path, rows, density=None, **info):
    made_up_claims.write(path, rows, **info)
    if density:
        (path / "density.json").write_text(json.dumps(density))
    return path


def report(source, target):
    assert main(["report", str(source), "-o", str(target)]) == 0
    return contents(target)


def contents(target):
    return {str(p.relative_to(target)): p.read_bytes() for p in target.rglob("*") if p.is_file()}


def named(document):
    return {chart.name: chart for chart in document.charts}


def cells(document, title):
    blocks = next(section.blocks for section in document.sections if section.title == title)
    tables = [block for block in blocks if isinstance(block, Table)]
    return [[cell.text for cell in row] for table in tables for row in table.cells]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    rows = [*made_up_claims.rows(), binning("mine", 1, status="wrong", detail="a lost feature")]
    info = {
        "hyperfine": HYPERFINE,
        "command": ["/home/me/tilesweep", "run", "claims", "--data=/home/me/roads"],
        "calibration": {"copy_gb_per_s": 4012.5},
        "canary": {"drift": -0.012},
    }
    return load([folder(tmp_path_factory.mktemp("all"), rows, {"uniform": DENSITY}, **info)])


@pytest.fixture(scope="module")
def document(results):
    return compose(results)


def test_sections_come_in_order(document):
    assert [section.title for section in document.sections] == [
        *("Recommendation", "Cost comparison", "Passes", "Scaling with n", "Tiles", "Survival"),
        "Boxes and splats",
        *("Workgroup and items", "Which method wins", "Every workload", "Peers"),
        *("WGSL beside GLSL", "Frames"),
        *("Transfers", "Whole processes", "Verdicts", "Datasets", "Rows that failed", "Runs"),
    ]
    assert {f"rule{number:02}" for number in range(1, 20)} <= set(named(document))


def test_the_headline_divides_all_by_bins_streaming_pass(document):
    groups = named(document)["cost"].content.groups
    totals = {stack.label: stack.total.value for group in groups for stack in group.stacks}
    expected = {"global": 25.05, "private": 6.05, "staged": 2.4, "scan": 4, "mask": 2.1}
    assert totals == pytest.approx({"baseline": 1, **expected, "radix32": 9.2, "radix": 8})


def test_the_headline_has_each_techniques_best_and_the_users_own(tmp_path):
    rows = [
        binning("global", 700),
        binning("staged", 36),
        binning("split", 60),
        binning("mine", 90),
    ]
    rows += [
        binning(m, us, ordered=True)
        for m, us in (("radix", 79), ("radix32", 241), ("my-order", 99))
    ]
    rows += [binning("racy", 20), binning("racy", 1, tiles=16, status="wrong")]
    rows.append(binning("stable", 200, ordered=True))
    groups = named(compose(load([folder(tmp_path, rows)])))["cost"].content.groups
    assert [[(s.label, s.role) for s in group.stacks] for group in groups[1:] if group.stacks] == [
        [("global", "plain"), ("mine", ""), ("staged", "fastest"), ("racy (wrong elsewhere)", "")],
        [("radix32", "all 32 bits"), ("radix", "fastest")],
        [("my-order", "")],
    ]


def test_the_map_of_winners_never_names_the_slower(tmp_path):
    rows = [binning("global", 100, tiles=tiles) for tiles in (16, 1024)]
    rows += [binning("shaky", 80, tiles=16, spread=0.5, status="unstable"), binning("shaky", 50)]
    ((_, patches),) = named(compose(load([folder(tmp_path, rows)])))["winners-bin"].content.lines
    assert [(p.text, p.detail) for p in patches] == [("shaky", "too noisy†"), ("shaky", "by 2.00×")]


@pytest.mark.parametrize(
    ("options", "method", "runs", "language"),
    [([], "native", "Vulkan;", "c"), (["--webgpu"], "web", "Vulkan and WebGPU", "js")],
)
def test_the_page_opens_with_the_answer(tmp_path, monkeypatch, options, method, runs, language):
    rows = [binning("global", 400), binning("native", 20, webgpu=False), binning("web", 40)]
    folder(tmp_path / "in", rows)
    monkeypatch.chdir(tmp_path)
    assert main(["report", "in", "-o", "out", *options]) == 0
    files = contents(tmp_path / "out")
    first = Page(files["index.html"].partition(b'<h2 id="cost-comparison"')[0]).text
    command = f"tilesweep export bin --from in --as {language} -o src"
    for said in (
        f"bin: {method}",
        f"Runs on {runs}",
        "invocations in a workgroup",
        "0× as fast",
        command,
    ):
        assert said in first
    assert command.encode() in files["README.md"]
    assert (b"native" in files["charts/cost.svg"] + files["README.md"]) == (not options)


def test_a_users_problem_gets_an_answer_and_charts(tmp_path):
    rows = [binning("mine", 20, problem=name) for name in ("row-sums", "../odd")]
    made = compose(load([folder(tmp_path, rows)]))
    assert [card.topic for card in made.sections[0].blocks[0].cards] == ["../odd", "row-sums"]
    assert list(named(made)) == ["passes-row-sums"]


def test_passes_are_added_by_name_and_scaled_to_the_total(tmp_path):
    row = binning("global", 50) | {"passes": {"count": 20, "scatter": 60}}
    stack = named(compose(load([folder(tmp_path, [row])])))["cost"].content.groups[1].stacks[0]
    assert stack.total.value == 5
    assert stack.shares == {"count": 0.25, "scatter": 0.75}


def test_tables_give_the_rows_figures(document):
    usual = ["4M", "32x32", "uniform", "given", "staged", "workgroup=256", "24.0 µs", "10.4×"]
    folds = next(s.blocks for s in document.sections if s.title == "Every workload")
    assert usual in [[cell.text for cell in row[:8]] for row in folds[1].blocks[0].cells]
    peers = [row[2:] for row in cells(document, "Peers") if "1,024" in row[1]]
    assert peers == [
        ["staged (any order)", "24.0 µs", "cub (ordered)", "100 µs", "4.17×"],
        ["stable (ordered)", "40.0 µs", "cub (ordered)", "100 µs", "2.50×"],
    ]
    assert cells(document, "WGSL beside GLSL")[0][-1] == "0.800×"
    assert cells(document, "Frames")[0][2:] == ["90.0 µs", "140 µs", "0.875%"]
    assert cells(document, "Transfers")[0][2] == "262 µs‡"
    assert ["The same, DuckDB", "200 ms‡", "190 ms to 210 ms"] in cells(document, "Whole processes")
    assert cells(document, "Rows that failed")[0][::2] == ["wrong", "a lost feature"]
    runs = dict(cells(document, "Runs"))
    assert (runs["Device copy"], runs["Canary, drift"]) == ("4,012 GB/s", "-1.20%")
    assert runs["Command"] == "tilesweep run claims --data=roads"


def test_peer_bars_name_their_workloads_whole_and_keep_limits_apart(tmp_path):
    rows = [binning("staged", 50, limits="webgpu")]
    for n, tiles in itertools.product((4 * M, 64 * M), (1024, 4096)):
        rows += [
            binning("staged", 25, n=n, tiles=tiles),
            binning("cub", 100, n=n, tiles=tiles, **PEER),
        ]
    rows += [selection("filter", "private", 20), selection("filter", "cub", 30, **PEER)]
    charts = named(compose(load([folder(tmp_path, rows)])))
    assert [bar.label for bar in charts["peers-filter"].content.bars] == ["private (any order)"]
    speeds = {bar.label: bar.value.value for bar in charts["peers-bin"].content.bars}
    assert speeds["4M, 1,024 tiles: staged (any order, webgpu)"] == 2
    assert speeds["64M, 4,096 tiles: staged (any order)"] == 4
    drawn = {text.get_text() for text in figure_of(charts["peers-bin"], Palette([])).texts}
    assert set(speeds) <= drawn


def test_an_axis_that_one_peer_bar_has_is_not_said_of_all(tmp_path):
    rows = [
        binning(method, us, problem="sort", tiles=None, workload=workload, **more)
        for workload in ("keys=data", "keys=data key_type=f32 values=index key_bits=16")
        for method, us, more in (("buckets", 50, {"limits": "webgpu"}), ("cub", 100, PEER))
    ]
    chart = named(compose(load([folder(tmp_path, rows)])))["peers-sort"]
    drawn = [text.get_text() for text in figure_of(chart, Palette([])).texts]
    (label,) = (text for text in drawn if "f32" in text)
    assert label == chart.content.bars[1].label
    assert "keys data" in chart.subtitle


def test_splats_are_charted_over_their_count(tmp_path):
    rows = [binning("depth-first", 100 * n, problem="splat", n=n * M) for n in (1, 6)]
    (curve,) = named(compose(load([folder(tmp_path, rows)])))["entries-splat"].content.curves
    assert {n: time.value for n, time in curve.points.items()} == {M: 100, 6 * M: 600}


def test_rule_13_charts_a_rival_that_was_swept_further(tmp_path):
    rows = [selection("filter", "two-pass", 50, share) for share in (0.01, 1)]
    rows += [selection("filter", "private", 30, share) for share in (0.01, 0.9, 1)]
    curves = named(compose(load([folder(tmp_path, rows)])))["rule13"].content.curves
    assert {curve.label for curve in curves} == {"private", "two-pass"}


def test_a_curves_axis_names_both_its_ends(tmp_path):
    rows = [selection("filter", "private", 30, share) for share in (0.01, 0.9, 1)]
    chart = named(compose(load([folder(tmp_path, rows)])))["survival-filter"]
    (axes,) = figure_of(chart, Palette([])).axes
    assert [label.get_text() for label in axes.get_xticklabels()] == ["1%", "100%"]


def test_cub_is_called_ordered_beside_other_methods(document):
    assert "cub (ordered)" in [c.label for c in named(document)["tiles-bin"].content.curves]


def test_each_device_gets_its_own_charts_and_a_cpu_driver_is_marked(tmp_path):
    rows = [binning("global", 5000, **CPU), binning("global", 50)]
    charts = named(compose(load([folder(tmp_path, rows)])))
    assert charts["cost"].subtitle.startswith("Test GPU ·")
    assert charts["cost-2"].subtitle.startswith("llvmpipe (CPU driver) ·")
    assert charts["cost-2"].content.groups[1].stacks[0].total.value == 500


def test_any_subset_makes_a_document(results):
    chance = random.Random(1)
    for size in (1, 1, 1, 2, 3, 5, 8, 13, 21, 34):
        rows = results.rows.loc[sorted(chance.sample(list(results.rows.index), size))]
        made = compose(replace(results, rows=rows))
        assert made.sections[0].title == "Recommendation"
        assert len(named(made)) == len(made.charts)


def assert_legible(chart, palette):
    with matplotlib.style.context(["default", STYLE]):
        figure = figure_of(chart, palette)
        renderer = FigureCanvasAgg(figure).get_renderer()
        ticks = [
            label
            for axes in figure.axes
            if axes.axison
            for label in (*axes.get_xticklabels(), *axes.get_yticklabels())
        ]
        texts = [text for text in (*figure.texts, *ticks) if text.get_text()]
        boxes = [(text, text.get_window_extent(renderer).padded(-1)) for text in texts]
    for text, box in boxes:
        assert figure.bbox.contains(*box.min), (chart.name, text)
        assert figure.bbox.contains(*box.max), (chart.name, text)
    for (one, box), (other, rival) in itertools.combinations(boxes, 2):
        assert not box.overlaps(rival), (chart.name, one, other)


def test_no_label_overlaps_another_or_leaves_its_chart(document, tmp_path):
    long = "a-very-long-name-" * 8
    rows = [
        binning(long + name, {long: us, "b": us}, tiles=tiles, dataset=long, device=long)
        for name, us in (("x", 3), ("y", 9e5))
        for tiles in (1, 1000, 1024)
    ]
    for each in (document, compose(load([folder(tmp_path, rows)]))):
        for chart in each.charts:
            assert_legible(chart, Palette(each.methods))


@pytest.mark.parametrize(("low", "named"), [(99, {"first", "last"}), (51, {"first"})])
def test_no_whisker_runs_through_a_pass_name(low, named):
    stack = Stack("it", "", "global", Estimate(100, low, 101), {"first": 0.5, "last": 0.5})
    chart = Chart("passes", "Passes", None, Stacks("time", "µs", [Group("", "", [stack])], ""))
    texts = {text.get_text() for text in figure_of(chart, Palette(["global"])).texts}
    assert texts & {"first", "last"} == named


def test_methods_that_share_a_chart_differ_in_colour():
    shared = ["global", "subgroup", "private", "cpu", "cub", "wgsl-global", "mine", "yours"]
    bins = ["staged", "split", "stable", "radix", "radix32"]
    sorts = ["radix", "onesweep", "lists", "buckets"]
    for own in (bins, ["scan", "mask", "two-pass", "lookback"], sorts):
        assert len(set(map(Palette(shared + own).colour, shared + own))) == len(shared + own)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text, self.links = set(), "", []
        self.feed(html.decode())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_users_names_stay_text(tmp_path):
    names = {"dataset": ODD, "device": ODD, "status": "unstable"}
    rows = [
        binning(ODD, {ODD: 40, "b": 9}, **names),
        binning("b", 1, **names | {"status": "failed", "detail": ODD}),
    ]
    files = report(folder(tmp_path / "in", rows, {ODD: DENSITY}), tmp_path / "out")

    page = Page(files["index.html"])
    assert "script" not in page.tags
    assert ODD[:-1] in page.text
    assert all(link.startswith(("#", "data:image/svg+xml;base64,")) for link in page.links)
    embedded = {base64.b64decode(link.partition(",")[2]) for link in page.links if "," in link}
    assert embedded == {content for name, content in files.items() if name.endswith(".svg")}

    markdown = files["README.md"].decode()
    assert not re.search(r"(?<!\\)<script", markdown)
    prose = "\n".join(line for line in markdown.splitlines() if not line.startswith("<"))
    assert not re.search(r"(?<!\\)(\$|\*b|\[a\]|://|&amp)", prose)
    for table in re.findall(r"(?:^\|.*\n)+", markdown, re.MULTILINE):
        assert len({len(re.findall(r"(?<!\\)\|", line)) for line in table.splitlines()}) == 1

    words = " ".join(ET.fromstring(files["charts/cost.svg"]).itertext())
    assert r"<script>x</script> $\frac{$" in words
    assert "† unstable" in words


def test_a_report_is_repeatable_and_replaces_only_its_own_files(tmp_path):
    out = tmp_path / "out"
    single = folder(
        tmp_path / "one", [selection("filter", "global", 50, buffer_bytes=None, passes={"a": 1})]
    )
    first = report(single, out)
    assert set(first) == {
        "index.html",
        "README.md",
        *(f"charts/passes-filter.{k}" for k in ("svg", "png")),
    }
    with Image.open(out / "charts/passes-filter.png") as image:
        assert image.mode == "P"
        assert image.convert("RGB").getpixel((0, 0)) == (255, 255, 255)
    assert report(single, out) == first

    mine = {"notes.txt": b"mine", "charts/kept.svg": first["charts/passes-filter.svg"]}
    for name, content in mine.items():
        (out / name).write_bytes(content)
    after = report(folder(tmp_path / "bad", [binning("global", 1, status="failed")]), out)
    assert set(after) == {"index.html", "README.md", *mine}
    assert all(after[name] == content for name, content in mine.items())
    assert b"Nothing can be advised" in after["README.md"]


@pytest.mark.parametrize("name", ["README.md", "index.html", "charts/cost.png", "charts"])
def test_a_users_file_in_the_way_is_refused(name, tmp_path, capsys):
    source, out = folder(tmp_path / "in", [binning("global", 50)]), tmp_path / "out"
    (out / name).parent.mkdir(parents=True)
    (out / name).write_bytes(b"mine")
    assert main(["report", str(source), "-o", str(out)]) == 2
    assert name in capsys.readouterr().err
    assert contents(out) == {name: b"mine"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("density.json", "[1]"),
        ("density.json", json.dumps({"uniform": DENSITY | {"side": 3}})),
        ("hyperfine.json", "{"),
        ("hyperfine.json", '{"format": 2}'),
    ],
)
def test_a_damaged_extra_file_is_named(name, content, tmp_path, capsys):
    source = folder(tmp_path / "in", [binning("global", 50)])
    (source / name).write_text(content)
    assert main(["report", str(source), "-o", str(tmp_path / "out")]) == 2
    assert name in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
