"""One run of a sweep, in a process of its own: its figures, and what they were made from."""

import math
import numbers
import tempfile
from collections.abc import Mapping

from pydantic import BaseModel

from atron.base.errors import AtronError
from atron.base.provenance import Provenance, provenance
from atron.base.settings import plain
from atron.lab.jobs import heartbeat
from atron.lab.sweeps.input_files import Digests, note_inputs
from atron.lab.sweeps.plan import PlannedRun
from atron.lab.sweeps.records import RecordFile, Records
from atron.lab.sweeps.user_code import UsersMeasure
from atron.robot.interface import check_user_code
from atron.runner.society import Society

Figure = int | float | None
TICKS_A_BEAT = 100  # where only rules are the user's; a user's mind is watched at every tick


class Outcome(BaseModel):
    rows: list[dict[str, Figure]]  # one for each of the condition's `row_ticks`
    made_by: Provenance
    code: dict[str, str] = {}  # the digest of each of the user's minds, rules and measures
    inputs: Digests = {}  # the files that those read


def execute(run: PlannedRun) -> Outcome:
    condition, scenario = run.condition, run.condition.scenario
    if (here := provenance())[:2] != condition.made_by[:2]:
        raise AtronError(f"the worker has {release(here)}, not {release(condition.made_by)}")
    code, inputs, rows = condition.code.load(), {}, []
    if code:
        check_user_code(scenario.mind, *scenario.minds.values())  # Compiling has no deadline.
        inputs = note_inputs(scratch=tempfile.gettempdir())
        heartbeat()
    society = Society(scenario, run.seed)
    at_once = 1 if scenario.minds else TICKS_A_BEAT if code else condition.ticks
    with tempfile.TemporaryFile() as file:
        records = RecordFile(file, society.header(), heartbeat)
        for tick in condition.row_ticks:
            while society.tick < tick:
                if code.measures:
                    records.append(society.step())
                else:
                    society.skip(min(at_once, tick - society.tick))
                if code:
                    heartbeat()
            rows.append(society.measures.figures() | _own_figures(code.measures, records))
    return Outcome(rows=rows, made_by=here, code=code.digests, inputs=inputs)


def release(made_by: Provenance) -> str:
    return f"Atron {made_by.version} (code {made_by.code})"


def _own_figures(measures: Mapping[str, UsersMeasure], records: RecordFile) -> dict[str, Figure]:
    return {name: _figure(name, function, records.so_far()) for name, function in measures.items()}


def _figure(name: str, function: UsersMeasure, records: Records) -> Figure:
    value = plain(function(records))
    if value is None:
        return None
    if not isinstance(value, numbers.Real):
        raise AtronError(f"the measure {name} must give a number or None, not {value!r:.60}")
    if isinstance(value, int) and abs(value) < 2**63:
        return int(value)
    return float(value) if math.isfinite(value) else None
