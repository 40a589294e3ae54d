"""A robot brought back later, or into another world, settles again and stays itself."""

from atron.lab.experiments.design import Experiment, Figure, Trial, compare, difference, mean, ratio
from atron.lab.experiments.watching import Tally, branch, share, skip, society
from atron.monitor.measures.lexicon import word_table
from atron.robot.mind import Mind
from atron.runner.society import Society

NAME = "r1"
DRIFTS = (0.3, 1, 3, 10, 30)
CYCLES, CYCLE_DRIFT = (3, 10, 30, 100), 0.5
ELSEWHERE = 1_000_003  # added to the seed, for another world


def brought_back(saved: bytes, drift: float = 0.0) -> Mind:
    mind = Mind.from_saved(saved)
    mind.disturb(drift)
    return mind


def second_life(world: Society, mind: Mind, words: dict[str, int], ticks: int) -> dict[str, float]:
    """A word is kept if it is the first that the robot says for that kind."""
    world.admit(NAME, mind)
    tally = Tally(world.run(ticks))
    first = {kind: word for robot, kind, word in reversed(tally.namings) if robot == NAME}
    named = first.keys() & words
    return {
        "words kept": share(sum(first[kind] == words[kind] for kind in named), len(named)),
        "hurt": tally.count("hurt", NAME),
    }


def trial(seed: int, ticks: int) -> Trial:
    def another_world() -> Society:
        """It holds nobody from whom a word could be learnt again, and home is somewhere else."""
        return society(seed + ELSEWHERE, {"robots": 0, "body.born_in": ["east"]})

    span = max(ticks // 10, 1)
    home = skip(society(seed), ticks // 2 - span)
    words = word_table(Tally(home.run(span)).namings).get(NAME, {})
    saved = home.minds[NAME].save()
    home.world.leave(NAME)
    arms = {"later": second_life(branch(skip(home, span)), brought_back(saved), words, span)}

    bare = brought_back(saved)
    bare.quieten()
    minds = {"another world": brought_back(saved), "weights alone": bare}
    minds |= {f"drift {drift}": brought_back(saved, drift) for drift in DRIFTS}
    limbo, cycled = another_world(), saved
    for cycle in range(1, max(CYCLES) + 1):
        limbo.admit(NAME, brought_back(cycled, CYCLE_DRIFT))
        cycled = skip(limbo, 50).minds[NAME].save()
        if cycle in CYCLES:
            minds[f"{cycle} cycles"] = brought_back(cycled)
    minds["newborn"] = Mind(seed + ELSEWHERE)
    return arms | {arm: second_life(another_world(), m, words, span) for arm, m in minds.items()}


KEPT = "words kept"
CURVES = [f"drift {drift}" for drift in DRIFTS] + [f"{cycle} cycles" for cycle in CYCLES]
EXPERIMENT = Experiment(
    "A robot brought back later, or into another world, stays itself.",
    trial,
    [
        compare(
            "words kept, less a newborn's",
            KEPT,
            "another world",
            "newborn",
            toward=1,
            by=difference,
        ),
        compare("times hurt, over a newborn", "hurt", "another world", "newborn", toward=-1),
        Figure("words kept, back later", mean, KEPT, ["later"], least=0.9),
        Figure("words kept, in another world", mean, KEPT, ["another world"], least=0.9),
        Figure(
            "words kept, less weights alone", difference, KEPT, ["another world", "weights alone"]
        ),
        Figure("times hurt, over weights alone", ratio, "hurt", ["another world", "weights alone"]),
        *(Figure(f"words kept, {arm}", mean, KEPT, [arm]) for arm in [*CURVES, "newborn"]),
    ],
)
