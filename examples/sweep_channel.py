"""A sweep from Python: does a language form when words are scrambled, or not heard at all?

python sweep_channel.py
"""

import polars as pl

import atron

table = atron.sweep(vary={"channel": ["open", "scrambled", "muted"]}, seeds=4, ticks=4000)
print(table.group_by("channel", maintain_order=True).agg(pl.mean("agreement", "lexicon_score")))
