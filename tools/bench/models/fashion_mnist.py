"""Trains the bundled classifier, and writes its two files, its labels and sample pictures."""

import argparse
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from models import dataset
from models.export import write_onnx, write_tflite
from models.fashion_network import keras_copy, make_network
from peers.runtimes import peer_for

EPOCHS = 6
BATCH_SIZE = 128
MIN_ACCURACY = 0.90
MAX_BYTES = 200_000
PICTURE_COUNT = 5


def train(data: dataset.Split) -> torch.nn.Sequential:
    torch.manual_seed(0)
    network = make_network().to(memory_format=torch.channels_last)
    pictures = torch.from_numpy(data.scaled())
    classes = torch.from_numpy(data.classes.astype(np.int64))
    optimizer = torch.optim.AdamW(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 5e-3, epochs=EPOCHS, steps_per_epoch=-(-len(classes) // BATCH_SIZE)
    )
    for epoch in range(EPOCHS):
        losses = []
        for batch in torch.randperm(len(classes)).split(BATCH_SIZE):
            loss = torch.nn.functional.cross_entropy(network(pictures[batch]), classes[batch])
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
            losses.append(loss.item())
        print(f"epoch {epoch + 1} of {EPOCHS}: loss {np.mean(losses):.4f}", flush=True)
    return network.to(memory_format=torch.contiguous_format).eval().requires_grad_(False)


def sample_indices(data: dataset.Split) -> list[int]:
    """The first picture of each of the first classes to appear, even if it is misclassified."""
    _, firsts = np.unique(data.classes, return_index=True)
    return sorted(firsts.tolist())[:PICTURE_COUNT]


def write_pictures(data: dataset.Split, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for index in sample_indices(data):
        name = dataset.LABELS[data.classes[index]].lower().replace(" ", "-").replace("/", "-")
        Image.fromarray(data.pictures[index]).save(folder / f"{name}.png", optimize=True)


def check_file(path: Path, classifier: torch.nn.Module, data: dataset.Split) -> None:
    """Runs every picture through the format's own runtime, and exits if a check fails."""
    peer = peer_for(path)(path, threads=1)
    pictures = data.scaled()
    # With one channel, the two layouts hold the same bytes.
    found = np.concatenate([peer.run(picture.reshape(peer.input_shape)) for picture in pictures])
    expected = torch.cat([classifier(batch) for batch in torch.from_numpy(pictures).split(500)])
    difference = np.abs(found - expected.numpy()).max()
    accuracy = np.mean(found.argmax(axis=1) == data.classes)
    size = path.stat().st_size
    print(f"{path.name}: {size} bytes, {accuracy:.2%} right, within {difference:.1e} of PyTorch")
    for index in sample_indices(data):
        truth, answer = dataset.LABELS[data.classes[index]], dataset.LABELS[found[index].argmax()]
        print(f"  test picture {index}, {truth}: {answer} at {found[index].max():.1%}")
    if not (difference < 1e-4 and accuracy >= MIN_ACCURACY and size < MAX_BYTES):
        raise SystemExit(f"{path} is too large, too often wrong, or unlike the trained network")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder: Path = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)

    network = train(dataset.load("train"))
    classifier = torch.nn.Sequential(*network, torch.nn.Softmax(dim=1))
    shape = (1, 1, dataset.SIDE, dataset.SIDE)
    write_onnx(classifier, shape, "probabilities", folder / "model.onnx")
    write_tflite(keras_copy(network), folder / "model.tflite")

    test_data = dataset.load("t10k")
    (folder / "labels.txt").write_text("".join(f"{label}\n" for label in dataset.LABELS))
    write_pictures(test_data, folder / "pictures")
    for name in ("model.onnx", "model.tflite"):
        check_file(folder / name, classifier, test_data)


if __name__ == "__main__":
    main()
