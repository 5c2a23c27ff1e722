"""Text files in various encodings, and files that are mistaken for models."""

import io
import json
import pickle
import shutil
import zipfile

import pytest

from cli_support import assert_fails

SAVINGS = {
    "a byte-order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "UTF-16": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "big-endian UTF-16": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "comments": lambda text: f"// From the server.\n\n{text}\n// End\n".encode(),
}
NAMES = ["é", "衣", "#", "👗", "Coat", "a b", "c", "d", "e", "f"]


@pytest.fixture
def classify(tenon, repository, tmp_path):
    """Every path has a space and an accent."""
    folder = shutil.copytree(repository / "sdk/examples/fashion-mnist", tmp_path / "mes modèles")
    (folder / "model.onnx").rename(folder / "réseau 1.onnx")
    keys = {"model": "réseau 1.onnx", "labels": "étiquettes 1.txt", "top": 10}

    def run(save=str.encode, names=NAMES):
        (folder / "réglages 1.json").write_bytes(
            save(json.dumps(keys, indent=1, ensure_ascii=False))
        )
        (folder / keys["labels"]).write_bytes(save("\n".join(names) + "\n"))
        report = tenon.json(
            "run", folder / "réglages 1.json", "--input", folder / "pictures/coat.png"
        )
        return report["outputs"][0]["top"][0]

    return run


@pytest.mark.parametrize("saving", SAVINGS)
def test_configs_and_labels_are_read_in_any_encoding(classify, saving):
    names = [name.replace("#", "hash") for name in NAMES] if saving == "comments" else NAMES
    found = classify(SAVINGS[saving], names)
    assert found == classify(names=names)
    assert found[0]["label"] == "Coat"
    assert {it["index"]: it["label"] for it in found} == dict(enumerate(names))


def test_comments_among_the_labels_are_skipped(classify):
    names = [name.replace("#", "hash") for name in NAMES]
    assert classify(names=["# Tops", *names[:3], "# The rest", *names[3:]]) == classify(names=names)


def zipped(*names):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as file:
        for name in names:
            file.writestr(name, "{}")
    return archive.getvalue()


@pytest.mark.parametrize(
    ("contents", "kind", "advice"),
    [
        (
            b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n",
            "Git LFS",
            "git lfs pull",
        ),
        (b"\n\n<!DOCTYPE html>\n<title>Sign in</title>", "HTML page", "raw link"),
        (b"\x14\0\0\0ORTM" + bytes(99), ".ort file", "use the .onnx file"),
        (b"tjgg\3" + bytes(99), "GGML file", "again as GGUF"),
        (b"<html><body>404</body></html>", "HTML page", "raw link"),
        (zipped("resnet18/data.pkl", "resnet18/version"), "PyTorch", "torch.onnx.export"),
        (pickle.dumps({"weight": [1.0]}), "Python pickle", "export the model to ONNX"),
        (pickle.dumps(0x1950A86A20F9469CFC6C, protocol=2), "PyTorch", "torch.onnx.export"),
        (zipped("metadata.json", "config.json", "model.weights.h5"), "Keras", "TFLiteConverter"),
        (b"\x89HDF\r\n\x1a\n" + bytes(99), "Keras", "TFLiteConverter"),
        ((0x108).to_bytes(8, "little") + b'{"a":1}', "safetensors", "export"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_a_non_model_file_is_identified(tenon, tmp_path, contents, kind, advice):
    (tmp_path / "model.onnx").write_bytes(contents)
    assert_fails(tenon("run", tmp_path / "model.onnx"), "model.onnx", kind, advice)


@pytest.mark.parametrize(
    ("member", "kind"), [("metadata/MANIFEST", "nnpackage"), ("saved_model.pb", "SavedModel")]
)
def test_a_folder_that_holds_a_model_is_identified(tenon, tmp_path, member, kind):
    (tmp_path / "net/metadata").mkdir(parents=True)
    (tmp_path / "net" / member).touch()
    assert_fails(tenon("run", tmp_path / "net"), kind)
