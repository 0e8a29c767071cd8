"""The problems to time: generated, bundled with scikit-learn, or read from a folder."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn import datasets
from sklearn.preprocessing import normalize, scale

Data = tuple[Any, Any]


@dataclass(frozen=True)
class Problem:
    """A named data set, loaded on demand, with the parameters of its SVC."""

    name: str
    load: Callable[[], Data]
    parameters: dict[str, Any] = field(default_factory=dict)
    data_set: str = ""  # the file, whose dense and sparse forms count as one in a mean


def clusters(n: int, d: int, classes: int = 2) -> Data:
    """Overlapping Gaussian clusters, with 2% of the labels drawn at random."""
    X, y = datasets.make_classification(
        n, d, n_informative=min(d, max(10, d // 20)), n_redundant=0, n_classes=classes,
        flip_y=0.02, random_state=0,
    )  # fmt: skip
    return scale(X), y


def far_apart(n: int, classes: int) -> Data:
    """Round clusters that do not touch."""
    X, y = datasets.make_blobs(n, 10, centers=classes, random_state=0)
    return X, y


def documents(n: int, d: int = 50_000, words: int = 60) -> Data:
    """Sparse counts of words with Zipf's frequencies, labelled by a noisy linear rule."""
    rng = np.random.default_rng(0)
    columns = (d ** rng.random(n * words)).astype(np.int32) - 1
    X = normalize(
        sp.csr_matrix((np.ones(n * words), (np.arange(n).repeat(words), columns)), (n, d))
    )
    score = X @ rng.normal(size=d) + 0.3 * rng.normal(size=n)
    return X, (score > np.median(score)).astype(int)


def bundled(load: Callable[..., Data]) -> Data:
    X, y = load(return_X_y=True)
    return scale(X), y


GENERATED = [
    Problem("breast cancer", partial(bundled, datasets.load_breast_cancer)),
    Problem("digits", partial(bundled, datasets.load_digits)),
    Problem("clusters, 4k", partial(clusters, 4000, 20)),
    Problem("clusters, 20k", partial(clusters, 20_000, 20)),
    Problem("clusters, 100 columns", partial(clusters, 10_000, 100), {"C": 10}),
    Problem("moons", partial(datasets.make_moons, 30_000, noise=0.3, random_state=0), {"C": 10}),
    Problem("5 classes", partial(clusters, 10_000, 20, 5)),
    Problem("small", partial(clusters, 200, 20)),
    Problem("small, linear", partial(clusters, 200, 20), {"kernel": "linear"}),
    Problem("small, 5 classes", partial(clusters, 200, 20, 5)),
    Problem("large C", partial(clusters, 8000, 10), {"C": 1000}),
    Problem("linear", partial(clusters, 8000, 50), {"kernel": "linear"}),
    Problem("polynomial", partial(clusters, 8000, 20), {"kernel": "poly", "coef0": 1}),
    Problem("sparse", partial(documents, 5000), {"gamma": 1}),
    Problem("400 columns", partial(clusters, 8000, 400), {"C": 10}),
    Problem("500 columns", partial(clusters, 2000, 500)),
    Problem("600 columns, 8 classes", partial(clusters, 4000, 600, 8)),
    Problem("800 columns", partial(clusters, 5000, 800)),
    Problem("25 classes", partial(clusters, 10_000, 20, 25)),
    Problem("far apart, small", partial(far_apart, 200, 2)),
    Problem("far apart", partial(far_apart, 5000, 2)),
    Problem("far apart, 10 classes", partial(far_apart, 5000, 10)),
    Problem("300 classes", partial(far_apart, 1500, 300)),
]

# The forms in which to time well-known files, and their parameters.
# Any other file is standardised and gets the default parameters.
KNOWN_FILES: dict[str, tuple[list[str], dict[str, Any]]] = {
    "a9a": (["dense", "sparse"], {"gamma": 0.05}),
    "banana": (["dense"], {"C": 10}),
    "heart_scale": (["dense"], {}),
    "ijcnn1_12col": (["standardised"], {"C": 32}),
    "image": (["dense"], {"C": 100}),
    "shuttle": (["standardised"], {"C": 10}),
    "spambase": (["standardised"], {"C": 10}),
    "svmguide1": (["standardised"], {"C": 2}),
    "svmguide2": (["standardised"], {"C": 2}),
    "titanic": (["dense"], {}),
    "usps": (["dense"], {"C": 10}),
    "w8a": (["dense", "sparse"], {"C": 8, "gamma": 0.03}),
    **{
        name: (["standardised"], {"C": 10})
        for name in ("optdigits", "penbased", "segment", "texture", "vowel")
    },
}
# Every third of those, by the alphabet. Do not tune the solver to them.
HELD_OUT = set(sorted(KNOWN_FILES)[::3])


def _read(path: Path, form: str) -> Data:
    X, y = datasets.load_svmlight_file(str(path))
    order = np.random.default_rng(0).permutation(len(y))
    X, y = X[order], y[order]
    if form == "sparse" or X.shape[1] > 5000:
        # The peers accept only 32-bit indices.
        return sp.csr_matrix((X.data, X.indices.astype("i4"), X.indptr.astype("i4")), X.shape), y
    return (scale(X.toarray()) if form == "standardised" else X.toarray()), y


def from_folder(folder: Path) -> Iterator[Problem]:
    """A problem for each LIBSVM-format file, plain or compressed; ``.t`` test parts are skipped."""
    for path in sorted(folder.iterdir()):
        name = path.name.removesuffix(".bz2").removesuffix(".gz")
        if path.is_file() and not name.startswith(".") and not name.endswith((".t", ".md")):
            forms, parameters = KNOWN_FILES.get(name, (["standardised"], {}))
            for form in forms:
                label = f"{name}, {form}" if len(forms) > 1 else name
                yield Problem(label, partial(_read, path, form), parameters, name)
