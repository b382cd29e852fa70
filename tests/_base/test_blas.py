import numpy  # noqa: F401 (it loads a BLAS)
from threadpoolctl import threadpool_info, threadpool_limits

from sociolect._base.blas import one_blas_thread


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_uses_that_overlap_keep_the_limit_and_then_give_the_users_threads_back():
    with threadpool_limits(2, "blas"):
        first, second = one_blas_thread(), one_blas_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert blas_threads() == {1}
        second.__exit__(None, None, None)
        assert blas_threads() == {2}
