"""Where a network runs. This imports PyTorch."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch

from sociolect._base.errors import SociolectError
from sociolect._base.parallel import thread_count
from sociolect._base.progress import log
from sociolect._base.wording import option

_note_once = cache(log.warning)
_gpu_turn = threading.RLock()
# PyTorch's allocator, CUDA, cuBLAS and Metal each report it in their own way.
_NO_MEMORY = re.compile("out of memory|ALLOC_FAILED")

if hasattr(os, "register_at_fork"):  # OpenMP would wait forever for the threads of the parent.
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


def open_device(name: str) -> torch.device:
    """The device that the user named; for "auto", a GPU if there is one that works."""
    present = [f"cuda:{number}" for number in range(torch.cuda.device_count())]
    present += ["mps", "cpu"] if torch.backends.mps.is_available() else ["cpu"]
    wanted = name.strip().lower()
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", wanted):
        raise SociolectError(f"There is no device {name!r}. Give auto, cpu, cuda, cuda:N or mps.")
    torch.set_num_threads(min(torch.get_num_threads(), thread_count()))
    if wanted == "auto":
        return torch.device(next(one for one in present if not _passed_over(one)))
    wanted = "cuda:0" if wanted == "cuda" else wanted
    if wanted not in present:
        raise SociolectError(
            f"PyTorch {torch.__version__} finds no device {name!r} here, only "
            f"{', '.join(present)}. Choose one of these, or install PyTorch for your GPU."
        )
    if fault := _fault(wanted):
        raise SociolectError(
            f"{fault} Free its memory, update the driver, install PyTorch for this GPU, or give "
            f"{option('device', 'cpu')}."
        )
    return torch.device(wanted)


@contextmanager
def using(device: torch.device) -> Iterator[None]:
    """Threads take turns on a GPU: together they would be no faster, and need more memory."""
    if device.type == "cpu":
        yield
        return
    try:
        with _gpu_turn:
            yield
    except RuntimeError as error:
        if not _NO_MEMORY.search(str(error)):
            raise
        raise SociolectError(
            f"The GPU {device} has too little free memory for this. End other programs that use "
            f"it, or give {option('device', 'cpu')}."
        ) from error


def _passed_over(device: str) -> bool:
    if fault := _fault(device):
        _note_once(f"{fault} It is left out.")
    return bool(fault)


def _fault(device: str) -> str | None:
    """A GPU is counted even if its driver or its design is too old, so only trying it tells."""
    try:
        torch.ones(1, device=device).add(1).item()
    except (RuntimeError, AssertionError) as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        return f"PyTorch {torch.__version__} cannot use {device}: {cause}."
    return None


def training_precision(device: torch.device) -> torch.dtype:
    """bfloat16 where the processor multiplies it natively; elsewhere it would be slower."""
    if device.type == "cuda":
        is_native = torch.cuda.get_device_capability(device) >= (8, 0)
    else:
        able = torch.cpu.get_capabilities() if device.type == "cpu" else {}
        is_native = bool(able.get("avx512_bf16") or able.get("amx_bf16"))
    return torch.bfloat16 if is_native else torch.float32
