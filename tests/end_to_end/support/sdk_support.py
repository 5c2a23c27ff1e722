"""Building against an installed tenon, as its users do."""

import os
import re
import shutil
import subprocess

import pytest


def need(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def commands_in(page):
    return re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL)


def follow(commands, own, folder, **variables):
    """Runs a page's commands for the installation that `own` is the command of."""
    environment = {**os.environ, "PREFIX": str(own.command.parents[1]), **variables}
    return call("sh", "-ec", commands, cwd=folder, env=environment)


def install_example(own, repository, name):
    """Follows the README of a copy of the example, and gives what that printed."""
    project = shutil.copytree(repository / "sdk/examples" / name, own.folder / name)
    return follow(commands_in(project / "README.md")[0], own, project)
