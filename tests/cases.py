import pytest


def quick_and_thorough(quick, *thorough):
    """Cases for one test: the first runs in `make test`, and the rest in `make thorough`."""
    return [quick, *(pytest.param(*_values(case), marks=pytest.mark.thorough) for case in thorough)]


def _values(case):
    return case if isinstance(case, tuple) else (case,)
