"""What run, bench and explain report."""

import numpy as np
import pytest

from cli_support import (
    assert_fails,
    chain_model,
    difference_model,
    echo_model,
    fallback_model,
    npu_flags,
    placeholder,
    save_array,
    save_json,
    with_name,
    words,
)
from onnx_models import save_text


def test_run_summarises_each_output(tenon, tmp_path):
    file = save_array(tmp_path / "x.npy", [1, -2, np.nan, 7])
    arguments = ["run", echo_model(tmp_path, ["n"]), "--input", file]
    done = tenon(*arguments)
    assert done.stderr == ""
    assert done.stdout == (
        "OUTPUT  TYPE        MIN  MAX  MEAN  VALUES\n"
        "echo    float32[4]   -2    7     2  1 -2 nan 7 (1 NaN)\n"
    )
    summary = {"min": -2, "max": 7, "mean": 2, "nan_count": 1}
    assert tenon.json(*arguments) == {
        "outputs": [{"name": "echo", "element": "float32", "shape": [4], **summary}]
    }


def test_run_writes_outputs_in_the_order_of_the_model(tenon, tmp_path):
    text = "g (float[n] x) => (int64[1] b, float[n] a) { a = Neg(x) b = Shape(x) }"
    model = save_text(tmp_path, text)
    folder = tmp_path / "new" / "folder"
    report = tenon.json("run", model, "-i", save_array(tmp_path / "x.npy", [1, 2]), "-o", folder)
    files = [folder / "output_0.npy", folder / "output_1.npy"]
    assert [output["file"] for output in report["outputs"]] == [str(file) for file in files]
    assert [np.load(file).tolist() for file in files] == [[2], [-1, -2]]


@pytest.fixture
def classifier(tmp_path):
    scores = save_array(tmp_path / "x.npy", [[0.25, 0.5, 0.25], [np.nan, -1, 3]])
    (tmp_path / "labels.txt").write_text("ant\nbee\ncat\n")
    model = echo_model(tmp_path, ["n", 3])
    return save_json(tmp_path / "c.json", model=model, inputs=[scores], labels="labels.txt", top=2)


def top_labels(report):
    return [[entry["label"] for entry in sample] for sample in report["outputs"][0]["top"]]


def test_labels_name_the_top_classes_of_each_sample(tenon, classifier):
    assert top_labels(tenon.json("run", classifier)) == [["bee", "ant"], ["cat", "bee"]]
    assert top_labels(tenon.json("run", classifier, "--top", 9))[1] == ["cat", "bee", "ant"]
    assert ["bee", "0.5000", "1"] in words(tenon("run", classifier).stdout)


@pytest.mark.parametrize(
    "text", ["\ufeffa\r\nb é\r\nc\r\n", "a\nb é\nc", "a \n b é\t\nc\n\n\n", "a\rb é\rc\r"]
)
def test_labels_as_editors_save_them(tenon, tmp_path, classifier, text):
    (tmp_path / "other.txt").write_bytes(text.encode())
    report = tenon.json("run", classifier, "--labels", tmp_path / "other.txt")
    assert top_labels(report) == [["b é", "a"], ["c", "b é"]]


@pytest.mark.parametrize(
    ("label", "encoding"), [("café", "latin-1"), ("狗", "gbk"), ("кот", "cp1251")]
)
def test_labels_in_another_encoding_are_refused(tenon, tmp_path, classifier, label, encoding):
    (tmp_path / "labels.txt").write_text(f"ant\n{label}\ncat\n", encoding)
    assert_fails(tenon("run", classifier), "labels.txt", "line 2 is not UTF-8")


def test_labels_that_do_not_suit(tenon, tmp_path, classifier):
    labels = tmp_path / "labels.txt"
    labels.write_text("background\nant\nbee\ncat\n")
    assert_fails(tenon("run", classifier), labels, "4 lines", "float32[2, 3]")
    labels.unlink()
    assert_fails(tenon("run", classifier), labels, "No such file")
    done = tenon("run", tmp_path / "echo.onnx", "-i", tmp_path / "x.npy", "--top", 1)
    assert_fails(done, "--labels")


@pytest.mark.parametrize("command", [["run"], ["bench", "--runs=1"]])
def test_falling_back_is_noted_or_refused(tenon, tmp_path, command):
    file = save_array(tmp_path / "x.npy", [0, 0, 0], np.float64)
    arguments = [*command, fallback_model(tmp_path), "--input", file]
    note = "note: 1 of 1 node fell back from cpu to reference (Softmax); 'tenon explain' says why\n"
    if command[0] == "bench":
        note += "note: the slow 'reference' backend takes 100.0% of a run (Softmax 100.0%)\n"
    assert tenon(*arguments).stderr == note
    assert tenon(*arguments, "--backends", "reference").stderr == ""
    assert "info: " in tenon(*arguments, "--verbose").stderr
    refused = tenon(*arguments, "--strict")
    assert refused.returncode == 2
    assert "Softmax" in refused.stderr


def test_bench_lists_the_operators_that_make_reference_slow(tenon, tmp_path):
    nodes = "a = RandomNormalLike(x) b = RandomNormalLike(a) y = Det(b)"
    model = save_text(tmp_path, f"g (float[3, 3] x) => (float y) {{ {nodes} }}")
    result = tenon.json("bench", model, "--runs=1")
    assert result["reference_share"] == pytest.approx(1)
    shares = {each["op"]: each["share"] for each in result["slow_operators"]}
    assert shares.keys() == {"RandomNormalLike", "Det"}
    assert list(shares.values()) == sorted(shares.values(), reverse=True)
    assert sum(shares.values()) == pytest.approx(1)

    assert tenon.json("bench", model, "--runs=1", "--backends=reference")["slow_operators"] == []
    fast = tenon.json("bench", chain_model(tmp_path), "--runs=1")
    assert (fast["reference_share"], fast["slow_operators"]) == (0, [])


def test_the_note_on_falling_back_names_a_device_but_no_node_that_a_rule_placed(tenon, tmp_path):
    file = save_array(tmp_path / "x.npy", [0, 0, 0], np.float64)
    done = tenon("run", fallback_model(tmp_path), "--input", file, *npu_flags(), "--json")
    assert "1 of 1 node fell back from npu to reference (Softmax)" in done.stderr
    file = save_array(tmp_path / "x.npy", np.zeros(256))
    done = tenon("run", chain_model(tmp_path), "--input", file, *npu_flags(), "--place-op=Neg=cpu")
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        (b"red\x1b[31m\r\n\x7f", r"red\x1b[31m\x0d\x0a\x7f"),
        ("csi\x9b and flip\u202e".encode(), r"csi\xc2\x9b and flip\xe2\x80\xae"),
        (b"caf\xe9 \x9b \xc0\x9b \xe2\x82", r"caf\xe9 \x9b \xc0\x9b \xe2\x82"),
        ("café 層 🙂".encode(), "café 層 🙂"),
    ],
)
def test_names_reach_the_terminal_as_printable_text(tenon, tmp_path, name, shown):
    model = with_name(echo_model(tmp_path, [2], name=placeholder(name)), name)
    for command in (["explain"], ["explain", "--json"], ["bench", "--runs=1"], ["run"]):
        done = tenon(*command, model)
        assert (done.stdout + done.stderr).replace("\n", "").isprintable()
    assert f"timed on seeded values for '{shown}'" in tenon("bench", model, "--runs=1").stderr
    model = with_name(chain_model(tmp_path, ["first", placeholder(name), "third"]), name)
    assert tenon("explain", model).stdout.replace("\n", "").isprintable()
    assert f"  {shown}\n" in tenon("bench", model, "--runs=1", "--backends=reference").stdout


def test_a_shape_that_fails_within_the_model_names_the_file(tenon, tmp_path):
    text = "g (float[n] x) => (float[n] y) { [add_bias] y = Add(x, bias) }"
    model = save_text(tmp_path, text, bias=np.zeros(3, np.float32))
    file = save_array(tmp_path / "x.npy", [1, 2])
    assert_fails(tenon("run", model, "--input", file), model, "add_bias", file, "float32[2]")


def test_a_truncated_model(tenon, tmp_path):
    model = difference_model(tmp_path)
    model.write_bytes(model.read_bytes()[:40])
    assert_fails(tenon("explain", model), model)


def test_bench_reports_times_and_memory(tenon, tmp_path):
    model = difference_model(tmp_path)
    report = tenon.json("bench", model, "--runs", 7, "--threads", 2)
    assert report["runs"] == 7
    assert 0 < report["min_ms"] <= report["median_ms"] <= report["p90_ms"] <= report["max_ms"]
    assert min(report["load_ms"], report["first_run_ms"], report["warmup_runs"]) > 0
    assert report["peak_rss_bytes"] > 2**20
    assert tenon.json("bench", model)["runs"] >= 5
    assert "of 3 runs" in tenon("bench", model, "--runs", 3).stdout


@pytest.mark.parametrize("command", [["explain"], ["bench", "--runs=1"]])
def test_dynamic_dimensions_are_taken_as_one_with_a_note(tenon, tmp_path, command):
    model = echo_model(tmp_path, ["batch", 3])
    assert (
        "float32[batch, 3]; its dynamic dimensions are taken as 1" in tenon(*command, model).stderr
    )
    assert "taken as 1" not in tenon(*command, model, "--shape", "image=5x3").stderr


def test_an_input_too_large_for_memory(tenon, tmp_path):
    model = echo_model(tmp_path, ["a", "b"])
    flags = ["bench", model, "--shape", "image=1000000x1000000"]
    assert_fails(tenon(*flags), "'image'", "limit 'tensor_bytes'")
    done = tenon(*flags, "--limit", f"tensor_bytes={1 << 50}")
    assert_fails(done, "'image'", "more memory", status=3)


def test_explain_shows_the_signature_and_the_reasons(tenon, tmp_path):
    model = fallback_model(tmp_path)
    report = tenon.json("explain", model)
    (node,) = report["nodes"]
    assert (node["name"], node["op"], node["backend"]) == ("rare", "Softmax", "reference")
    assert [(port["name"], port["type"]) for port in report["inputs"]] == [("x", "float64[3]")]
    assert [port["name"] for port in report["outputs"]] == ["y"]
    assert report["transfers"] == []
    text = tenon("explain", model).stdout
    assert ["x", "float64[3]"] in words(text)
    assert f"cpu declined: {node['declined'][0]['reason']}" in text


def test_the_planner_is_chosen(tenon, repository):
    model = repository / "sdk/examples/fashion-mnist/model.onnx"
    best, bump = (tenon.json("explain", model, "--planner", p)["memory"] for p in ("best", "bump"))
    assert 0 < best["lower_bound_bytes"] <= best["arena_bytes"] < bump["arena_bytes"]
