"""`tenon conform` passes correct backends, and names the bug in each faulty one."""

import json
import shlex
from xml.etree import ElementTree

import pytest

from cli_support import assert_fails, build_folder, with_test_plugins
from sdk_support import call

# Operators that have no cases: their results are random, or the core runs them itself.
WITHOUT_CASES = {"Append", "If", "Loop", "Reinterpret", "Shape", "Size", "Bernoulli", "Multinomial"}
VIEWS = {"Flatten", "Identity", "Reshape", "Squeeze", "Unsqueeze"}


def conform(tenon, name, *flags):
    done = tenon("conform", name, *flags, "--json", timeout=900)
    report = json.loads(done.stdout)
    assert done.returncode == (1 if report["failed"] else 0)
    return report


def faulty(fault, memory="host"):
    options = [f"--plugin-option=faulty.{it}" for it in (f"fault={fault}", f"memory={memory}")]
    return ["faulty", *with_test_plugins(), *options]


def claimed(report):
    return {row["op"] for row in report["coverage"] if row["passed"]}


def test_reference_passes_with_cases_for_every_operator(tenon):
    report = conform(tenon, "reference")
    assert report["failures"] == []
    assert report["skipped"] == 0
    lines = call(build_folder() / "tests/operators/list-schemas").splitlines()
    operators = {line.split("\t")[0].removeprefix("tenon.") for line in lines}
    missing = operators - claimed(report) - WITHOUT_CASES - VIEWS
    assert {name for name in missing if not name.startswith("Random")} == set()


@pytest.mark.parametrize(("name", "least"), [("cpu", 3000), ("opencl", 500), ("npu", 300)])
def test_a_sound_backend_passes(tenon, name, least):
    report = conform(tenon, name, *with_test_plugins())
    assert report["failures"] == []
    assert report["passed"] >= least
    assert {"Conv", "Gemm", "Softmax", "patterns"} <= claimed(report)


@pytest.mark.parametrize("memory", ["host", "device"])
def test_the_faulty_backend_passes_without_a_fault(tenon, memory):
    report = conform(tenon, *faulty("", memory), "--op", "Add")
    assert report["failures"] == []
    assert len(report["rules"]) == 7
    assert all(rule["passed"] == 1 for rule in report["rules"])


@pytest.mark.parametrize(
    ("fault", "memory", "named", "detail"),
    [
        ("edge_value", "host", "wrong value", "element []"),
        ("nan", "host", "wrong value", "is nan"),
        ("unwritten", "host", "wrong value", "element [4] is"),
        ("unwritten", "device", "wrong value", "element [4] is"),
        ("overrun", "host", "overrun", "outside output 0"),
        ("overrun", "device", "overrun", "past the end of output 0"),
        ("underrun", "host", "overrun", "before the start of output 0"),
        ("overread", "host", "overrun", "outside input 0"),
        ("broadcast", "host", "overrun", "outside input"),
        ("open_broadcast", "host", "overrun", "outside input"),
        ("misaligned", "host", "misaligned block", "not aligned"),
        ("changed_input", "host", "changed input", "input 0"),
        ("changed_input", "device", "changed input", "input 0"),
        ("stale", "host", "stale data", "second run"),
        ("first_shape", "host", "stale shape", "output 0"),
        ("in_place", "host", "unsafe in place", "may overwrite"),
        ("shared_shape", "host", "shared state", ""),
        ("shared_scratch", "host", "shared state", "output 0"),
        ("leak", "host", "leak", "bytes left behind by each session"),
        ("leak_at_run", "host", "leak", "bytes left behind"),
        ("descriptor", "host", "leak", "descriptors left behind"),
        ("thread", "host", "leak", "threads left behind by each runtime"),
        ("struct_size", "host", "longer struct", "from another version"),
        ("kept_pointer", "host", "kept pointer", "SIGSEGV"),
        ("extension", "host", "unknown extension", "nobody.knows/1"),
        ("silent", "host", "no message", "'run'"),
        ("crash", "host", "crash", "(SIGSEGV) in run"),
        ("crash_on_load", "host", "crash", "SIGABRT"),
        ("exit", "host", "crash", "ended the process"),
        ("hang", "host", "hang", "did not return within 2 s in run"),
        ("idle", "host", "nothing tested", "claims none"),
    ],
)
def test_a_fault_is_named_and_its_command_repeats_it(tenon, fault, memory, named, detail):
    patience = ["--timeout", 2] if fault == "hang" else []
    failures = conform(tenon, *faulty(fault, memory), "--op", "Add", *patience)["failures"]
    found = [it for it in failures if it["fault"] == named and detail in it["detail"]]
    assert found, failures
    again = conform(tenon, *shlex.split(found[0]["command"])[2:])
    assert again["failures"][0]["fault"] == named


def test_the_text_and_the_junit_file_show_the_same_failures(tenon, tmp_path):
    arguments = [*faulty("edge_value"), "--op", "Add", "--op", "Neg"]
    report = conform(tenon, *arguments)
    done = tenon("conform", *arguments, "--junit", tmp_path / "report.xml")
    assert done.returncode == 1
    assert f"{report['passed']} passed, 2 failed, 0 skipped; 1 operator not claimed" in done.stdout
    suite = ElementTree.parse(tmp_path / "report.xml").find("testsuite")
    assert len(suite) == int(suite.get("tests")) == report["passed"] + 2
    commands = [failure.text for failure in suite.iter("failure")]
    assert commands == [failure["command"] for failure in report["failures"]]
    assert all(command in done.stdout for command in commands)


def test_the_tolerance_can_be_set(tenon):
    case = ["--case", "float32 Add x[1] x[1]", "--check", "values"]
    assert conform(tenon, *faulty("edge_value"), *case)["failed"] == 1
    assert conform(tenon, *faulty("edge_value"), *case, "--tolerance", 1000)["passed"] == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "name is needed"),
        (["cpuu"], "did you mean 'cpu'?"),
        (["onnx"], "not a backend"),
        (["cpu", "--op", "Cnov"], "did you mean 'Conv'?"),
        (["cpu", "--check", "leak"], "did you mean 'leaks'?"),
        (["cpu", "--case", "float33 Relu x[1]"], "unknown type"),
        (["cpu", "--case", "float32 Relu x[1"], "not a list"),
        (["cpu", "--case", "float32 Relu %"], "comes later"),
        (["cpu", "--case", "float32 Add x[2] x[3]"], "broadcast"),
    ],
)
def test_a_bad_request(tenon, arguments, cause):
    assert_fails(tenon("conform", *arguments), cause)
