"""Where the networks run, and at what precision."""

import os
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, cast

import torch
from torch import nn
from torch.overrides import TorchFunctionMode

from studio.errors import InputError
from studio.nets.layers import Dense, Recurrent
from studio.nets.packed import Packed

Net = TypeVar("Net", bound=nn.Module)

# oneDNN keeps a compiled kernel for each recent shape. With fewer it compiles anew; with more, memory grows.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "768")
os.environ.setdefault("LRU_CACHE_CAPACITY", "768")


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
    native = _has_onednn(device) and torch.backends.cpu.get_cpu_capability() == "AVX512"
    return torch.bfloat16 if native and torch.cpu._is_avx512_bf16_supported() else torch.float32


def autocast_dtype(device: torch.device) -> torch.dtype:
    native = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if native else fastest_dtype(device)


def autocast(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=autocast_dtype(device) == torch.bfloat16)


class _Unfilled(TorchFunctionMode):
    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func.__name__.endswith("uniform_"):
            return args[0] if args else kwargs["tensor"]
        return func(*args, **kwargs or {})


def hollow(kind: type[Net]) -> Net:
    """With no weights yet. Even a meta tensor's random filling would take half a second, to import SymPy."""
    with torch.device("meta"), _Unfilled():
        return kind()


def freeze(net: Net, device: torch.device, dtype: torch.dtype, packed: bool = True) -> Net:
    """Ready a network for inference, for good.

    If it is not `packed`, gradients can pass through it to its inputs, under `autocast`.
    """
    net.eval().requires_grad_(False).to(device)
    for name, layer in list(net.named_modules()):
        if type(layer) is Dense and packed and _has_onednn(device):
            net.set_submodule(name, Packed(layer, dtype))
        elif isinstance(layer, Recurrent | Dense):
            layer.to(dtype).train(not packed)  # cuDNN's LSTM passes gradients on only while it is training
    return net


def standing_in(net: Net, methods: Iterable[str], wrap: Callable[[Any], object]) -> Net:
    """It has only these of the network's methods, each wrapped."""
    standing = nn.Module()
    for method in methods:
        setattr(standing, method, wrap(getattr(net, method)))
    return cast(Net, standing)


def _has_onednn(device: torch.device) -> bool:
    vectors = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    return device.type == "cpu" and vectors and torch.backends.mkldnn.is_available()
