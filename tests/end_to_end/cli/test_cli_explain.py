"""What explain says about placement, transfers and memory, as JSON, as text and as a page."""

import itertools
import json
import re
from html.parser import HTMLParser

import pytest

from cli_support import (
    chain_model,
    fallback_model,
    loop_model,
    npu_flags,
    placeholder,
    with_name,
    words,
)
from sdk_support import call, need

AWKWARD_NAMES = [
    b"</script><img src=x onerror=document.title='ran'>",
    b"<!--<script>",
    b"\"'`${1}\\ &amp; {{report}} ]]>",
    b"caf\xe9\x1b\xe2\x80\xa8",
]


@pytest.fixture
def split_chain(tmp_path):
    """The middle node is on the host, and the other two are on the NPU."""
    return [chain_model(tmp_path), *npu_flags(), "--place-op", "Neg=cpu"]


def test_each_node_says_where_it_runs_and_what_chose_that(tenon, split_chain):
    report = tenon.json("explain", *split_chain, "--executor", "dataflow")
    placed = [(node["backend"], node["chosen_by"]) for node in report["nodes"]]
    assert placed == [("npu", ""), ("cpu", "rule for operator Neg"), ("npu", "")]
    assert (report["scheduler"], report["executor"]) == ("ordered", "dataflow")
    assert "simulated NPU" in report["devices"]["npu"]

    text = tenon("explain", *split_chain).stdout
    rows = [" ".join(row) for row in words(text)]
    assert "Neg 1 cpu rule for operator Neg float32[256] second" in rows
    assert "Abs 2 npu order float32[256] third" in rows
    assert f"npu 2 nodes {report['devices']['npu']}" in rows


def test_every_earlier_backend_gives_its_reason(tenon, tmp_path):
    arguments = ["explain", fallback_model(tmp_path), *npu_flags()]
    (node,) = tenon.json(*arguments)["nodes"]
    assert [decline["backend"] for decline in node["declined"]] == ["npu", "cpu"]
    text = tenon(*arguments).stdout
    assert all(f"{it['backend']} declined: {it['reason']}\n" in text for it in node["declined"])


def test_operands_lead_to_their_values_and_transfers(tenon, split_chain):
    report = tenon.json("explain", *split_chain)
    names = [value["name"] for value in report["values"]]
    transfers = report["transfers"]
    assert [(it["value"], it["bytes"]) for it in transfers] == [(name, 1024) for name in "xaby"]
    assert [it["to"] == "host" for it in transfers] == [False, True, False, True]
    for node, source, result in zip(report["nodes"], "xab", "aby", strict=True):
        (read,) = node["inputs"]
        assert names[read["value"]] == transfers[read["transfer"]]["value"] == source
        assert transfers[read["transfer"]]["step"] < node["step"]
        assert [names[index] for index in node["outputs"]] == [result]
    (plan,) = report["plans"]
    assert [names[index] for index in plan["inputs"]] == ["x"]
    assert [(output["name"], output["transfer"]) for output in plan["outputs"]] == [("y", 3)]
    assert "Transfers (4, 4.0 KiB in all)" in tenon("explain", *split_chain).stdout


def test_memory_is_given_by_space(tenon, split_chain):
    report = tenon.json("explain", *split_chain)
    spaces = {space["name"]: space["arena_bytes"] for space in report["memory"]["spaces"]}
    device = report["transfers"][0]["to"]
    assert set(spaces) == {"host", device}
    assert sum(spaces.values()) == report["memory"]["arena_bytes"]
    arenas = {arena["space"]: arena for arena in report["memory"]["arenas"]}
    assert sorted(block["name"] for block in arenas[device]["blocks"]) == ["a", "b", "x", "y"]
    assert ["in", device] in [row[:2] for row in words(tenon("explain", *split_chain).stdout)]


@pytest.mark.parametrize("planner", ["best", "bump"])
def test_blocks_fit_their_arena_and_give_its_lower_bound(tenon, repository, planner):
    model = repository / "sdk/examples/fashion-mnist/model.onnx"
    report = tenon.json("explain", model, "--planner", planner)
    (arena,) = report["memory"]["arenas"]
    peak = 0
    for step in range(report["plans"][0]["steps"]):
        live = [it for it in arena["blocks"] if it["first_step"] <= step <= it["last_step"]]
        spans = sorted((block["offset"], block["offset"] + block["size"]) for block in live)
        assert all(low[1] <= high[0] for low, high in itertools.pairwise(spans))
        assert all(end <= arena["arena_bytes"] for _, end in spans)
        peak = max(peak, sum(-(-block["size"] // 64) * 64 for block in live))
    assert peak == arena["lower_bound_bytes"] > 0


def test_nodes_name_their_stage(tenon, tmp_path):
    report = tenon.json("explain", loop_model(tmp_path))
    stage_of = {node["op"]: node["stage"] for node in report["nodes"]}
    assert stage_of["Loop"] is None
    assert stage_of["Abs"] < stage_of["Add"] < stage_of["NonZero"] < stage_of["Cast"]
    assert len(report["plans"]) == report["stages"] == stage_of["Cast"] + 1


class Page(HTMLParser):
    """The elements of an HTML page, each with the text that follows its start tag."""

    def __init__(self, text):
        super().__init__()
        self.elements = []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.elements.append({"tag": tag, "text": "", **dict(attributes)})

    def handle_data(self, data):
        if self.elements:
            self.elements[-1]["text"] += data

    def having(self, key, word):
        return [element for element in self.elements if word in element.get(key, "").split()]


def awkward_model(folder, name):
    return with_name(chain_model(folder, [placeholder(name), "second", "third"]), name)


def test_the_page_holds_the_report_and_needs_nothing_else(tenon, tmp_path):
    report = tenon.json("explain", chain_model(tmp_path), "--html", tmp_path / "plan.html")
    text = (tmp_path / "plan.html").read_text()
    page = Page(text)
    assert json.loads(page.having("id", "report")[0]["text"]) == report
    assert not [element for element in page.elements if {"src", "href"} & set(element)]
    assert not re.search(r"https?:|@import|url\((?!#)", text)
    assert page.having("content", "default-src")


@pytest.mark.parametrize("name", AWKWARD_NAMES)
def test_a_name_adds_no_markup_to_the_page(tenon, tmp_path, name):
    def page_for(model):
        tenon.json("explain", model, "--html", tmp_path / "plan.html")
        return Page((tmp_path / "plan.html").read_text())

    plain, page = page_for(chain_model(tmp_path)), page_for(awkward_model(tmp_path, name))
    assert [it["tag"] for it in page.elements] == [it["tag"] for it in plain.elements]
    embedded = page.having("id", "report")[0]["text"]
    assert "<" not in embedded
    assert json.loads(embedded)["nodes"][0]["name"] == name.decode(errors="replace")


def drawn(tenon, arguments, find):
    """The page of a model after its script has run, opened at the first match of a search."""
    need("chromium")
    file = tenon.folder / "plan.html"
    tenon.json("explain", *arguments, "--html", file)
    flags = ["--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom"]
    profile = f"--user-data-dir={tenon.folder / 'browser'}"
    command = ["chromium", *flags, profile, f"{file.as_uri()}#find={find}"]
    return Page(call(*command, timeout=120))


def test_a_browser_draws_nodes_transfers_and_blocks_with_names_as_text(tenon, tmp_path):
    name = b"".join(AWKWARD_NAMES[:3])
    arguments = [awkward_model(tmp_path, name), *npu_flags(), "--place-op", "Neg=cpu"]
    page = drawn(tenon, arguments, "onerror")
    counts = {kind: len(page.having("class", kind)) for kind in ("vertex", "edge", "match")}
    assert counts == {"vertex": 9, "edge": 8, "match": 1}
    first, second, third = (node["style"] for node in page.having("class", "node"))
    assert first == third != second
    assert len(page.having("class", "block")) >= 5
    assert name.decode() in [element["text"] for element in page.having("class", "name")]
    assert not page.having("tag", "img")
    assert page.having("tag", "title")[0]["text"].startswith("chain.onnx")


def test_a_browser_draws_each_stage_in_a_frame(tenon, tmp_path):
    page = drawn(tenon, [loop_model(tmp_path)], "NonZero")
    titles = {element["text"] for element in page.having("class", "frame-title")}
    assert titles == {"Control flow", *(f"Stage {stage}" for stage in range(4))}
    assert page.having("id", "found")[0]["text"].strip() == "1 of 1"
