"""Loads a folder's tables with no options, checks their types, and saves them again in DIR/pandas."""

import pathlib
import re
import sys

import pandas

folder = pathlib.Path(sys.argv[1])
TEXT = "collector|workload|clock|status|checksum|fault|profile|host|build|error|kind|cause|phase|measure|reason|counter|study|caveats|label|folder|metric|verdict"
FLAGS = "verify|oversubscribed|safepoint_excluded|concurrent|chosen|counted"
FRACTIONS = ".*_(ms|percent|mean|low|high|factor)|percentile"

paths = sorted(folder.glob("**/*.csv"))
assert len(paths) == 14, paths
(folder / "pandas").mkdir()
for path in paths:
    table = pandas.read_csv(path)
    assert len(table) == len(path.read_text().splitlines()) - 1 > 0, path
    for name, column in table.dropna(axis="columns", how="all").items():
        if re.fullmatch(TEXT, name):
            want = "O"
        elif re.fullmatch(FLAGS, name):
            want = "b"
        else:  # pandas has no gaps in integers unless asked.
            want = "f" if re.fullmatch(FRACTIONS, name) or column.hasnans else "i"
        assert column.dtype.kind == want, (path.name, name, column.dtype)
    if path.parent == folder:
        table.to_csv(folder / "pandas" / path.name, index=False)

runs, pauses = pandas.read_csv(folder / "runs.csv", index_col="run_id"), pandas.read_csv(folder / "pauses.csv")
assert (pauses.groupby("run_id").duration_ms.sum() - runs.pause_total_ms).abs().max() < 1e-6
