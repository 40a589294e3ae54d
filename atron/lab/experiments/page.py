"""Writing results into a Markdown page, between `<!-- figures: NAME -->` and `<!-- end -->`."""

import os
import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from urllib.parse import quote

import orjson

from atron.base.errors import AtronError
from atron.base.storage import write_whole
from atron.lab.experiments import tables
from atron.lab.experiments.findings import DEFAULT, DRAWN, Finding, outcomes
from atron.lab.experiments.running import FORMAT, NAMES, Result, find

BLOCK = re.compile(r"(<!-- figures: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
OVERVIEW = "overview"


def read_page(page: Path) -> str:
    try:
        text = page.read_text("utf-8")
    except (OSError, ValueError) as error:
        raise AtronError(f"cannot read the page {page}: {error}") from None
    if not BLOCK.search(text):
        raise AtronError(f"{page} has no lines <!-- figures: NAME --> and <!-- end --> to fill.")
    return text


def fill(page: Path, blocks: Mapping[str, str]) -> None:
    """All else on the page stays as it is."""

    def block(found: re.Match[str]) -> str:
        return f"{found[1]}{blocks[found[2]]}\n{found[3]}" if found[2] in blocks else found[0]

    write_whole(page, BLOCK.sub(block, read_page(page)).encode())


def show_results(page: Path, folder: Path) -> None:
    """Every result that lies in the folder, and the overview of them all."""
    results = {name: _read(path) for name in NAMES if (path := folder / f"{name}.json").exists()}
    plots = quote(Path(os.path.relpath(folder, page.parent)).as_posix())
    blocks = {
        name: f"{_figures(result)}\n\n![Each run of {name}]({plots}/{name}.png)"
        for name, result in results.items()
    }
    fill(page, blocks | {OVERVIEW: _overview(results)})


def _read(path: Path) -> Result:
    try:
        result: Result = orjson.loads(path.read_bytes())
        if result["format"] == FORMAT:
            return result
    except (OSError, ValueError, KeyError, TypeError):
        pass
    raise AtronError(f"{path} is no result that this release wrote; run that experiment again.")


def _figures(result: Result) -> str:
    places = tables.by_place(result)
    labels = dict.fromkeys(finding["figure"] for finding in result["figures"])
    cells = {(f["figure"], f["where"]): _cell(f, result) for f in result["figures"]}
    rows = [[label, *(cells.get((label, where), "") for where in places)] for label in labels]
    return f"{_table(['figure', *places], rows)}\n\n{_plain(tables.size(result))}"


def _cell(finding: Finding, result: Result) -> str:
    value, *tests = tables.cells(finding, result)
    failed = finding["target_met"] is False, finding["effect_shown"] is False
    marked = [f"**{text}**" if bad else text for text, bad in zip(tests, failed, strict=True)]
    return "; ".join(filter(None, [value, *marked]))


def _overview(results: Mapping[str, Result]) -> str:
    rows = []
    for name in NAMES:
        design = find(name)
        places = tables.by_place(results[name]) if name in results else {}
        cells = [
            _holds(places[where]) if where in places else "not run" for where in (DEFAULT, DRAWN)
        ]
        if not design.in_drawn_worlds:
            cells[1] = "needs its own field"
        rows.append([f"[`{name}`](#{name})", design.claim, *cells])
    return _table(["experiment", "claim", DEFAULT, DRAWN], rows)


def _holds(findings: Sequence[Finding]) -> str:
    """Whether all its tests pass, and the figures of those that do not."""
    effects, targets = outcomes(findings, "effect_shown"), outcomes(findings, "target_met")
    if all(effects + targets):
        return "holds" if effects or targets else "a report"
    failed = sorted((_failure(f), n) for n, f in enumerate(findings) if _failure(f))
    parts = [
        f"{how}: "
        + "; ".join(
            f"{findings[n]['figure']} ({tables.number(findings[n]['value'])})" for _, n in some
        )
        for how, some in groupby(failed, key=lambda pair: pair[0])
    ]
    return f"**{'In part' if any(effects or targets) else 'No'}.** {'. '.join(parts)}."


def _failure(finding: Finding) -> str:
    if finding["opposite_shown"]:
        return "The opposite is shown"
    if finding["effect_shown"] is False:
        return "Not shown"
    return "Target missed" if finding["target_met"] is False else ""


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [headings, ["---"] * len(headings), *rows])


def _plain(text: str) -> str:
    """Settings are the user's text, and must not become markup."""
    return re.sub(r"[\\`*_\[\]<>&|]", r"\\\g<0>", " ".join(text.splitlines()))
