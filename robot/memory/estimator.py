"""scikit-learn's conventions for the memories that cluster, without importing scikit-learn.

The constructor only keeps its arguments; `fit` checks them. What is learnt ends in an underscore.
"""

import inspect
import sys
from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from atron.robot.memory import archive, checks
from atron.robot.memory.checks import InputError, NotFittedError


class Clusterer(ABC):
    _kind: ClassVar[str]

    n_features_in_: int
    feature_names_in_: NDArray[np.object_]
    labels_: NDArray[np.int64]

    @abstractmethod
    def fit(self, X: ArrayLike, y: object = None) -> Self: ...

    @abstractmethod
    def _learnt(self) -> dict[str, NDArray[Any]]:
        """What must be saved of a fitted memory."""

    @abstractmethod
    def _restore(self, saved: archive.Archive) -> None: ...

    def fit_predict(self, X: ArrayLike, y: object = None, **options: Any) -> NDArray[np.int64]:
        return self.fit(X, **options).labels_

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **settings: Any) -> Self:
        known = self.get_params()
        for name in settings.keys() - known.keys():
            raise InputError(f"{self._kind} has no setting {name!r}; it has {', '.join(known)}.")
        vars(self).update(settings)
        return self

    def save(self, path: archive.FilePath) -> None:
        header: dict[str, Any] = {"settings": self.get_params()}
        if not self.__sklearn_is_fitted__():
            return archive.write(path, self._kind, header)
        header |= {"features": self.n_features_in_, "names": vars(self).get("feature_names_in_")}
        return archive.write(path, self._kind, header, labels=self.labels_, **self._learnt())

    @classmethod
    def load(cls, path: archive.FilePath) -> Self:
        with archive.read(path, cls._kind) as saved:
            memory = cls(**saved.header["settings"])
            if "features" in saved.header:
                memory._know(saved.header["features"], saved.header["names"])
                memory.labels_ = saved.array("labels", np.int64, None)
                memory._restore(saved)
        return memory

    def __repr__(self) -> str:
        changed = [
            f"{name}={getattr(self, name)!r}"
            for name, parameter in inspect.signature(type(self)).parameters.items()
            if repr(getattr(self, name)) != repr(parameter.default)
        ]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_is_fitted__(self) -> bool:
        return "n_features_in_" in vars(self)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags, TransformerTags  # Only scikit-learn asks.

        return Tags(
            estimator_type="clusterer",
            target_tags=TargetTags(required=False),
            transformer_tags=TransformerTags() if hasattr(self, "transform") else None,
        )

    def _require_fit(self) -> None:
        if not self.__sklearn_is_fitted__():
            error: type[Exception] = NotFittedError
            if theirs := sys.modules.get("sklearn.exceptions"):  # Its users catch its own class.
                error = type("NotFittedError", (NotFittedError, theirs.NotFittedError), {})
            raise error(f"this {self._kind} has learnt nothing yet: call fit first.")

    def _rows_to_learn(self, X: ArrayLike, *, afresh: bool) -> NDArray[Any]:
        goes_on = self.__sklearn_is_fitted__() and not afresh
        rows, single = self._rows_to_answer(X) if goes_on else checks.items(X, None)
        if single and afresh:
            raise InputError(
                "fit takes a table. Use X.reshape(-1, 1) for one feature, partial_fit for one row."
            )
        if not len(rows):
            raise InputError("there are no rows to learn from.")
        return rows

    def _rows_to_answer(self, X: ArrayLike) -> tuple[NDArray[Any], bool]:
        self._require_fit()
        names, known = column_names(X), list(vars(self).get("feature_names_in_", []))
        if names and known and names != known:
            raise InputError(f"the columns are {names}, but those learnt were {known}.")
        return checks.items(X, self.n_features_in_)

    def _know(self, features: int, names: list[str] | None) -> None:
        self.n_features_in_ = checks.whole("the number of features", features, 1, 2**31)
        vars(self).pop("feature_names_in_", None)
        if names:
            self.feature_names_in_ = np.array(names, dtype=object)


def column_names(X: object) -> list[str] | None:
    """The names of a data frame's columns."""
    names = list(getattr(X, "columns", []))
    return names if names and all(isinstance(name, str) for name in names) else None
