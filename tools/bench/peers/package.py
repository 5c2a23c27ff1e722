"""Selects which build of tenon the `tenon` Python package uses.

The build is known only once the arguments are parsed, so the tools import `tenon` inside functions.
Both functions serve as an argparse `type`.
"""

import argparse
import subprocess
import sys
from pathlib import Path

BUILD_PACKAGE = Path(__file__).resolve().parents[2] / "dev/python-package"


def use_library(library: str | Path) -> Path:
    """Puts a package for this libtenon.so first on `sys.path`, which spawned processes inherit."""
    if not Path(library).is_file():
        raise argparse.ArgumentTypeError(f"{library} does not exist; build tenon first")
    sys.path.insert(0, subprocess.check_output([BUILD_PACKAGE, library], text=True).strip())
    return Path(library)


def use_build(folder: str | Path) -> Path:
    use_library(Path(folder) / "core/libtenon.so")
    return Path(folder)
