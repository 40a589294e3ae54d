"""One robot's cry sets off another's. A relay is a word said with no thing in sight."""

from bisect import bisect_left
from collections import defaultdict

from numpy import mean

from atron.lab.experiments import HIGHER, Arms, Case, Experiment, Figure
from atron.lab.experiments.observation import Observation, average, observe, share
from atron.lab.experiments.speech.words import bits_apart
from atron.lab.statistics import difference

OFTEN, PROMPTED = "relays for 100 cries in sight of harm", "share that follow a heard word"
OF_HARM, SAME, BITS = "share begun in sight of harm", "share with the same word", "bits if not"
LINKS, REACH = "relays in the chain so far", "distance from the first speaker"
BEYOND = "share of hearers who missed the first"
SOON = 16  # ticks; the last word heard in this time counts as the cause


def chains(seen: Observation) -> dict[str, float]:
    said = seen.said
    rows = {
        (tick, robot): row for row, (tick, robot) in enumerate(said[["tick", "robot"]].tolist())
    }
    heard, hearers = defaultdict(list), defaultdict(set)
    for tick, hearer, speaker in seen.heard[["tick", "robot", "detail"]].tolist():
        heard[hearer].append((tick, rows[tick, speaker]))
        hearers[rows[tick, speaker]].add(hearer)

    origin: dict[int, int] = {}
    links: dict[int, int] = {}
    bits, reach, beyond = [], [], []
    at = seen.robots[seen.row(said["tick"]), said["robot"]]
    relays = (~said["sighted"]).nonzero()[0].tolist()
    for row in relays:
        tick, own = said["tick"][row], heard[said["robot"][row]]
        before = bisect_left(own, (tick, 0)) - 1
        if before >= 0 and tick - own[before][0] <= SOON:
            cause = own[bisect_left(own, (own[before][0], 0))][1]
            first = origin[row] = origin.get(cause, cause)
            links[row] = links.get(cause, 0) + 1
            bits.append(bits_apart(int(said["word"][row]), int(said["word"][cause])))
            reach.append(abs(at[row] - at[first]))
            knew = hearers[first] | {said["robot"][first]}
            beyond += [hearer not in knew for hearer in hearers[row]]
    return {
        OFTEN: share(100 * len(relays), said["danger"].sum()),
        PROMPTED: share(len(origin), len(relays)),
        OF_HARM: average(said["danger"][list(origin.values())]),
        SAME: average([apart == 0 for apart in bits]),
        BITS: average([apart for apart in bits if apart]),
        LINKS: average(list(links.values())),
        REACH: average(reach),
        BEYOND: average(beyond),
    }


def trial(case: Case) -> Arms:
    return {
        channel: chains(observe(case.life().end({"channel": channel}), case.ticks // 5, track=True))
        for channel in ("open", "muted")
    }


EXPERIMENT = Experiment(
    "One robot's cry sets off another's.",
    trial,
    [
        Figure(OFTEN, mean, OFTEN, ["open"]),
        Figure("relays, less muted", difference, OFTEN, ("open", "muted"), HIGHER),
        *(
            Figure(measure, mean, measure, ["open"])
            for measure in (PROMPTED, OF_HARM, SAME, BITS, LINKS, REACH, BEYOND)
        ),
    ],
)
