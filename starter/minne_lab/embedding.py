"""Embedders, which turn texts into vectors: a real model, and a recording of it."""

import json
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from minne_lab.models import ModelError
from minne_lab.sample_notes import NOTES

Embedder = Callable[[list[str]], list[list[float]]]

MODEL = "Xenova/all-MiniLM-L6-v2"  # sentence-transformers' model, as ONNX
WEIGHTS = "onnx/model.onnx"
SETTINGS = ("config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json")
VECTORS = Path(__file__).with_name("vectors.json")
SCORES = Path(__file__).with_name("scores.json")  # for each question, one for each of NOTES


def load(model: str = MODEL) -> Embedder:
    """The model of that name on Hugging Face, or in that folder. It is downloaded only once."""
    if sys.platform == "emscripten":
        raise ModelError("This needs Jupyter on your own machine.")
    try:
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType
    except ImportError:
        raise ModelError("A real model needs a library: pip install fastembed") from None
    try:
        folder = _folder_of(model)
        name = f"minne:{model}"
        if all(known["model"] != name for known in TextEmbedding.list_supported_models()):
            size = json.loads((folder / "config.json").read_bytes())["hidden_size"]
            TextEmbedding.add_custom_model(
                name, PoolingType.MEAN, True, ModelSource(hf=model), size, WEIGHTS
            )
        network = TextEmbedding(name, specific_model_path=str(folder), threads=1)
    except Exception as error:  # the hub, the tokenizer and the runtime each have their own kinds
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(
            f"{model} could not be loaded: {cause}\nThe first use needs the internet, and a model "
            f"needs the file {WEIGHTS}."
        ) from None

    def embed(texts: list[str]) -> list[list[float]]:
        # A batch is padded to its longest text, which on a laptop costs more than it saves.
        return [vector.tolist() for vector in network.embed(_listed(texts), batch_size=1)]

    return embed


def _folder_of(model: str) -> Path:
    """The hub is asked only for a model that is not here yet."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if (folder := Path(model).expanduser()).is_dir():
        return folder
    for name in (WEIGHTS, *SETTINGS):
        path = try_to_load_from_cache(model, name)
        if not isinstance(path, str):
            path = hf_hub_download(model, name)
    return Path(str(path)).parent


@cache
def _recording(path: Path) -> Any:
    return json.loads(path.read_bytes())


def recorded(texts: list[str]) -> list[list[float]]:
    """The vectors that all-MiniLM-L6-v2 gave these texts, scaled to whole numbers."""
    vectors = _recording(VECTORS)
    for text in _listed(texts):
        if text not in vectors:
            raise ModelError(
                f"This is only a recording, and it has no vector for {text!r}. "
                "For texts of your own, see the end of lesson 10."
            )
    return [list(vectors[text]) for text in texts]


def recorded_scorer(query: str, texts: list[str]) -> list[float]:
    """How well each text answers the query, as the reranker ms-marco-MiniLM-L6-v2 scored it."""
    scores = dict(zip(NOTES, _recording(SCORES).get(query, ()), strict=False))
    if not scores.keys() >= set(_listed(texts)):
        raise ModelError("This is only a recording, of the lesson's own notes and questions.")
    return [scores[text] for text in texts]


def _listed(texts: list[str]) -> list[str]:
    if isinstance(texts, str):
        raise TypeError("an embedder takes a list of texts, as in embed([text])[0]")
    return texts
