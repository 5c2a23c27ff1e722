"""Per-kernel times in `tenon bench`, and Chrome traces."""

import itertools
import json

import numpy as np
import pytest

from cli_support import (
    chain_model,
    loop_model,
    npu_flags,
    placeholder,
    repeated_model,
    save_array,
    with_name,
    words,
)


def trace_of(tenon, *arguments):
    """Runs a command with --trace, and returns each track's events by the track's name."""
    tenon.json(*arguments, "--trace", tenon.folder / "trace.json")
    events = json.loads((tenon.folder / "trace.json").read_text())["traceEvents"]
    names = {it["tid"]: it["args"]["name"] for it in events if it["name"] == "thread_name"}
    tracks = {name: [] for name in names.values()}
    assert len(tracks) == len(names)
    for event in events:
        if event["ph"] == "X":
            tracks[names[event["tid"]]].append(event)
    return tracks


def test_bench_times_each_kernel_and_transfer(tenon, tmp_path):
    arguments = ["bench", chain_model(tmp_path), "--runs=3", *npu_flags(), "--place-op=Neg=cpu"]
    report = tenon.json(*arguments)
    nodes, transfers = report["nodes"], report["transfers"]
    assert report["runs"] == 3
    assert report["observed_runs"] > 0
    assert sorted((it["name"], it["op"], it["backend"], it["calls"]) for it in nodes) == [
        ("first", "Sigmoid", "npu", 1),
        ("second", "Neg", "cpu", 1),
        ("third", "Abs", "npu", 1),
    ]
    assert sorted((it["value"], it["bytes"]) for it in transfers) == [(it, 1024) for it in "abxy"]
    times = [node["median_ms"] for node in nodes]
    assert times == sorted(times, reverse=True)
    whole = sum(step["median_ms"] for step in nodes + transfers)
    assert all(it["share"] == pytest.approx(it["median_ms"] / whole) for it in nodes + transfers)

    rows = words(tenon(*arguments).stdout)
    assert ["1", "cpu", "Neg", "second"] in [row[3:] for row in rows]
    assert ["4", "calls,", "4.0", "KiB"] in [row[4:] for row in rows if row[:1] == ["transfers"]]


def test_nodes_that_share_a_name_have_a_row_each(tenon, tmp_path):
    model = repeated_model(tmp_path, "Softmax", 2, name="twin")
    assert [node["calls"] for node in tenon.json("bench", model, "--runs=2")["nodes"]] == [1, 1]


def test_the_table_sums_up_all_but_the_slowest(tenon, tmp_path):
    arguments = ["bench", repeated_model(tmp_path, "Tanh", 40), "--runs=1", "--backends=reference"]
    text = tenon(*arguments).stdout
    assert text.count("Tanh") == 15
    assert "25 more" in text
    assert len(tenon.json(*arguments)["nodes"]) == 40


def test_a_step_counts_each_call_of_a_loop_or_a_stream(tenon, tmp_path):
    for flags, steps in [([], 1), (["--stream"], 16)]:
        report = tenon.json("bench", loop_model(tmp_path), "--runs=2", *flags)
        calls = {node["op"]: node["calls"] for node in report["nodes"]}
        assert (calls["Abs"], calls["Add"]) == (steps, 5 * steps)


@pytest.mark.parametrize("command", [["run"], ["bench", "--runs=2"]])
@pytest.mark.parametrize("executor", ["linear", "parallel"])
def test_a_trace_holds_one_run_on_a_track_for_each_backend_and_thread(
    tenon, tmp_path, command, executor
):
    flags = ["--input", save_array(tmp_path / "x.npy", np.zeros(256)), "--executor", executor]
    tracks = trace_of(
        tenon, *command, chain_model(tmp_path), *flags, *npu_flags(), "--place-op=Neg=cpu"
    )
    for name, events in tracks.items():
        assert events
        assert all(name.startswith(f"{event['args']['backend']}, thread ") for event in events)
    if executor == "linear":
        assert set(tracks) == {"cpu, thread 0", "npu, thread 0"}

    # Each node depends on the previous one, so their order is fixed.
    events = sorted(itertools.chain(*tracks.values()), key=lambda event: event["ts"])
    assert [event["name"] for event in events[1::2]] == ["first", "second", "third"]
    assert [event["name"] for event in events[::2]] == [f"transfer {name}" for name in "xaby"]
    assert [event["args"]["bytes"] for event in events[::2]] == [1024] * 4
    assert events[0]["ts"] == 0
    for before, after in itertools.pairwise(events):
        assert before["ts"] <= round(before["ts"] + before["dur"], 3) <= after["ts"]


def test_tracing_leaves_the_outputs_as_they_are(tenon, tmp_path):
    model, inputs = loop_model(tmp_path), [np.float32([1, 0, -2, 3])]
    assert tenon.run(model, inputs, "--trace", tmp_path / "trace.json")[0].tolist() == [[0, 2, 3]]
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert [event["args"].get("op") for event in events].count("Add") == 5


def test_a_trace_survives_a_name_that_is_not_text(tenon, tmp_path):
    name = b'caf\xe9 "\\\n'
    model = with_name(chain_model(tmp_path, [placeholder(name), "second", "third"]), name)
    (events,) = trace_of(tenon, "bench", model, "--runs=1", "--backends=reference").values()
    assert events[0]["name"] == 'caf\ufffd "\\\n'
