"""Recovery over time, a line for each contender."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from sandbox.simulator.report import Results

# Okabe and Ito's colours, which stay apart for colour-blind readers. Baselines are dashed.
_LINES = {
    "weave": ("#0072B2", "-"),
    "fixed": ("#E69F00", "-"),
    "stripe": ("#009E73", "-"),
    "stripe_alone": ("#555555", "--"),
    "volta_original": ("#D55E00", "--"),
}


def draw(results: Results, file: Path) -> None:
    figure = Figure(figsize=(8, 4.5), dpi=130, layout="constrained")
    axes = figure.subplots()
    for name, tally in sorted(results.tallies.items(), key=lambda entry: -entry[1].recovered):
        curve, (colour, dashes) = tally.recovered_by_day(), _LINES[name]
        label = f"{name}  {tally.recovered:.1%}"
        axes.plot(list(curve), list(curve.values()), color=colour, linestyle=dashes, linewidth=2, label=label)
    figure.suptitle("Failed renewals recovered")
    axes.set_title(results.caption, fontsize=9, color="#555555")
    axes.set(xlabel="Days since the renewal failed", xmargin=0, ylim=(0, None))
    axes.yaxis.set_major_formatter(PercentFormatter(xmax=1, decimals=0))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.25)
    axes.legend(loc="lower right", frameon=False)
    figure.savefig(file)
