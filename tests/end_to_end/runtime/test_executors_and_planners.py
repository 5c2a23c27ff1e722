"""Real models under each executor and planner, from a folder that need not exist.

Each case meets each executor, with the planners in rotation. TENON_WHOLE_MATRIX=1 runs every pair
on every case, and with `opencl` first too.
"""

import os
import subprocess
import sys
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[4] / "shared"
CASES = sorted(path.parent for path in SHARED.glob("models/*/*/case.json"))
EXECUTORS = ["linear", "dataflow", "parallel"]
PLANNERS = ["best", "wic", "first_fit", "bump"]
IS_WHOLE = bool(os.environ.get("TENON_WHOLE_MATRIX"))
BACKEND_LISTS = ["cpu,reference", *(["opencl,cpu,reference"] if IS_WHOLE else [])]


@pytest.mark.skipif(not CASES, reason="there is no shared/models folder beside the checkout")
@pytest.mark.parametrize("planner", PLANNERS)
@pytest.mark.parametrize("executor", EXECUTORS)
@pytest.mark.parametrize("backend_list", BACKEND_LISTS)
def test_real_models_give_the_stored_answers(tenon, backend_list, executor, planner):
    first = (EXECUTORS.index(executor) + PLANNERS.index(planner)) % len(PLANNERS)
    cases = CASES if IS_WHOLE else CASES[first :: len(PLANNERS)]
    flags = ["--backends", backend_list, "--executor", executor, "--planner", planner]
    checker = [sys.executable, SHARED / "tools/check_models.py", tenon.command, *cases]
    done = subprocess.run(
        [*checker, "--", *flags, "--threads", "3"], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
