"""Where the networks run, and at what precision."""

import os
from typing import TypeVar

import torch
from torch import nn

from studio.errors import InputError
from studio.nets.layers import Dense

Net = TypeVar("Net", bound=nn.Module)

# oneDNN keeps compiled kernels for the last 1024 shapes, and every sentence brings new ones: 800 MB in all.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
os.environ.setdefault("LRU_CACHE_CAPACITY", "64")


def best_device() -> torch.device:
    if name := os.environ.get("MELISMA_DEVICE"):
        try:
            return torch.empty(0, device=name).device
        except (RuntimeError, AssertionError) as error:
            raise InputError(f"MELISMA_DEVICE is {name!r}, which PyTorch cannot use here.") from error
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def fastest_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 doubles the speed of a processor that has it, and cripples one that must emulate it."""
    native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native and not os.environ.get("MELISMA_FLOAT32") else torch.float32


def freeze(net: Net, device: torch.device, dtype: torch.dtype) -> Net:
    """Ready a network for inference, for good. Its linear layers are packed where oneDNN can run them."""
    net.eval().requires_grad_(False).to(device)
    if device.type == "cpu" and torch.backends.cpu.get_cpu_capability().startswith("AVX"):
        for layer in net.modules():
            if isinstance(layer, Dense):
                layer.pack(dtype)
    return net
