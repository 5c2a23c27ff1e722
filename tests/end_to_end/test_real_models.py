"""Real models with stored answers, from a folder beside the checkout that need not exist."""

import subprocess
import sys
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[3] / "shared"
CASES = sorted(
    str(p.parent.relative_to(SHARED / "models")) for p in SHARED.glob("models/*/*/case.json")
)


@pytest.mark.parametrize("case", CASES or ["absent"])
def test_a_real_model_gives_the_stored_answers(tenon, backends, case):
    folder = SHARED / "models" / case
    if not folder.is_dir():
        pytest.skip("there is no shared/models folder beside the checkout")
    checker = [sys.executable, SHARED / "tools/check_models.py", tenon.command, folder]
    done = subprocess.run(
        [*checker, "--", "--backends", backends], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
