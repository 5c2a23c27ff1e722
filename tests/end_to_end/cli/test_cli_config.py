"""The config, its schema and its examples."""

import json
import shutil

import jsonschema
import numpy as np
import pytest
from PIL import Image

from cli_support import (
    assert_fails,
    chain_model,
    difference_model,
    echo_model,
    fallback_model,
    output_of,
    save_array,
    save_json,
)
from sdk_support import need_opencl


@pytest.fixture
def schema(repository):
    document = json.loads((repository / "config/run.schema.json").read_text())
    jsonschema.Draft202012Validator.check_schema(document)
    return jsonschema.Draft202012Validator(document)


@pytest.fixture
def project(tmp_path):
    """A folder, apart from the current one, with a model and inputs."""
    folder = tmp_path / "project"
    folder.mkdir()
    difference_model(folder)
    save_array(folder / "one.npy", [1, 1, 1])
    save_array(folder / "ten.npy", [10, 20, 30])
    return folder


@pytest.mark.parametrize(
    "inputs",
    [["ten.npy", "one.npy"], ["right=one.npy", "ten.npy"], {"right": "one.npy", "left": "ten.npy"}],
)
def test_paths_are_relative_to_the_config(tenon, tmp_path, project, inputs):
    save_json(project / "settings", model="difference.onnx", inputs=inputs)
    assert output_of(tenon, "project/settings", cwd=tmp_path)[0].tolist() == [9, 19, 29]


def test_input_flags_replace_the_whole_list(tenon, tmp_path, project):
    config = save_json(project / "c.json", model="difference.onnx", inputs=["ten.npy", "one.npy"])
    flags = ["-i", "project/one.npy", "-i", "project/ten.npy"]
    assert output_of(tenon, config, *flags, cwd=tmp_path)[0].tolist() == [-9, -19, -29]
    assert_fails(tenon("run", config, *flags[:2], cwd=tmp_path), config, "'right'")


@pytest.mark.parametrize(
    ("key", "refused", "flag"),
    [
        ("backends", ["absent"], "--backends=reference"),
        ("planner", "absent", "--planner=bump"),
        ("scheduler", "absent", "--scheduler=ordered"),
        ("executor", "absent", "--executor=linear"),
        ("placement", {"operators": {"Sub": "absent"}}, "--place-op=Sub=cpu"),
        ("placement", {"nodes": {"sub*": "absent"}}, "--place-node=sub*=cpu"),
        ("plugin_options", {"cpu": {"simd": "absent"}}, "--plugin-option=cpu.simd=best"),
        ("shapes", {"absent": [3]}, "--shape=left=3"),
    ],
)
def test_a_key_takes_effect_until_a_flag_replaces_it(tenon, project, key, refused, flag):
    config = save_json(project / "c.json", model="difference.onnx", **{key: refused})
    assert_fails(tenon("explain", config), config, "absent")
    assert tenon("explain", config, flag).returncode == 0


def test_rules_apply_in_the_order_of_the_file_or_the_flags(tenon, tmp_path):
    def placed(*flags, **rules):
        config = save_json(tmp_path / "c.json", model=chain_model(tmp_path), placement=rules)
        return [node["backend"] for node in tenon.json("explain", config, *flags)["nodes"]]

    assert placed(nodes={"*": "reference", "s?cond": "cpu"}) == ["reference", "cpu", "reference"]
    assert placed(nodes={"s?cond": "cpu", "*": "reference"}) == ["reference"] * 3
    flags = ["--place-node", "t*=cpu", "--place-node", "*d=reference"]
    assert placed(*flags, nodes={"first": "reference"}) == ["cpu", "reference", "reference"]
    assert placed(*flags, operators={"Sigmoid": "reference"}) == ["reference"] * 3


def test_strict(tenon, tmp_path):
    config = save_json(tmp_path / "c.json", model=fallback_model(tmp_path), strict=True)
    assert tenon("explain", config).returncode == 2
    assert tenon("explain", config, "--strict=false").returncode == 0


@pytest.mark.parametrize("shape", [[4, 3], [4, -1], "4x3", "4x?"])
def test_shapes(tenon, tmp_path, shape):
    model = echo_model(tmp_path, ["n", 3])
    config = save_json(tmp_path / "c.json", model=model, shapes={"image": shape})
    assert tenon.json("explain", config)["outputs"][0]["shape"] == [4, 3]


def test_plugin_options_reach_the_runtime(tenon, project):
    config = project / "c.json"
    save_json(config, model="difference.onnx", plugin_options={"cpu": {"simd": "best"}})
    assert tenon("explain", config).returncode == 0
    save_json(config, model="difference.onnx", plugin_options={"cpu": {"smid": "best"}})
    assert_fails(tenon("explain", config), config, "smid")


def test_a_byte_order_mark_crlf_and_comments(tenon, project):
    text = '\ufeff// A note.\r\n{\r\n  "model": /* here */ "difference.onnx"\r\n}\r\n'
    (project / "c.json").write_bytes(text.encode())
    assert tenon.json("explain", project / "c.json")["nodes"][0]["name"] == "subtract"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{\n  "model": "m",\n  "top" 3\n}', "line 3, column 9"),
        (b'{"model": "a", "model": "b"}', "'model' stands twice"),
        (b'{"threads": 2}', "'model'"),
        (b'{"model": "absent.onnx"}', "absent.onnx"),
        (b'{"novelty": 1, "config_version": 2}', "'config_version' 2 needs a newer tenon"),
        (b'model: "m"', "line 1, column 1"),
        (b"[]", "must be an object"),
        (b'{"top":' + b"[" * 100000 + b"]" * 100000 + b"}", "nested"),
        ('{"model": "m"}'.encode("utf-16")[:-1], "save it as UTF-8"),
    ],
    ids=lambda parameter: parameter if isinstance(parameter, str) else "",
)
def test_a_bad_config(tenon, tmp_path, content, cause):
    (tmp_path / "c.json").write_bytes(content)
    assert_fails(tenon("run", tmp_path / "c.json"), tmp_path / "c.json", cause)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"thraeds": 2}, "unknown key 'thraeds'; did you mean 'threads'?"),
        ({"image": {"maen": 0}}, "unknown key 'image.maen'; did you mean 'mean'?"),
        ({"image": {"resize": "centre_crop"}}, "did you mean 'center_crop'?"),
        ({"threads": "2"}, "'threads' must be a whole number from 1 to 1024, not \"2\""),
        ({"threads": 0}, "'threads'"),
        ({"top": 1.5}, "'top'"),
        ({"strict": "yes"}, "'strict' must be true or false"),
        ({"backends": []}, "'backends'"),
        ({"inputs": ["a", 1]}, "'inputs[1]' must be a string"),
        ({"shapes": {"x": [1, -2]}}, "'shapes.x[1]'"),
        ({"shapes": {"x": "1,3"}}, "'shapes.x'"),
        ({"plugin_options": {"cpu": "avx2"}}, "'plugin_options.cpu' must be an object"),
        ({"placement": {"operator": {}}}, "'placement.operator'; did you mean 'operators'?"),
        ({"placement": {"nodes": ["a"]}}, "'placement.nodes' must be an object"),
        ({"placement": {"nodes": {"": "cpu"}}}, "each key of 'placement.nodes' must be a name"),
        ({"placement": {"operators": {"Conv": 1}}}, "'placement.operators.Conv' must be a string"),
        ({"cost": "c.json"}, "did you mean 'costs'?"),
        ({"image": {"std": [1, 0]}}, "'image.std[1]' must be above 0"),
        ({"image": {"size": 224}}, "[height, width]"),
        ({"image": {"crop_fraction": 0.5}}, "'center_crop'"),
    ],
)
def test_the_parser_and_the_schema_refuse_the_same(tenon, tmp_path, schema, keys, cause):
    config = save_json(tmp_path / "c.json", model="m.onnx", **keys)
    assert_fails(tenon("run", config), config, cause)
    assert not schema.is_valid(json.loads(config.read_text()))


def test_the_parser_the_schema_and_the_manual_have_the_same_keys(
    tenon, tmp_path, schema, repository
):
    def keys_offered(**keys):
        message = tenon("run", save_json(tmp_path / "c.json", **keys)).stderr
        return message.strip().split("the keys are ")[1].split(", ")

    outer = schema.schema["properties"]
    inner = outer["image"]["properties"]
    rules = outer["placement"]["properties"]
    assert keys_offered(placement={"qqq": 1}) == list(rules)
    assert keys_offered(qqq=1) == list(outer)
    assert keys_offered(image={"qqq": 1}) == list(inner)
    manual = (repository / "docs/reference/cli.md").read_text()
    assert [key for key in [*outer, *inner, *rules] if f"`{key}`" not in manual] == []


def test_the_examples_follow_the_schema(repository, schema):
    examples = list((repository / "config/examples").glob("*.json"))
    assert examples
    for example in examples:
        schema.validate(json.loads(example.read_text()))


@pytest.mark.parametrize("example", ["fashion-mnist.json", "fashion-mnist-tflite.json"])
def test_the_bundled_pictures_are_classified(tenon, repository, example):
    pictures = list((repository / "sdk/examples/fashion-mnist/pictures").glob("*.png"))
    assert pictures
    for picture in pictures:
        report = tenon.json("run", repository / "config/examples" / example, "--input", picture)
        best = report["outputs"][0]["top"][0][0]
        assert best["label"].lower().replace(" ", "-") == picture.stem


def test_the_opencl_example_uses_three_backends(tenon, repository):
    need_opencl(tenon)
    config = repository / "config/examples/fashion-mnist-opencl.json"
    placed = {node["op"]: node["backend"] for node in tenon.json("explain", config)["nodes"]}
    assert [placed[op] for op in ("Relu", "Gemm", "Softmax")] == ["opencl", "cpu", "reference"]
    picture = repository / "sdk/examples/fashion-mnist/pictures/coat.png"
    assert tenon.json("run", config, "-i", picture)["outputs"][0]["top"][0][0]["label"] == "Coat"


def test_the_imagenet_example_normalises_as_torchvision_does(tenon, tmp_path, repository):
    config = shutil.copy(repository / "config/examples/imagenet.json", tmp_path)
    echo_model(tmp_path, ["n", 3, "h", "w"]).rename(tmp_path / "resnet18.onnx")
    (tmp_path / "imagenet-classes.txt").write_text("class\n" * 224)
    pixels = np.random.default_rng(0).integers(0, 256, (256, 300, 3), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "p.png")
    output, _ = output_of(tenon, config, "--input", tmp_path / "p.png")
    expected = (pixels[16:240, 38:262] / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    np.testing.assert_allclose(output[0], expected.transpose(2, 0, 1), atol=1e-5)
