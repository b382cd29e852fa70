"""Where the network runs."""

import re

import torch

from sociolect._base.errors import SociolectError
from sociolect._base.parallel import thread_count


def open_device(name: str) -> torch.device:
    """The device that the user named; for "auto", a GPU if there is one."""
    present = [f"cuda:{number}" for number in range(torch.cuda.device_count())]
    present += ["mps", "cpu"] if torch.backends.mps.is_available() else ["cpu"]
    wanted = name.strip().lower()
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", wanted):
        raise SociolectError(f"There is no device {name!r}. Give auto, cpu, cuda, cuda:N or mps.")
    wanted = {"auto": present[0], "cuda": "cuda:0"}.get(wanted, wanted)
    if wanted not in present:
        raise SociolectError(
            f"PyTorch {torch.__version__} finds no device {name!r} here, only "
            f"{', '.join(present)}. Choose one of these, or install PyTorch for your GPU."
        )
    torch.set_num_threads(min(torch.get_num_threads(), thread_count()))
    return torch.device(wanted)


def training_precision(device: torch.device) -> torch.dtype:
    """bfloat16 where the processor multiplies it natively; elsewhere it would be slower."""
    able = torch.cpu.get_capabilities()
    native = able.get("avx512_bf16") or able.get("amx_bf16")
    return torch.bfloat16 if device.type == "cpu" and native else torch.float32
