"""What the pictures of `atron som` and `atron art` share."""

import warnings
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.figure import Figure

from atron.base.errors import AtronError

_FALLBACK_FONTS = ("Noto Sans CJK JP", "Hiragino Sans", "Yu Gothic", "Arial Unicode MS")


def style() -> Any:
    installed = set(font_manager.get_font_names())
    fonts = ["DejaVu Sans", *(font for font in _FALLBACK_FONTS if font in installed)]
    return matplotlib.rc_context({"font.family": fonts, "font.size": 9, "text.parse_math": False})


def save(figure: Figure, path: Path) -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        try:
            figure.savefig(path, dpi=120)
        except OSError as error:
            raise AtronError(f"cannot write {path}: {error.strerror}.") from None
