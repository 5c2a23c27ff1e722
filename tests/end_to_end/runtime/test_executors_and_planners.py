"""Real models under each executor and planner, from an optional folder beside the checkout.

Each model runs under each executor, and the planners take turns. TENON_WHOLE_MATRIX=1 runs every
combination on every model, and repeats them with `opencl` as the first backend.
"""

import os

import pytest

from shared_models import MODEL_CASES, assert_expected_outputs

EXECUTORS = ["linear", "dataflow", "parallel"]
PLANNERS = ["best", "wic", "first_fit", "bump"]
IS_WHOLE = bool(os.environ.get("TENON_WHOLE_MATRIX"))
BACKEND_LISTS = ["cpu,reference", *(["opencl,cpu,reference"] if IS_WHOLE else [])]


@pytest.mark.skipif(not MODEL_CASES, reason="there is no shared/models folder beside the checkout")
@pytest.mark.parametrize("planner", PLANNERS)
@pytest.mark.parametrize("executor", EXECUTORS)
@pytest.mark.parametrize("backend_list", BACKEND_LISTS)
def test_real_models_give_the_expected_outputs(tenon, backend_list, executor, planner):
    first = (EXECUTORS.index(executor) + PLANNERS.index(planner)) % len(PLANNERS)
    cases = MODEL_CASES if IS_WHOLE else MODEL_CASES[first :: len(PLANNERS)]
    flags = ["--backends", backend_list, "--executor", executor, "--planner", planner]
    assert_expected_outputs(tenon, cases, *flags, "--threads", "3")
