"""Real models with expected outputs, in an optional folder beside the checkout."""

import sys
from pathlib import Path

from sdk_support import call

SHARED = Path(__file__).resolve().parents[4] / "shared"
MODEL_CASES = sorted(path.parent for path in SHARED.glob("models/*/*/case.json"))


def assert_expected_outputs(tenon, cases, *flags):
    call(sys.executable, SHARED / "tools/check_models.py", tenon.command, *cases, "--", *flags)
