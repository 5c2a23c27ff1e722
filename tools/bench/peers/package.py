"""Selects which build of the `tenon` Python package the tools import.

The build is known only once the arguments are parsed, so the tools import `tenon` inside functions.
"""

import argparse
import sys
from pathlib import Path


def use_build(folder: str | Path) -> Path:
    """Puts a build's package first on `sys.path`, which spawned processes inherit.

    It serves as an argparse `type`, and returns the folder.
    """
    packages = Path(folder).absolute() / "sdk/python"
    if not any(packages.glob("tenon/_native*.so")):
        raise argparse.ArgumentTypeError(
            f"the Python package has not been built in {folder}; "
            f"run: ninja -C {folder} python-package"
        )
    sys.path.insert(0, str(packages))
    return Path(folder)


def use_build_of(library: str) -> Path:
    """Like `use_build`, for the Meson build folder that contains a libtenon.so."""
    if Path(library).is_file():
        for folder in Path(library).resolve().parents:
            if (folder / "build.ninja").is_file():
                return use_build(folder)
    raise argparse.ArgumentTypeError(f"{library} is not a library in a Meson build folder")
