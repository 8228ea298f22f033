"""Checks on what was typed, all made before the run starts."""

from importlib.util import find_spec
from pathlib import Path

MOST_FAILURES = 1_000_000
PLOT_FORMATS = (".png", ".svg", ".pdf")


class BadArgument(ValueError):
    """Says which option is wrong, and what would be right."""


def check_failures(failures: int) -> None:
    if not 1 <= failures <= MOST_FAILURES:
        raise BadArgument(f"--failures must be from 1 to {MOST_FAILURES:,}, not {failures:,}.")


def read_unreachable(typed: str) -> float:
    number = typed.strip().replace(",", ".")
    problem = BadArgument(f"--unreachable must be a fraction from 0 to 1, such as 0.15 or 15%, not {typed!r}.")
    try:
        fraction = float(number.removesuffix("%")) / (100 if number.endswith("%") else 1)
    except ValueError:
        raise problem from None
    if not 0 <= fraction <= 1:
        raise problem
    return fraction


def check_plot(file: Path) -> None:
    if file.suffix.lower() not in PLOT_FORMATS:
        raise BadArgument(f"--plot must name a file that ends in one of {', '.join(PLOT_FORMATS)}, not {str(file)!r}.")
    if find_spec("matplotlib") is None:
        raise BadArgument("--plot needs matplotlib. Install it with `pip install matplotlib`.")
    try:
        _try_writing(file)
    except OSError as error:
        raise unwritable(file, error) from None


def unwritable(file: Path, error: OSError) -> BadArgument:
    return BadArgument(f"--plot cannot write to {file}: {error.strerror}.")


def _try_writing(file: Path) -> None:
    try:
        file.touch(exist_ok=False)
    except FileExistsError:
        file.open("ab").close()
    else:
        file.unlink()
