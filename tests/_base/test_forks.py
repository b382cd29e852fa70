import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = """
import multiprocessing, sys
import polars, sociolect

def predict(_):
    try:
        return sociolect.predict(model, ["a few words"]).height
    except sociolect.SociolectError as error:
        return str(error)

model = sociolect.load(sys.argv[1])
for _ in range(2):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        print(pool.apply_async(predict, [0]).get(120))
    polars.Series([2, 1]).to_frame("a").sort("a")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs the names of threads")
def test_a_forked_pool_works_until_polars_has_threads_and_then_is_refused():
    model = Path(__file__).parent.parent / "models" / "format-1" / "stack.sociolect"
    done = subprocess.run([sys.executable, "-c", PROGRAM, model], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    before, after = done.stdout.splitlines()
    assert before == "1"
    assert 'get_context("spawn")' in after
