"""Every operator of the format is either translated and tested, or documented as refused."""

import re

import pytest
from ai_edge_litert import schema_py_generated as schema

from tflite_cases import CASES
from tflite_models import translated_operators


@pytest.fixture
def translated(repository):
    return translated_operators(repository)


def test_every_translated_operator_has_a_case(repository, translated):
    paths = (repository / "tests/end_to_end").rglob("*tflite*.py")
    cases = "".join(path.read_text() for path in paths if not path.samefile(__file__))
    assert {"ADD", "WHILE", "ROPE", "TFLite_Detection_PostProcess"} <= translated
    assert translated - {case.op for case in CASES} - set(re.findall(r'"(\w+)"', cases)) == set()


def test_every_other_operator_is_documented_as_refused(repository, translated):
    page = (repository / "docs/reference/tflite.md").read_text()
    refused = set(re.findall(r"\w+", page.split("## What is refused")[1].split("\n## ")[0]))
    builtins = {name for name in vars(schema.BuiltinOperator) if name.isupper()}
    builtins -= {"CUSTOM", "PLACEHOLDER_FOR_GREATER_OP_CODES"}
    assert {name for name in builtins - translated - refused if "STABLEHLO" not in name} == set()
