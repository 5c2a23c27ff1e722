"""`tenon profile`: creating cost tables, extending them, and using them from a config."""

import json

import jsonschema

from cli_support import (
    assert_fails,
    chain_model,
    difference_model,
    npu_flags,
    save_array,
    save_json,
    words,
)


def operators_in(table, backend):
    """The table's operators, except Transpose, which is always measured to price layout changes."""
    kernels = json.loads(table.read_text())["backends"][backend]["kernels"]
    return {op for kernel in kernels for op in kernel["ops"].split("+")} - {"Transpose"}


def test_profile_writes_a_table_and_sums_it_up(tenon, tmp_path, repository):
    table = tmp_path / "costs.json"
    arguments = ["profile", chain_model(tmp_path), *npu_flags(), "--runs=2", "--output", table]
    summary = tenon.json(*arguments)
    costs = json.loads(table.read_text())
    jsonschema.validate(costs, json.loads((repository / "config/costs.schema.json").read_text()))
    assert summary["output"] == str(table)
    assert operators_in(table, "npu") == {"Sigmoid", "Neg", "Abs"}
    backends = {backend["name"]: backend for backend in summary["backends"]}
    assert backends["npu"]["kernels"] == len(costs["backends"]["npu"]["kernels"])
    assert (backends["npu"]["has_transfers"], backends["cpu"]["has_transfers"]) == (True, False)

    done = tenon(*arguments)
    assert "timed on seeded values for 'x'" in done.stderr
    assert ["npu", str(backends["npu"]["kernels"])] in [row[:2] for row in words(done.stdout)]
    assert f"--scheduler heft --costs {table}" in done.stdout


def test_inputs_may_come_from_files(tenon, tmp_path):
    file = save_array(tmp_path / "x.npy", [1, 2, 3])
    flags = ["-i", file, "-i", file, "--runs=1", "-o", tmp_path / "costs.json"]
    done = tenon("profile", difference_model(tmp_path), *flags)
    assert (done.returncode, done.stderr) == (0, "")
    assert operators_in(tmp_path / "costs.json", "cpu") == {"Sub"}


def test_an_old_table_is_kept_only_if_it_is_named(tenon, tmp_path):
    table = tmp_path / "costs.json"
    flags = ["--runs=1", "--output", table]
    tenon.json("profile", difference_model(tmp_path), *flags)
    tenon.json("profile", chain_model(tmp_path), *flags, "--costs", table)
    assert operators_in(table, "cpu") == {"Sub", "Sigmoid", "Neg", "Abs"}
    tenon.json("profile", difference_model(tmp_path), *flags)
    assert operators_in(table, "cpu") == {"Sub"}


def test_an_old_table_that_cannot_be_read_is_left_as_it_is(tenon, tmp_path):
    table, model = tmp_path / "costs.json", difference_model(tmp_path)
    table.write_text("{")
    assert_fails(tenon("profile", model, "--costs", table, "--output", table), table)
    assert_fails(tenon("profile", model, "--costs", "absent.json", "-o", table), "absent.json")
    assert table.read_text() == "{"


def test_one_config_makes_a_table_and_uses_it(tenon, tmp_path):
    folder = tmp_path / "project"
    folder.mkdir()
    model = chain_model(folder).name
    config = save_json(folder / "c.json", model=model, scheduler="heft", costs="costs.json")
    assert_fails(tenon("explain", config), folder / "costs.json")
    done = tenon.succeed("profile", config, "--runs=1", "-o", "project/costs.json", cwd=tmp_path)
    assert "warning" not in done.stderr

    report = tenon.json("explain", config)
    assert report["scheduler"] == "heft"
    assert report["scheduling"]
    assert f"Scheduling\n  {report['scheduling']}\n" in tenon("explain", config).stdout
