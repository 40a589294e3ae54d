import inspect
import re
from pathlib import Path

import pytest

import atron

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("page", ["python.md", "environments.md"])
def test_the_pages_code_runs(page):
    pytest.importorskip("pettingzoo")
    names = {}
    for block in re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(), re.DOTALL):
        exec(block, names)
    assert (names.get("society") or names["env"].society).tick > 10_000


@pytest.mark.parametrize("name", ["society", "run", "resume", "fork", "tables", "sweep", "compare"])
def test_the_reference_names_every_argument(name):
    text = (DOCS / "python.md").read_text()
    written = re.search(rf"atron\.{name}\((.*?\))(`|\n)", text, re.DOTALL)[1]
    given = [part.split("=")[0].strip(" \n)") for part in written.split(",")]
    parameters = inspect.signature(getattr(atron, name)).parameters
    assert [word for word in given if word != "*"] == [p for p in parameters if p != "progress"]
