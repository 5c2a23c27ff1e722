"""Building against an installed tenon, as its users do."""

import os
import re
import shutil
import subprocess

import pytest


def need(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


def need_opencl(tenon):
    if not any(p["name"] == "opencl" and p["usable"] for p in tenon.json("plugins")["plugins"]):
        pytest.skip("there is no OpenCL device")


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def commands_in(page):
    return re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL)


def follow(commands, own, folder, **variables):
    """Runs shell commands from the docs, with PREFIX set to the installation of `own`."""
    environment = {**os.environ, "PREFIX": str(own.command.parents[1]), **variables}
    return call("sh", "-ec", commands, cwd=folder, env=environment)


def install_example(own, repository, name):
    """Copies an example, runs the first commands in its README, and returns their output."""
    project = shutil.copytree(repository / "sdk/examples" / name, own.folder / name)
    return follow(commands_in(project / "README.md")[0], own, project)
