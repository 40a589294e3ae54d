"""Kohonen's self-organising map. `kohonen` has the rule, and `som_training` the two methods."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from atron.robot.memory import archive, checks, som_matching, som_training
from atron.robot.memory.checks import InputError
from atron.robot.memory.estimator import Transformer, column_names
from atron.robot.memory.grid import Cells, Floats, Grid
from atron.robot.memory.som_training import Schedule

LONGEST_SIDE = 2000
MOST_WEIGHTS = 2**28
MOST_STEPS = 10**10


@dataclass(frozen=True)
class _Plan:
    """The settings, checked and with their defaults worked out."""

    grid: Grid
    box: bool
    steps: int
    schedule: Schedule


class SOM(Transformer):
    """A sheet of cells that comes to lie through the data, with like rows on nearby cells.

    Args:
        topology: "rectangular" or "hexagonal".
        method: `fit` learns "online", row by row for `steps` steps, or in `epochs` "batch" passes.
        neighbourhood: "gaussian", or "box": the winner and the cells that touch it, all alike.
        steps: by default 100 a cell, from 10,000 to 100,000, and in `fit` at least one a row.
        rate, final_rate: the winner's share of an online step. By default it falls to a fiftieth.
        radius, final_radius: the Gaussian's σ in cells. It falls from a quarter of the longer
            side to 0.8, or, if only `radius` is given, to a third of that.
        init: "pca" (a flat sheet), "random" (within the data's range), or weights [rows, cols, n].
    """

    _kind = "SOM"
    n_steps_: int

    def __init__(
        self,
        rows: int = 10,
        cols: int = 10,
        *,
        topology: str = "rectangular",
        method: str = "online",
        neighbourhood: str = "gaussian",
        steps: int | None = None,
        epochs: int = 20,
        rate: float = 0.5,
        final_rate: float | None = None,
        radius: float | None = None,
        final_radius: float | None = None,
        init: str | ArrayLike = "pca",
        random_state: int | None = 0,
    ) -> None:
        self.rows = rows
        self.cols = cols
        self.topology = topology
        self.method = method
        self.neighbourhood = neighbourhood
        self.steps = steps
        self.epochs = epochs
        self.rate = rate
        self.final_rate = final_rate
        self.radius = radius
        self.final_radius = final_radius
        self.init = init
        self.random_state = random_state

    @property
    def weights_(self) -> Floats:
        """A copy of the map, [rows, cols, features]."""
        self._require_fit()
        return self._planes.T.reshape(self._grid.rows, self._grid.cols, -1).copy()

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Start afresh and learn the rows, in a random order."""
        rows = checks.real(self._rows_to_learn(X, afresh=True))
        plan = self._plan(len(rows))
        online = checks.one_of("method", self.method, ("online", "batch")) == "online"
        epochs = checks.whole("epochs", self.epochs, 1, 10**6)
        chance = self._start(plan.grid, rows, column_names(X))
        if online:
            self._present(plan, rows, som_training.shuffled(len(rows), plan.steps, chance))
            self.labels_ = som_matching.winners(self._planes, rows)
        else:
            radii = plan.schedule.radii(np.linspace(1, 0, epochs)[::-1]).tolist()
            self.labels_ = som_training.batch(
                self._planes, rows, plan.grid, [None] * epochs if plan.box else radii
            )
            self.n_steps_ = plan.steps
        return self

    def partial_fit(self, X: ArrayLike, y: object = None) -> Self:
        """Take one online step for each row, in order.

        There is no end: after `steps` steps the map goes on learning at the final rate and radius.
        """
        rows = checks.real(self._rows_to_learn(X, afresh=False))
        plan = self._plan(0)
        if not self.__sklearn_is_fitted__():
            self._start(plan.grid, rows, column_names(X))
        elif plan.grid != self._grid:
            raise InputError("the map's size or topology has changed since it learnt: call fit.")
        self._present(plan, rows, [np.arange(len(rows))])
        self.labels_ = som_matching.winners(self._planes, rows)
        return self

    def predict(self, X: ArrayLike) -> Any:
        """The cell nearest to each row, as row · cols + col."""
        rows, single = self._rows_to_answer(X)
        cells = som_matching.winners(self._planes, checks.real(rows))
        return int(cells[0]) if single else cells

    def transform(self, X: ArrayLike) -> Any:
        """Where each row's cell lies, as (down, across): on a rectangular map, (row, col)."""
        cells = np.asarray(self.predict(X))
        return (
            self._framed(self._grid.positions(cells), X)
            if cells.ndim
            else self._grid.positions(cells)
        )

    def fit_transform(self, X: ArrayLike, y: object = None) -> Any:
        return self._framed(self.fit(X)._grid.positions(self.labels_), X)

    def distances(self, X: ArrayLike) -> Any:
        """How far each row is from its cell."""
        rows, single = self._rows_to_answer(X)
        gaps = self._planes.T[self.predict(rows)] - rows
        distances = np.sqrt(np.einsum("rd,rd->r", gaps, gaps))
        return float(distances[0]) if single else distances

    def quantisation_error(self, X: ArrayLike) -> float:
        """The mean distance from a row to its cell."""
        return float(np.mean(self.distances(X)))

    def topographic_error(self, X: ArrayLike) -> float:
        """The share of rows whose nearest two cells do not touch."""
        rows = checks.real(self._rows_to_answer(X)[0])
        firsts, seconds = np.empty((2, len(rows)), np.int64)
        som_matching.best_two(self._planes, rows, firsts, seconds)
        return float(np.mean(~self._grid.touch(firsts, seconds)))

    def score(self, X: ArrayLike, y: object = None) -> float:
        """The quantisation error with a minus sign, for searches that maximise."""
        return -self.quantisation_error(X)

    def u_matrix(self) -> Floats:
        """Each cell's mean distance to the cells that it touches. Ridges part the clusters."""
        self._require_fit()
        one, other = self._grid.neighbours()
        gaps = np.sqrt(sum((plane[one] - plane[other]) ** 2 for plane in self._planes))
        ends, cells = np.concatenate([one, other]), self._grid.cells
        totals, counts = np.bincount(ends, np.tile(gaps, 2), cells), np.bincount(ends, None, cells)
        return (totals / np.maximum(counts, 1)).reshape(self._grid.rows, self._grid.cols)

    def _plan(self, least_steps: int) -> _Plan:
        grid = Grid(
            checks.whole("rows", self.rows, 1, LONGEST_SIDE),
            checks.whole("cols", self.cols, 1, LONGEST_SIDE),
            checks.one_of("topology", self.topology, ("rectangular", "hexagonal")) == "hexagonal",
        )
        box = checks.one_of("neighbourhood", self.neighbourhood, ("gaussian", "box")) == "box"
        usual_steps = max(min(100 * grid.cells, 100_000), 10_000, least_steps)
        steps = checks.whole("steps", _given(self.steps, usual_steps), 1, MOST_STEPS)
        rate = checks.positive("rate", self.rate, 1)
        final_rate = checks.positive("final_rate", _given(self.final_rate, rate / 50), 1)
        usual_radius = max(grid.rows, grid.cols, 4) / 4
        radius = checks.positive("radius", _given(self.radius, usual_radius), 1e6)
        usual_end = min(0.8, radius / 2) if self.radius is None else radius / 3
        final_radius = checks.positive("final_radius", _given(self.final_radius, usual_end), 1e6)
        return _Plan(grid, box, steps, Schedule(rate, final_rate, radius, final_radius))

    def _start(self, grid: Grid, rows: Floats, names: list[str] | None) -> np.random.Generator:
        chance = np.random.default_rng(checks.seed(self.random_state))
        shape = (grid.rows, grid.cols, rows.shape[1])
        if grid.cells * rows.shape[1] > MOST_WEIGHTS:
            raise InputError(f"a map of the shape {shape} has more than {MOST_WEIGHTS:,} weights.")
        if not isinstance(self.init, str):
            if np.shape(self.init) != shape:
                raise InputError(f"init must have the shape {shape}, not {np.shape(self.init)}.")
            planes = checks.real(checks.items(np.reshape(self.init, (grid.cells, -1)), None)[0]).T
        elif checks.one_of("init", self.init, ("pca", "random")) == "pca":
            planes = som_training.principal_sheet(grid, rows, chance)
        else:
            planes = chance.uniform(rows.min(0), rows.max(0), (grid.cells, rows.shape[1])).T
        self._know(rows.shape[1], names)
        self._grid, self._planes, self.n_steps_ = grid, planes.copy(order="C"), 0
        return chance

    def _present(self, plan: _Plan, rows: Floats, orders: Iterable[Cells]) -> None:
        grid, planes = plan.grid, self._planes
        for order in orders:
            progress = (self.n_steps_ + np.arange(len(order))) / plan.steps
            rates = plan.schedule.rates(progress)
            if plan.box:
                som_training.online_box(planes, rows, order, rates, grid.cols, grid.shift)
            else:
                radii = plan.schedule.radii(progress)
                som_training.online(planes, rows, order, rates, radii, grid.cols, grid.hexagonal)
            self.n_steps_ += len(order)

    def _n_outputs(self) -> int:
        return 2

    def _learnt(self) -> dict[str, NDArray[Any]]:
        state = np.array([self.n_steps_, self._grid.hexagonal], np.int64)
        return {"weights": self.weights_, "steps_and_hexagonal": state}

    def _restore(self, saved: archive.Archive) -> None:
        weights = saved.array("weights", np.float64, None, None, self.n_features_in_)
        self.n_steps_, hexagonal = saved.array("steps_and_hexagonal", np.int64, 2).tolist()
        rows, cols = (checks.whole("a side", side, 1, LONGEST_SIDE) for side in weights.shape[:2])
        self._grid = Grid(rows, cols, bool(hexagonal))
        self._planes = weights.reshape(rows * cols, -1).T.copy()


def _given(setting: float | None, default: float) -> float:
    return default if setting is None else setting
