"""Exports the benchmark's further models that come from the transformers library."""

from pathlib import Path

import torch
import transformers

from models.case_folder import Writer, noise, write_cases
from models.hub_models import Adapter
from peers.runtimes import Array


def exported(load: str, name: str, shape: tuple[int, ...], part: str = "") -> Writer:
    """The first output of a pretrained model, or of its attribute `part`."""

    def write(folder: Path) -> list[Array]:
        model = getattr(transformers, load).from_pretrained(name)
        network = Adapter(getattr(model, part, model), lambda module, x: module(x)[0]).eval()
        sample = noise(*shape) - 0.5
        torch.onnx.export(network, (torch.from_numpy(sample),), folder / "model.onnx", dynamo=False)
        return [sample]

    return write


if __name__ == "__main__":
    write_cases(
        {
            "whisper-tiny-encoder": exported(
                "WhisperModel", "openai/whisper-tiny", (1, 80, 3000), "encoder"
            ),
            "dinov2-small": exported("Dinov2Model", "facebook/dinov2-small", (1, 3, 224, 224)),
            "wav2vec2-base": exported("Wav2Vec2ForCTC", "facebook/wav2vec2-base-960h", (1, 32000)),
            "detr-resnet-50": exported(
                "DetrForObjectDetection", "facebook/detr-resnet-50", (1, 3, 320, 416)
            ),
        }
    )
