"""Runs the installed command, named by the TENON environment variable, as a user would."""

import itertools
import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from kernel_support import SingleOp
from train_support import Project


class Tenon:
    def __init__(self, command, folder):
        self.command = Path(command).resolve()
        self.folder = folder
        self._runs = itertools.count()

    def __call__(self, *arguments, timeout=120, **options):
        """Runs the command, and returns the finished process whatever its exit status."""
        return subprocess.run(
            [self.command, *map(str, arguments)],
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout,
            check=False,
            **options,
        )

    def succeed(self, *arguments, **options):
        done = self(*arguments, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    def json(self, *arguments, **options):
        """Runs a command that must succeed, and returns its --json report."""
        return json.loads(self.succeed(*arguments, "--json", **options).stdout)

    def run(self, model, inputs, *flags):
        """Runs a model file on arrays, and returns its outputs in order."""
        folder = self.folder / f"run_{next(self._runs)}"
        folder.mkdir()
        arguments = ["run", model, "--output-dir", folder, *flags]
        for index, array in enumerate(inputs):
            np.save(folder / f"input_{index}.npy", array)
            arguments += ["--input", folder / f"input_{index}.npy"]
        self.succeed(*arguments)
        count = len(list(folder.glob("output_*.npy")))
        return [np.load(folder / f"output_{index}.npy") for index in range(count)]


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    """Keeps `opencl` out of the user's cache, but lets PoCL use its own, to save compile time."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("POCL_CACHE_DIR", os.environ.get("POCL_CACHE_DIR", str(home / "pocl/kcache")))
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def tenon(tmp_path):
    if "TENON" not in os.environ:
        pytest.exit("set TENON to the tenon command, or run tools/test", returncode=2)
    return Tenon(os.environ["TENON"], tmp_path)


@pytest.fixture
def project(tenon):
    return Project(tenon)


@pytest.fixture
def single_op(tenon):
    return SingleOp(tenon)


@pytest.fixture(params=["cpu,reference", "reference"])
def backends(request):
    """Runs a test on the default backends, and on the reference backend alone."""
    return request.param


@pytest.fixture
def repository():
    return Path(__file__).resolve().parents[2]


@pytest.fixture
def prefix(tenon):
    folder = tenon.command.parents[1]
    if not (folder / "include/tenon").is_dir():
        pytest.skip("TENON is not an installed command")
    return folder


@pytest.fixture
def own(prefix, tmp_path):
    """The command in a private copy of the installation, into which a test may install plugins."""
    copy = shutil.copytree(prefix, tmp_path / "prefix", symlinks=True)
    return Tenon(copy / "bin/tenon", tmp_path)
