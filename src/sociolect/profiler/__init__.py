"""The Profiler and its model file."""

from sociolect.profiler.profiler import Profiler, load

__all__ = ["Profiler", "load"]
