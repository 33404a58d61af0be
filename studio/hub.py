"""Pretrained models: fetched from the Hugging Face hub once, then read from the cache with no network."""

import json
import os
from pathlib import Path

from studio.errors import InputError
from studio.files import replacing

REPOSITORY = "onnx-community/Kokoro-82M-v1.0-ONNX"
REVISION = "1939ad2a8e416c0acfeecc08a694d14ef25f2231"
WAV2VEC = "facebook/wav2vec2-base-960h", "22aad52d435eb6dbaf354bdad9b0da84ce7d6156"
LAYOUT = 1  # raise it when `onnx_weights` names or lays out a weight differently


def cache_folder() -> Path:
    return Path(os.environ.get("MELISMA_CACHE") or Path.home() / ".cache" / "melisma")


def fetch(
    filename: str, otherwise: str = "then try again", source: tuple[str, str] = (REPOSITORY, REVISION)
) -> Path:
    """The hub's client shows progress, and never leaves half a file in its cache."""
    import huggingface_hub as client

    repository, revision = source
    if isinstance(cached := client.try_to_load_from_cache(repository, filename, revision=revision), str):
        return Path(cached)
    try:
        # Fails at once where there is no connection, which the download would retry for half a minute.
        client.get_hf_file_metadata(client.hf_hub_url(repository, filename, revision=revision))
        return Path(client.hf_hub_download(repository, filename, revision=revision))
    except Exception as error:  # the client passes on its HTTP library's errors as well as its own
        raise InputError(
            f"Could not fetch {filename} of {repository} from the Hugging Face hub "
            f"({type(error).__name__}): check your connection and free disk space, {otherwise}."
        ) from error


def backbone_weights() -> Path:
    """The backbone as a safetensors file, with its symbol table in the metadata."""
    path = cache_folder() / f"kokoro-{REVISION[:8]}-{LAYOUT}.safetensors"
    if not path.exists():
        from safetensors.numpy import save_file

        from studio.onnx_weights import read_weights

        symbols = json.loads(fetch("tokenizer.json").read_bytes())["model"]["vocab"]
        graph = fetch("onnx/model.onnx")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make {path.parent}: set MELISMA_CACHE to a writable folder.") from error
        with replacing(path) as partial:
            save_file(read_weights(graph), partial, {"symbols": json.dumps(symbols)})
    return path
