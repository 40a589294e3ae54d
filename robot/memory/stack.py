"""A hierarchy of ARTs, in which each fine category has exactly one parent (Bartfai's SMART)."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from atron.robot.memory import archive, checks
from atron.robot.memory.art import ART, Labels, SearchStep, one_row
from atron.robot.memory.art1 import ART1
from atron.robot.memory.art2 import ART2
from atron.robot.memory.art3 import ART3
from atron.robot.memory.checks import InputError
from atron.robot.memory.estimator import Clusterer, column_names
from atron.robot.memory.resonance import UNCLASSIFIED

MOST_LEVELS = 32

_KINDS: dict[str, type[ART]] = {"ART1": ART1, "ART2": ART2, "ART3": ART3}


class StackedART(Clusterer):
    """Sorts rows into a tree of categories.

    Args:
        levels: the settings of each level, as an ART, coarsest first. They are left untouched.
        feed: with "rows", every level sees the rows, and each category has a network of its own
            that divides its rows further. With "output", only the finest level sees the rows, and
            each other sorts the outputs that the templates of the next finer ART-3 evoke in it.

    >>> stack = StackedART([ART2(0.6), ART2(0.99)]).fit([[9, 1], [1, 9], [9, 4]])
    >>> stack.levels_.tolist()
    [[0, 0], [1, 1], [0, 2]]
    """

    _kind = "StackedART"

    levels_: Labels  # [rows, levels]
    parents_: list[Labels]  # For each level, each category's parent; -1 on the top level.
    # For each level, its networks by the parent that they divide. With "output" it has one, 0.
    _networks: list[dict[int, ART]]

    def __init__(self, levels: Sequence[ART], *, feed: str = "rows") -> None:
        self.levels = levels
        self.feed = feed

    @property
    def n_nodes_(self) -> list[int]:
        """The number of categories on each level."""
        self._require_fit()
        return [len(parents) for parents in self.parents_]

    @property
    def templates_(self) -> list[NDArray[Any]]:
        """Each level's templates, with a row for each category."""
        self._require_fit()
        found = []
        for level, networks in enumerate(self._networks):
            numbers = np.concatenate([self._numbers(level, key) for key in networks])
            stacked = np.concatenate([network.templates_ for network in networks.values()])
            found.append(stacked[np.argsort(numbers)])
        return found

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Forget, then learn the rows in order."""
        return self._learn(X, afresh=True)

    def partial_fit(self, X: ArrayLike, y: object = None) -> Self:
        """Present one row or several, once each. With "output", the coarser levels start anew."""
        return self._learn(X, afresh=False)

    def predict(self, X: ArrayLike) -> Any:
        """The finest category of each row, or -1. Nothing is learnt."""
        levels = self.predict_levels(X)
        return int(levels[-1]) if levels.ndim == 1 else levels[:, -1]

    def predict_levels(self, X: ArrayLike) -> Labels:
        """Each row's category on each level. From a level where it fits none, it is -1."""
        rows, single = self._rows_to_answer(X)
        self._require_same_levels()
        if self.feed == "output":
            levels = self._ancestry(self._networks[-1][0].predict(rows))
        else:
            levels = np.full((len(rows), len(self.levels)), UNCLASSIFIED)
            for level, settings in enumerate(self.levels):
                inputs = settings._code(rows)
                for parent, members in _groups(levels, level):
                    if network := self._networks[level].get(parent):
                        found = network._classify(inputs[members], float(network.vigilance))
                        levels[members, level] = _renumbered(found, self._numbers(level, parent))
        return levels[0] if single else levels

    def trace(self, x: ArrayLike) -> list[list[SearchStep]]:
        """Present one row as `partial_fit` does, and tell which nodes each level tried.

        With "output" only the finest level sees the row, so the other lists are empty.
        """
        row, traces = one_row(x), list[list[SearchStep]]()
        before = vars(self).get("_networks", [{}] * MOST_LEVELS)
        self.partial_fit(row)
        for level, settings in enumerate(self.levels):
            key = int(self.levels_[0, level - 1]) if level and self.feed == "rows" else 0
            if key == UNCLASSIFIED or (self.feed == "output" and level < len(self.levels) - 1):
                traces.append([])
                continue
            steps = copy(before[level].get(key) or settings.clone()).trace(row)
            numbers = self._numbers(level, key)
            # A free node that is tried always resonates, so every node here has a number by now.
            traces.append([replace(step, node=int(numbers[step.node])) for step in steps])
        return traces

    def clone(self) -> Self:
        return type(self)([level.clone() for level in self._checked_levels()], feed=self.feed)

    def _learn(self, X: ArrayLike, *, afresh: bool) -> Self:
        levels, rows = self._checked_levels(), self._rows_to_learn(X, afresh=afresh)
        goes_on = self.__sklearn_is_fitted__() and not afresh
        if goes_on:
            self._require_same_levels()
        # Learning works on copies, so that an error on any level leaves the stack as it was.
        # They can be shallow: a network that learns replaces its arrays and never writes into them.
        networks = [dict(each) for each in self._networks] if goes_on else [{} for _ in levels]
        parents = list(self.parents_) if goes_on else [np.empty(0, np.int64) for _ in levels]
        if self.feed == "rows":
            found = np.full((len(rows), len(levels)), UNCLASSIFIED)
            for level, settings in enumerate(levels):
                parents[level] = _divide(
                    settings, networks[level], parents[level], rows, found, level, afresh
                )
            self._networks, self.parents_, self.levels_ = networks, parents, found
        else:
            finest = copy(networks[-1].get(0) or levels[-1].clone())
            chain = _chain(levels[:-1], finest.fit(rows) if afresh else finest.partial_fit(rows))
            self._networks = [{0: network} for network in chain]
            self.parents_ = [np.full(chain[0].n_nodes_, -1), *(n.labels_ for n in chain[:-1])]
            self.levels_ = self._ancestry(finest.labels_)
        if not goes_on:
            self._know(rows.shape[1], column_names(X))
        self.labels_, self._learnt_with = self.levels_[:, -1].copy(), self._settings()
        return self

    def _checked_levels(self) -> Sequence[ART]:
        levels = self.levels
        if not isinstance(levels, list | tuple) or not all(isinstance(x, ART) for x in levels):
            raise InputError(f"levels must be a list of ART1, ART2 or ART3, not {levels!r}.")
        checks.whole("the number of levels", len(levels), 1, MOST_LEVELS)
        for level in levels:
            level._check_settings()
        if checks.one_of("feed", self.feed, ("rows", "output")) == "output":
            if not all(isinstance(x, ART3) and x.code == "distributed" for x in levels[1:]):
                raise InputError(
                    "feed='output' needs ART3(code='distributed') on every level but the first:"
                    " choices have nothing in common that a coarser level could sort them by."
                )
            return levels
        for coarse, fine in pairwise(levels):
            if coarse._rule() == fine._rule() and coarse.vigilance >= fine.vigilance:
                raise InputError(
                    "levels must be given coarsest first, with rising vigilance:"
                    f" {fine.vigilance} follows {coarse.vigilance}."
                )
        return levels

    def _require_same_levels(self) -> None:
        if self._settings() != self._learnt_with:
            raise InputError("levels or feed have changed since the stack learnt: call fit.")

    def _numbers(self, level: int, key: int) -> Labels:
        """The level's numbers for the nodes of one of its networks."""
        if level and self._learnt_with["feed"] == "rows":
            return np.flatnonzero(self.parents_[level] == key)
        return np.arange(len(self.parents_[level]))

    def _ancestry(self, finest: Labels) -> Labels:
        columns = [finest]
        for parents in reversed(self.parents_[1:]):
            columns.append(_renumbered(columns[-1], parents))
        return np.stack(columns[::-1], axis=1)

    @property
    def _non_negative(self) -> bool:
        return any(level._non_negative for level in self.levels)

    def _settings(self) -> dict[str, Any]:
        levels = [[level._kind, level.get_params()] for level in self._checked_levels()]
        return {"levels": levels, "feed": self.feed}

    @classmethod
    def _from_settings(cls, settings: dict[str, Any]) -> Self:
        levels = [_KINDS[kind](**each) for kind, each in settings["levels"]]
        return cls(levels, feed=settings["feed"])

    def _learnt(self) -> dict[str, NDArray[Any]]:
        self._require_same_levels()
        arrays = {"levels": self.levels_}
        for level, networks in enumerate(self._networks):
            arrays[f"{level}/parents"] = self.parents_[level]
            for key, network in networks.items():
                arrays |= {f"{level}/{key}/{name}": a for name, a in network._learnt().items()}
        return arrays

    def _restore(self, saved: archive.Archive) -> None:
        self._learnt_with, depth = self._settings(), len(self.levels)
        self.levels_ = saved.array("levels", np.int64, len(self.labels_), depth)
        self.parents_ = [saved.array(f"{level}/parents", np.int64, None) for level in range(depth)]
        self._networks = [{} for _ in range(depth)]
        for level, (settings, parents) in enumerate(zip(self.levels, self.parents_, strict=True)):
            above = len(self.parents_[level - 1]) if level else 0
            if not len(parents) or parents.min() < UNCLASSIFIED or parents.max() >= above:
                raise InputError(f"level {level} has parents that do not exist")
            chained = self.feed == "output" and level < depth - 1
            features = len(self.parents_[level + 1]) if chained else self.n_features_in_
            for key in np.unique(parents).tolist() if level and self.feed == "rows" else [0]:
                network = self._networks[level][key] = settings.clone()
                network._know(features, None)
                network._restore(replace(saved, prefix=f"{level}/{key}/"))
                if network.n_nodes_ != len(self._numbers(level, key)):
                    raise InputError(f"level {level} has more or fewer templates than categories")


def _divide(
    settings: ART,
    networks: dict[int, ART],
    parents: Labels,
    rows: NDArray[Any],
    found: Labels,
    level: int,
    afresh: bool,
) -> Labels:
    """Teach each parent's network its rows, and fill in `found`. Returns the level's parents."""
    blank = settings.clone()
    inputs, vigilances = blank._prepare(rows, None, afresh=True)
    groups, new = list(_groups(found, level)), []
    for parent, members in groups:
        network = networks[parent] = copy(networks.get(parent, blank))
        known = network.n_nodes_
        network._passes(inputs[members], vigilances[members], settings.epochs if afresh else 1)
        nodes, firsts = np.unique(network.labels_, return_index=True)
        first_row = np.full(network.n_nodes_ + 1, len(rows))
        first_row[nodes] = members[firsts]
        # New categories are numbered as their first rows came, and keep their order in a network.
        arrivals = np.maximum.accumulate(first_row[known:-1])
        new += [(row, parent) for row in arrivals.tolist()]
    parents = np.append(parents, [parent if level else -1 for _, parent in sorted(new)])
    parents = parents.astype(np.int64)
    for parent, members in groups:
        numbers = np.flatnonzero(parents == (parent if level else -1))
        found[members, level] = _renumbered(networks[parent].labels_, numbers)
    return parents


def _chain(coarser: Sequence[ART], finest: ART) -> list[ART]:
    """The networks above `finest`, each fitted to the outputs of the next, and `finest` itself."""
    chain = [finest]
    for settings in reversed(coarser):
        below = chain[0]
        assert isinstance(below, ART3)
        outputs = below._outputs(below.templates_)
        if not outputs.any(axis=1).all():
            raise InputError(f"code_threshold={below.code_threshold} leaves a code with no node.")
        chain.insert(0, settings.clone().fit(outputs))
    return chain


def _groups(found: Labels, level: int) -> Iterator[tuple[int, Labels]]:
    """Each category of the level above, with its rows in order. The top level has one group."""
    above = found[:, level - 1] if level else np.zeros(len(found), np.int64)
    order = np.argsort(above, kind="stable")
    parents, starts = np.unique(above[order], return_index=True)
    for parent, members in zip(parents.tolist(), np.split(order, starts)[1:], strict=True):
        if parent != UNCLASSIFIED:
            yield parent, members


def _renumbered(labels: Labels, numbers: Labels) -> Labels:
    return np.where(labels == UNCLASSIFIED, UNCLASSIFIED, numbers[labels])
