"""Stopping and resuming, and the failures that must not cost what is already on the disk."""

import json
import random
import resource
import shutil
import signal
import struct
import subprocess
import time
import zlib
from contextlib import contextmanager

import numpy as np
import onnx
import pytest
from flatbuffers.table import Table

from cli_support import assert_fails
from onnx_models import reals
from train_support import (
    LABELS,
    ONE_HOT,
    WEIGHTS,
    X,
    onnx_network,
    onnx_weights,
    train_in_numpy,
)

ADAM = {"name": "adam", "learning_rate": 0.01}
KEPT = {"checkpoint": "net.ckpt", "optimizer": ADAM}
# Every state that a resumed run has to take up: order, split, schedule, moments and running sums.
INTRICATE = {**KEPT, "shuffle": True, "seed": 5, "validation_split": 0.1, "schedule": "cosine"}
VERSION, STEP_COUNT, EPOCH, SAMPLE = 0, 5, 6, 7


def field_at(contents, slot):
    """Where the header keeps a field, or None if that is 0."""
    header = Table(contents, 4 + struct.unpack_from("<I", contents, 4)[0])
    offset = header.Offset(4 + 2 * slot)
    return header.Pos + offset if offset else None


def field(contents, slot):
    place = field_at(contents, slot)
    return struct.unpack_from("<I", contents, place)[0] if place else 0


def is_whole(contents):
    return zlib.crc32(contents[:-4]) == int.from_bytes(contents[-4:], "little")


def with_version(contents, version):
    body = bytearray(contents[:-4])
    struct.pack_into("<I", body, field_at(contents, VERSION), version)
    return body + struct.pack("<I", zlib.crc32(body))


def flipped(contents, place):
    damaged = bytearray(contents)
    damaged[place] ^= 0x10
    return damaged


@contextmanager
def running(project, *flags, **keys):
    command = [project.tenon.command, "train", project.config(**keys), *flags]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(process, condition):
    while process.poll() is None and not condition():
        pass


def unbroken_run(project, **keys):
    """Gives its results and its files, which it then removes."""
    epochs = project.train(**keys)["epochs"]
    files = project.files()
    project.checkpoint.unlink()
    project.export.unlink()
    return epochs, files


def test_the_file_is_as_documented(project):
    project.train(checkpoint="net.ckpt")
    contents = project.checkpoint.read_bytes()
    assert contents[8:12] == b"TNCK"
    assert is_whole(contents)
    assert [field(contents, slot) for slot in (VERSION, STEP_COUNT, EPOCH, SAMPLE)] == [1, 6, 2, 0]
    data = contents[4 + struct.unpack_from("<I", contents)[0] : -4]
    assert data == b"".join(project.tuned()[name].tobytes() for name in WEIGHTS)


@pytest.mark.parametrize("optimizer", [ADAM, {"learning_rate": 0.1, "momentum": 0.9}], ids=str)
def test_epochs_are_the_total_under_resume(project, optimizer):
    keys = {"checkpoint": "net.ckpt", "optimizer": optimizer, "shuffle": True, "epochs": 3}
    epochs, files = unbroken_run(project, **keys)
    assert project.train("--resume", "--epochs", 1, **keys)["steps"] == 3
    report = project.train("--resume", **keys)
    assert (report["steps"], report["epochs"]) == (6, epochs)
    assert project.files() == files
    project.export.unlink()
    assert project.train("--resume", **keys)["steps"] == 0
    assert project.files() == files


def test_a_checkpoint_of_version_1_still_loads(project, repository):
    """It holds the first epoch of this config. Never make it anew: add one for each version."""
    for path in (repository / "tests/end_to_end/checkpoint_v1").iterdir():
        shutil.copy(path, project.folder)
    start = onnx_weights(project.model)
    x, labels = np.load(project.folder / "x.npy"), np.load(project.folder / "y.npy")
    expected = train_in_numpy(x, np.eye(3)[labels], start, optimizer=ADAM)
    assert project.assert_trains_as(expected, "--resume", **KEPT)["steps"] == 3


def test_kills_at_any_moment_lose_nothing(project):
    project.save(x=reals(60, 4), y=np.arange(60) % 3)
    keys = {**INTRICATE, "epochs": 12, "checkpoint_steps": 1}
    epochs, files = unbroken_run(project, **keys)
    partial, chance = project.folder / ".net.ckpt.partial", random.Random(0)

    def steps_saved():
        contents = project.checkpoint.read_bytes() if project.checkpoint.exists() else None
        assert contents is None or is_whole(contents)
        return field(contents, STEP_COUNT) if contents else 0

    for round_number in range(16):
        saved = steps_saved()
        with running(project, "--resume", **keys) as process:
            if round_number % 4 == 0:
                time.sleep(chance.uniform(0, 0.02))
            else:
                wait_for(process, lambda: steps_saved() > saved)  # noqa: B023
                time.sleep(chance.uniform(0, 0.002))
            if round_number % 2 == 1:
                wait_for(process, partial.exists)
        assert process.returncode in (0, -signal.SIGKILL)
        assert steps_saved() >= saved
    assert project.train("--resume", **keys)["epochs"] == epochs
    assert project.files() == files


def test_what_a_killed_save_left_is_cleared_away(project):
    _, files = unbroken_run(project, **KEPT)
    (project.folder / ".net.ckpt.partial").write_bytes(b"half")
    project.train("--resume", **KEPT)
    assert project.files() == files


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda s: s.name)
def test_a_signal_saves_the_step_that_was_reached(project, number):
    project.save(x=reals(4000, 4), y=np.arange(4000) % 3)
    keys = {**KEPT, "shuffle": True, "batch_size": 1}
    with running(project, "--epochs", "1000000", **keys) as process:
        assert process.stdout.readline().startswith("epoch")
        time.sleep(0.005)
        process.send_signal(number)
        printed, said = process.communicate()
    assert process.returncode == 128 + number
    assert "--resume" in said
    assert not project.export.exists()
    contents = project.checkpoint.read_bytes()
    epoch, sample = field(contents, EPOCH), field(contents, SAMPLE)
    assert epoch >= 1 + len(printed.splitlines())
    assert field(contents, STEP_COUNT) == 4000 * epoch + sample
    assert sample == 0 or f"sample {sample} of epoch {epoch + 1}" in said

    resumed = project.train("--resume", **keys, epochs=epoch + 1)
    files = project.files()
    assert resumed["steps"] == 4000 - sample
    assert unbroken_run(project, **keys, epochs=epoch + 1) == (resumed["epochs"], files)


def stop_within_an_epoch(project, **keys):
    """A NaN in the last batch leaves the checkpoint after the second step."""
    project.save(x=np.r_[X[:9], np.full((1, 4), np.nan, np.float32)])
    done = project.attempt(**keys, checkpoint_steps=1)
    project.save(x=X)
    return done


def test_a_nan_in_the_data_is_named_and_the_run_goes_on_once_it_is_mended(project):
    done = stop_within_an_epoch(project, **KEPT)
    assert_fails(done, "epoch 1, step 3", "NaN", "sample 9 of", "x.npy", "after sample 8")
    assert not project.export.exists()
    assert_fails(project.attempt("--resume", **KEPT, shuffle=True), "cannot be replayed")
    project.assert_trains_as(train_in_numpy(optimizer=ADAM), "--resume", **KEPT)


@pytest.mark.parametrize("flags", [[], ["--resume"]], ids=["afresh", "resumed"])
@pytest.mark.parametrize("batch_size", [4, 10], ids=["within-an-epoch", "in-its-only-step"])
def test_a_run_that_diverges_overwrites_nothing(project, flags, batch_size):
    project.save(y=ONE_HOT)
    keys = {"checkpoint": "net.ckpt", "loss": "mse", "batch_size": batch_size}
    project.train(**keys, epochs=1)
    before = project.files()
    done = project.attempt(*flags, "--json", "--learning-rate", 1e30, **keys)
    assert done.returncode == 2
    message = json.loads(done.stdout)["error"]["message"]
    assert "infinite" in message or "NaN" in message
    assert message.count("learning rate") == 1
    assert project.files() == before


def test_a_fresh_run_that_fails_later_keeps_the_earlier_runs_checkpoint(project):
    project.train(**KEPT)
    earlier = project.checkpoint.read_bytes()
    assert_fails(stop_within_an_epoch(project, **KEPT), "net.ckpt.old")
    assert (project.folder / "net.ckpt.old").read_bytes() == earlier


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda contents: flipped(contents, -20), "checksum"),
        (lambda contents: flipped(contents, -1), "checksum"),
        (lambda contents: flipped(contents, 6), "damaged"),
        (lambda contents: flipped(contents, 9), "damaged"),
        (lambda contents: contents[:-5], "truncated"),
        (lambda contents: contents[:40], "truncated"),
        (lambda contents: b"", "truncated"),
        (lambda contents: contents + b"more", "damaged"),
        (lambda contents: with_version(contents, 2), "newer tenon"),
    ],
    ids=lambda case: case if isinstance(case, str) else "",
)
def test_a_damaged_checkpoint_is_refused_and_left_alone(project, damage, cause):
    project.train(**KEPT, epochs=1)
    project.checkpoint.write_bytes(damage(project.checkpoint.read_bytes()))
    before = project.files()
    assert_fails(project.attempt("--resume", **KEPT), "net.ckpt", cause)
    assert project.files() == before


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"optimizer": "sgd"}, "for the optimiser 'adam', not 'sgd'"),
        ({"trainable": {"last": 1}}, "also has 'hidden."),
        ({"classes": 4}, "'head.weight' has the shape"),
    ],
    ids=["optimiser", "trainable", "classes"],
)
def test_a_checkpoint_of_another_job_is_refused(project, keys, cause):
    project.train(**KEPT, epochs=1)
    before = project.files()
    assert_fails(project.attempt("--resume", **{**KEPT, **keys}), "net.ckpt", cause)
    assert project.files() == before


def test_a_checkpoint_of_another_model_is_refused_although_its_shapes_fit(project):
    project.train(**KEPT, epochs=1)
    onnx.save(onnx_network({**WEIGHTS, "hidden.bias": -WEIGHTS["hidden.bias"]}), project.model)
    before = project.files()
    assert_fails(project.attempt("--resume", **KEPT), "net.ckpt", "another model")
    assert project.files() == before


def test_other_data_is_resumed_with_a_note(project):
    project.train(**KEPT, epochs=1)
    project.save(y=LABELS[::-1])
    done = project.attempt("--resume", **KEPT)
    assert done.returncode == 0
    assert "the data has changed" in done.stderr


@pytest.mark.parametrize("flags", [[], ["--resume"]], ids=["afresh", "resumed"])
@pytest.mark.parametrize("file", ["net.ckpt", "tuned"])
def test_a_full_disk_leaves_the_files_as_they_were(tenon, project, file, flags):
    project.train(**KEPT, epochs=1)
    before = project.files()
    keys = KEPT if file == "net.ckpt" else {}
    if not keys and flags:
        keys = {**KEPT, "epochs": 1}
    limit = (len(before[file]) // 2,) * 2
    done = tenon(
        "train",
        project.config(**keys),
        *flags,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
    )
    assert done.returncode == 3
    assert f"{file}': File too large" in done.stderr
    assert project.files() == before


@pytest.mark.parametrize(
    ("keys", "cause", "status"),
    [
        ({"export": "net.onnx"}, "a file that this command reads", 2),
        ({"checkpoint": "x.npy"}, "a file that this command reads", 2),
        ({"checkpoint": "tuned"}, "the same", 2),
        ({"checkpoint": "thesis.txt"}, "not a checkpoint", 2),
        ({"export": "missing/tuned"}, "missing/tuned", 3),
        ({"checkpoint": "missing/net.ckpt"}, "missing/net.ckpt", 3),
    ],
    ids=lambda case: str(case) if isinstance(case, dict) else "",
)
def test_a_bad_destination_is_found_before_training(project, keys, cause, status):
    (project.folder / "thesis.txt").write_text("the work of years")
    before = project.files()
    assert_fails(project.attempt(**keys), cause, status=status)
    assert project.files() == before


def test_a_link_and_permissions_survive_a_save(project):
    project.checkpoint.symlink_to("elsewhere.ckpt")
    project.train(**KEPT, epochs=1)
    project.checkpoint.chmod(0o600)
    project.train("--resume", **KEPT)
    assert project.checkpoint.is_symlink()
    assert project.checkpoint.stat().st_mode & 0o777 == 0o600
    assert field(project.checkpoint.read_bytes(), EPOCH) == 2
