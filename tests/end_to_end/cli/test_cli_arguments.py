"""The command line: help, mistakes, and where results and failures go."""

import json
import os
import re
from pathlib import Path

import numpy as np
import pytest

from cli_support import assert_fails, difference_model, echo_model, limited, output_of, save_array

COMMANDS = [
    "run",
    "bench",
    "explain",
    "profile",
    "generate",
    "tokenize",
    "train",
    "compare",
    "bundle",
    "plugins",
    "new-plugin",
    "conform",
]


def test_version(tenon):
    assert re.fullmatch(r"tenon \d+\.\d+\.\d+\n", tenon("--version").stdout)


def test_help_lists_the_commands(tenon):
    done = tenon("--help")
    assert (done.returncode, done.stderr) == (0, "")
    assert all(f"\n  {command} " in done.stdout for command in COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_and_the_manual_has_every_flag(tenon, repository, command):
    text = tenon(command, "--help").stdout
    assert f"Examples:\n  tenon {command}" in text
    assert tenon("help", command).stdout == text
    manual = (repository / "docs/reference/cli.md").read_text()
    assert [flag for flag in re.findall(r"--[a-z-]+", text) if flag not in manual] == []


def test_no_arguments_show_the_help_as_a_failure(tenon):
    done = tenon()
    assert (done.returncode, done.stdout) == (2, "")
    assert "Usage: tenon" in done.stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rnu m.onnx", "did you mean 'run'?"),
        ("help explian", "did you mean 'explain'?"),
        ("frobnicate", "the commands are run, bench, explain, profile, generate"),
        ("--verison", "did you mean '--version'?"),
        ("run --thread 2 m.onnx", "did you mean '--threads'?"),
        ("run m.onnx --output_dir=d", "did you mean '--output-dir'?"),
        ("explain m.onnx --runs 2", "'tenon explain' has no flag '--runs'"),
        ("run", "a model or a config is needed"),
        ("run m.onnx --input a.npy b.npy", "'b.npy'"),
        ("run m.onnx --input", "--input"),
        ("run m.onnx --threads 0", "--threads: '0' is not a whole number from 1"),
        ("run m.onnx --threads two", "--threads: 'two'"),
        ("bench m.onnx --runs -1", "--runs: '-1'"),
        ("run m.onnx --backends cpu,", "--backends: 'cpu,'"),
        ("run m.onnx --shape 1x3", "NAME=1x3x224x224"),
        ("run m.onnx --shape x=1,3", "'1,3' is not a shape"),
        ("run m.onnx --place-op Conv", "'Conv' is not of the form OP=BACKEND"),
        ("run m.onnx --place-node =cpu", "PATTERN=BACKEND"),
        ("run m.onnx --place-nodes a=cpu", "did you mean '--place-node'?"),
        ("run m.onnx --plugin-option device=1.5", "PLUGIN.NAME=VALUE"),
        ("profile m.onnx", "--output"),
        ("run absent.onnx", "absent.onnx"),
    ],
)
def test_a_mistake_is_named(tenon, line, message):
    assert_fails(tenon(*line.split()), message)


@pytest.mark.parametrize("position", [0, 2, 4, 6])
def test_the_target_may_stand_anywhere(tenon, tmp_path, position):
    arguments = ["--input", save_array(tmp_path / "a.npy", [5, 6, 7])]
    arguments += ["--input", save_array(tmp_path / "b.npy", [1, 3, 5])]
    arguments += ["--plugin-path", tmp_path]
    arguments.insert(position, difference_model(tmp_path))
    assert output_of(tenon, *arguments)[0].tolist() == [4, 3, 2]


@pytest.mark.parametrize("name", ["model.json", "model", "run", "-model"])
def test_a_model_is_recognised_by_its_content(tenon, tmp_path, name):
    difference_model(tmp_path).rename(tmp_path / name)
    assert "subtract" in tenon("explain", "--", name, cwd=tmp_path).stdout


@pytest.mark.parametrize("line", ["run absent.onnx --json", "--json run --absent", "absent --json"])
def test_a_failure_under_json_is_one_object(tenon, line):
    done = tenon(*line.split())
    error = json.loads(done.stdout)["error"]
    assert (done.returncode, done.stderr) == (2, "")
    assert error["code"] in ("invalid", "not_found")
    assert "absent" in error["message"]


def test_json_survives_a_name_that_is_not_utf8(tenon):
    done = tenon("run", os.fsdecode(b"caf\xe9.onnx"), "--json")
    assert "caf\ufffd.onnx" in json.loads(done.stdout)["error"]["message"]


def close_the_reader_of_stdout():
    reader, writer = os.pipe()
    os.close(reader)
    os.dup2(writer, 1)


def fill_stdout():
    os.dup2(os.open(Path("/dev/full"), os.O_WRONLY), 1)


@pytest.mark.parametrize("spoil", [close_the_reader_of_stdout, fill_stdout])
def test_a_failed_write_to_stdout_gives_status_3(tenon, spoil):
    assert_fails(tenon("plugins", preexec_fn=spoil), "standard output", status=3)


def test_a_failed_write_leaves_the_old_output_whole(tenon, tmp_path):
    model = echo_model(tmp_path, ["n"])
    output_of(tenon, model, "--input", save_array(tmp_path / "old.npy", [1, 2]))
    folder = tmp_path / "outputs"
    large = save_array(tmp_path / "large.npy", np.zeros(4096))
    done = tenon("run", model, "-i", large, "-o", folder, preexec_fn=limited("FSIZE", 1024))
    assert_fails(done, folder / "output_0.npy", "too large", status=3)
    assert [path.name for path in folder.iterdir()] == ["output_0.npy"]
    assert np.load(folder / "output_0.npy").tolist() == [1, 2]


WRITERS = [["run", "--trace"], ["bench", "--trace"], ["explain", "--html"], ["profile", "--output"]]


@pytest.mark.parametrize("writer", WRITERS, ids=" ".join)
def test_a_file_that_cannot_be_written_or_must_not(tenon, tmp_path, writer):
    model, array = echo_model(tmp_path, [1]), save_array(tmp_path / "x.npy", [1])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    arguments = [writer[0], model, "--input", array, writer[1]]
    assert_fails(tenon(*arguments, tmp_path / "absent/file"), "absent/file", "No such", status=3)
    assert_fails(tenon(*arguments, tmp_path), "it is a folder", status=3)
    for source in (model, array):
        assert_fails(tenon(*arguments, source), source, "would replace")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("writer", WRITERS, ids=" ".join)
def test_a_failed_write_leaves_the_old_file_whole(tenon, tmp_path, writer):
    model, array = echo_model(tmp_path, [1]), save_array(tmp_path / "x.npy", [1])
    file = tmp_path / "file"
    file.write_text("old")
    done = tenon(writer[0], model, "-i", array, writer[1], file, preexec_fn=limited("FSIZE", 16))
    assert_fails(done, file, "too large", status=3)
    assert set(tmp_path.iterdir()) == {model, array, file}
    assert file.read_text() == "old"


def test_a_link_or_a_pipe_is_written_through_and_not_replaced(tenon, tmp_path):
    arguments = ["bench", difference_model(tmp_path), "--runs=1", "--trace"]
    file, link, pipe = tmp_path / "file", tmp_path / "link", tmp_path / "pipe"
    file.touch()
    link.symlink_to(file)
    tenon.json(*arguments, link)
    assert link.is_symlink()
    assert "traceEvents" in json.loads(file.read_text())
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        tenon.json(*arguments, pipe)
        assert "traceEvents" in json.load(reader)
    assert pipe.is_fifo()


def test_an_output_folder_that_cannot_be_made(tenon, tmp_path):
    array = save_array(tmp_path / "x.npy", [1])
    done = tenon("run", echo_model(tmp_path, [1]), "--input", array, "--output-dir", array / "out")
    assert_fails(done, array / "out", "Not a directory", status=3)
