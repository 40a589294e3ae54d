"""The data that more than one family is given."""

import numpy as np
from sklearn import datasets


def colours(count=10_000):
    return np.random.default_rng(0).random((count, 3))


def digits():
    return datasets.load_digits().data / 16
