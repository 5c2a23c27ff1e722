"""Checks C and C++ files with clang-tidy. A header is checked through a source that includes it."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tidy.cache import CleanUnits
from tidy.units import ROOT, Unit, load_groups, merge_groups, select_units

# Releases before 21 also match their checks in system headers, which takes most of their time.
CLANG_TIDY = ("clang-tidy-22", "--quiet", "--experimental-custom-checks")


def describe_tool() -> str:
    """Leaves out the rest of --version, which names the host's CPU."""
    lines = subprocess.check_output([*CLANG_TIDY, "--version"], text=True).splitlines()
    return " ".join([*CLANG_TIDY, *(line for line in lines if "version" in line)])


def check(unit: Unit, build: Path, clean: CleanUnits) -> bool:
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        source = unit.sources[0]
        if len(unit.sources) > 1:
            # The analyser checks included sources only under this file name.
            source = Path(folder, "UnifiedSource" + source.suffix)
            source.write_text("".join(f'#include "{path}"  // NOLINT\n' for path in unit.sources))
        result = subprocess.run(
            [*CLANG_TIDY, f"--config-file={ROOT / '.clang-tidy'}", source, "--", *unit.flags],
            cwd=build,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
    passed = result.returncode == 0 and not result.stdout
    others = f" and {len(unit.sources) - 1} more" if len(unit.sources) > 1 else ""
    report = f"{time.monotonic() - start:5.1f} s  {unit.sources[0].relative_to(ROOT)}{others}\n"
    if passed:
        clean.add(unit)
    else:
        report += result.stdout + result.stderr
    print(report, end="", flush=True)
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(prog="tidy", description=__doc__)
    parser.add_argument("--build-dir", type=Path, required=True)
    parser.add_argument("--cache-dir", type=Path, required=True)
    parser.add_argument("--separately", action="store_true")
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()
    build: Path = arguments.build_dir.resolve()
    if not (build / "compile_commands.json").exists():
        parser.error(f"{build} is not a configured Meson folder")

    groups = load_groups(build)
    files = {file.resolve() for file in arguments.files}
    units, unread = select_units([unit for group in groups for unit in group], files)
    if not arguments.separately:
        units = merge_groups(units, groups)
    for file in unread:
        print(
            f"skipped {os.path.relpath(file, ROOT)}: nothing in the build compiles or includes it"
        )
    clean = CleanUnits(arguments.cache_dir, build, describe_tool())
    # Largest first, so that the cores finish together.
    stale = sorted(
        (unit for unit in units if unit not in clean), key=lambda unit: -len(unit.inputs)
    )
    print(f"{len(stale)} to check, {len(units) - len(stale)} known to be clean", flush=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda unit: check(unit, build, clean), stale))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
