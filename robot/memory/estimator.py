"""scikit-learn's conventions for the memories that cluster, without importing scikit-learn.

The constructor only keeps its arguments; `fit` checks them. What is learnt ends in an underscore.
"""

import copy
import inspect
import sys
from abc import ABC, abstractmethod
from importlib import import_module
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from atron.robot.memory import archive, checks
from atron.robot.memory.checks import InputError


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

    def clone(self) -> Self:
        """A memory with the same settings that has learnt nothing."""
        return type(self)(**self.get_params())

    def save(self, path: archive.FilePath) -> None:
        header: dict[str, Any] = {"settings": self._settings()}
        if not self.__sklearn_is_fitted__():
            return archive.write(path, self._kind, header)
        header |= {"features": self.n_features_in_, "names": vars(self).get("feature_names_in_")}
        return archive.write(path, self._kind, header, labels=self.labels_, **self._learnt())

    @classmethod
    def load(cls, path: archive.FilePath) -> Self:
        with archive.read(path, cls._kind) as saved:
            memory = cls._from_settings(saved.header["settings"])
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
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags  # Only it asks.

        return Tags(
            estimator_type="clusterer",
            target_tags=TargetTags(required=False),
            transformer_tags=TransformerTags() if hasattr(self, "transform") else None,
            input_tags=InputTags(positive_only=self._non_negative),
        )

    @property
    def _non_negative(self) -> bool:
        return False

    def _settings(self) -> dict[str, Any]:
        """The settings as they are saved."""
        return self.get_params()

    @classmethod
    def _from_settings(cls, settings: dict[str, Any]) -> Self:
        return cls(**settings)

    def _require_fit(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise checks.not_fitted(f"this {self._kind} has learnt nothing yet: call fit first.")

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
        return checks.items(X, self.n_features_in_, taker=type(self).__name__)

    def _know(self, features: int, names: list[str] | None) -> None:
        self.n_features_in_ = checks.whole("the number of features", features, 1, 2**31)
        vars(self).pop("feature_names_in_", None)
        if names:
            self.feature_names_in_ = np.array(names, dtype=object)


class Transformer(Clusterer):
    """A memory with `transform`, whose answer can be a data frame."""

    @abstractmethod
    def transform(self, X: ArrayLike) -> Any: ...

    @abstractmethod
    def _n_outputs(self) -> int: ...

    def fit_transform(self, X: ArrayLike, y: object = None) -> Any:
        return self.fit(X).transform(X)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[np.object_]:
        """The class's name and a number for each column of `transform`, such as som0 and som1."""
        self._require_fit()
        if input_features is not None:
            given = np.asarray(input_features)
            if not np.array_equal(given, vars(self).get("feature_names_in_", given)):
                raise InputError("input_features is not equal to feature_names_in_.")
            if len(given) != self.n_features_in_:
                raise InputError(
                    f"input_features should have length equal to {self.n_features_in_}."
                )
        return np.array([f"{self._kind.lower()}{n}" for n in range(self._n_outputs())], object)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Let `transform` give an array ("default"), or a frame of "pandas" or "polars"."""
        if transform is not None:
            self._output = checks.one_of("transform", transform, ("default", "pandas", "polars"))
        return self

    def __sklearn_clone__(self) -> Self:
        twin = type(self)(**copy.deepcopy(self.get_params()))
        return twin.set_output(transform=vars(self).get("_output"))

    def _framed(self, table: NDArray[Any], X: object) -> Any:
        sklearn = sys.modules.get("sklearn")
        usual = sklearn.get_config()["transform_output"] if sklearn else "default"
        library = vars(self).get("_output", usual)
        if library == "default":
            return table
        frame, names = import_module(library).DataFrame, self.get_feature_names_out().tolist()
        if library == "polars":
            return frame(table, schema=names, orient="row")
        return frame(table, columns=names, index=X.index if isinstance(X, frame) else None)


def column_names(X: object) -> list[str] | None:
    """The names of a data frame's columns."""
    names = list(getattr(X, "columns", []))
    return names if names and all(isinstance(name, str) for name in names) else None
