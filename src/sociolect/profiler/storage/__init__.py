"""The model file: its container, its schema, and migrations of earlier formats."""

from pathlib import Path

from sociolect._base.errors import SociolectError
from sociolect._base.files import user_path
from sociolect.profiler.monolingual import FittedModel
from sociolect.profiler.storage.container import MISFITS, damaged, read_state, write_state
from sociolect.profiler.storage.migrations import migrated
from sociolect.profiler.storage.schema import VERSION, model_of, state_of


def write_model(model: FittedModel, path: str | Path) -> None:
    write_state(state_of(model), VERSION, path)


def read_model(path: str | Path, device: str) -> FittedModel:
    path = user_path(path)
    state, version = read_state(path, VERSION)
    try:
        return model_of(migrated(state, version), device, path.absolute().parent)
    except SociolectError:
        raise
    except MISFITS as error:
        raise damaged(path) from error
