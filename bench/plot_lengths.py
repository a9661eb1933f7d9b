"""Plot time over floor against length, from the output of `defft-bench lengths --tsv FILE`."""

import argparse
import csv
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, ScalarFormatter

PANELS = {"lengths-complex": "Complex f32", "lengths-real": "Real f32"}
STYLES = {"cuFFT": ("#d55e00", "x"), "VkFFT": ("#999999", "+"), "defft": ("#0072b2", ".")}


def read_results(path: Path) -> tuple[str, list[dict[str, str]]]:
    """Return the device's name and the rows that hold a checked time."""
    heading, *lines = path.read_text(encoding="utf-8").splitlines()
    rows = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
    timed = [row for row in rows if float(row["time_us"]) > 0 and not row["failure"]]
    return heading.lstrip("# ").split(",")[0], timed


def draw_panel(axes: Axes, rows: list[dict[str, str]]) -> None:
    for library, (colour, marker) in STYLES.items():
        own = [row for row in rows if row["library"] == library]
        lengths = [int(row["points"]) for row in own]
        ratios = [float(row["time_us"]) / float(row["floor_us"]) for row in own]
        if own:
            axes.plot(lengths, ratios, marker, color=colour, label=library)
    axes.set_yscale("log", base=2)
    axes.yaxis.set_major_formatter(ScalarFormatter())
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.axhline(1, color="black", linewidth=0.8)
    axes.set_xlabel("Length")
    axes.grid(alpha=0.3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tsv", type=Path)
    parser.add_argument("picture", type=Path, help="a .png or .svg file to write")
    arguments = parser.parse_args()
    device, rows = read_results(arguments.tsv)
    if not any(row["group"] in PANELS for row in rows):
        parser.error(f"{arguments.tsv} holds no times of the group 'lengths'")
    figure = Figure(figsize=(10, 4), layout="constrained")
    for axes, (group, title) in zip(figure.subplots(1, 2, sharey=True), PANELS.items()):
        draw_panel(axes, [row for row in rows if row["group"] == group])
        axes.set_title(f"{title}, {device}")
    figure.axes[0].set_ylabel("Time over the memory floor")
    figure.axes[0].legend()
    figure.savefig(arguments.picture, dpi=110)


if __name__ == "__main__":
    main()
