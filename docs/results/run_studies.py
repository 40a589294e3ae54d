"""Run the studies at full size, and rewrite their tables and plots in docs/studies.md.

python docs/results/run_studies.py [NAME ...]
"""

import importlib
import os
import sys
from pathlib import Path

import polars as pl

from atron.lab.experiments.page import fill

HERE = Path(__file__).resolve().parent
STUDIES = HERE.parents[1] / "examples/studies"
MARKDOWN = pl.Config(
    tbl_formatting="MARKDOWN",
    tbl_hide_column_data_types=True,
    tbl_hide_dataframe_shape=True,
    tbl_rows=-1,
    tbl_cols=-1,
    tbl_width_chars=1000,
    float_precision=2,
    apply_on_context_enter=True,
)

if __name__ == "__main__":
    sys.path.append(str(STUDIES))
    os.chdir(HERE)
    for name in sys.argv[1:] or sorted(path.stem for path in STUDIES.glob("*.py")):
        table = importlib.import_module(name).study()
        with MARKDOWN:
            figures = f"{table}\n\n![The runs of {name}](results/{name}.png)"
        fill(HERE.parent / "studies.md", {name: figures})
