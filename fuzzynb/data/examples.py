"""Small data sets to explore. All are generated here or come with scikit-learn."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuzzynb.checks import Floats, Ints
from fuzzynb.data import papers
from fuzzynb.fuzzy import FuzzyArray

PHOTOGRAPH_CREDIT = (
    "Photograph by danielbuechele (flickr.com/photos/danielbuechele/6061409035), reduced in size. "
    "CC BY 2.0 (creativecommons.org/licenses/by/2.0)."
)
BREAST_CANCER_CREDIT = (
    "Breast Cancer Wisconsin (Diagnostic), by William H. Wolberg, W. Nick Street and "
    "Olvi L. Mangasarian, from the UCI Machine Learning Repository."
)


def three_blobs(random_state: Any = 0) -> tuple[Floats, Ints]:
    """Round clusters of equal size that overlap a little."""
    return _scatter([(3, 3), (7, 3.5), (5, 7)], [100] * 3, 0.9, random_state)


def bananas(random_state: Any = 0) -> tuple[Floats, Ints]:
    """Example 1 of the fusion paper."""
    return papers.bananas(random_state=random_state)


def moons(random_state: Any = 0) -> tuple[Floats, Ints]:
    """Two interlocking half circles."""
    arc = 3 * _unit_circle(np.linspace(0, np.pi, 200))
    X, _ = _scatter(5 + np.vstack([arc - (1.5, 0.75), (1.5, 0.75) - arc]), 1, 0.2, random_state)
    return X, np.repeat([0, 1], 200)


def rings(random_state: Any = 0) -> tuple[Floats, Ints]:
    """One ring inside another, so that both have the same centre."""
    inner, outer = (_unit_circle(np.arange(n) * 2 * np.pi / n) for n in (150, 350))
    X, _ = _scatter(5 + np.vstack([1.7 * inner, 4 * outer]), 1, 0.2, random_state)
    return X, np.repeat([0, 1], [150, 350])


def cigars(random_state: Any = 0) -> tuple[Floats, Ints]:
    """Long, tilted clusters side by side: c-means cuts across them, Gustafson-Kessel does not."""
    X, y = _scatter([(0, -1.5), (0, 0), (0, 1.5)], [120] * 3, (1.8, 0.2), random_state)
    return 5 + X @ _unit_circle(np.radians([35, 125])), y


def roads(random_state: Any = 0) -> tuple[Floats, Ints]:
    """A curved road, and a straight one that stops just short of it at a right angle."""
    curve = 5 * _unit_circle(np.radians(np.linspace(20, 160, 330))) + (5, 3.5)
    X, _ = _scatter(np.vstack([curve, np.linspace((5, 7.3), (5, 2), 150)]), 1, 0.2, random_state)
    return X, np.repeat([0, 1], [330, 150])


def unequal_blobs(random_state: Any = 0) -> tuple[Floats, Ints]:
    """One wide, crowded cluster and two small ones. C-means tends to split the large one."""
    sizes = [320, 40, 40]
    spreads = np.repeat([1.1, 0.3, 0.3], sizes)[:, None]
    return _scatter([(3.5, 5), (8, 6.2), (8, 3.8)], sizes, spreads, random_state)


def blobs_with_outliers(random_state: Any = 0) -> tuple[Floats, Ints]:
    """Three tight clusters among stray points, which have the class −1."""
    rng = np.random.default_rng(random_state)
    X, y = _scatter([(3.5, 3.5), (6.5, 4), (5, 6.5)], [90] * 3, 0.45, rng)
    strays = 5 + rng.uniform(3.5, 6, (20, 1)) * _unit_circle(rng.uniform(0, 2 * np.pi, 20))
    return np.vstack([X, strays]), np.append(y, np.full(len(strays), -1))


def iris(random_state: Any = 0) -> tuple[pd.DataFrame, NDArray[np.str_]]:
    """Edgar Anderson's irises as R. A. Fisher published them, and their species."""
    from sklearn.datasets import load_iris

    flowers = load_iris(as_frame=True)
    return flowers.data, flowers.target_names[flowers.target]


EXAMPLES: dict[str, Callable[..., tuple[Any, Any]]] = {
    "Three blobs": three_blobs,
    "Bananas": bananas,
    "Moons": moons,
    "Rings": rings,
    "Cigars": cigars,
    "Roads": roads,
    "Unequal blobs": unequal_blobs,
    "Blobs with outliers": blobs_with_outliers,
    "Iris": iris,
}


def breast_cancer() -> tuple[FuzzyArray, NDArray[np.str_]]:
    """569 biopsies, with ten features of their cell nuclei. See `BREAST_CANCER_CREDIT`.

    Returns
    -------
    X : FuzzyArray of shape (569, 10)
        A feature's mean over the nuclei is mu and its standard error is sigma. The features keep
        their own units, so cluster ``standardized(X)``.
    y : array of shape (569,)
        "benign" or "malignant".

    Examples
    --------
    >>> X, y = fz.data.breast_cancer()
    >>> X.names[:3]
    ('radius', 'texture', 'perimeter')
    """
    from sklearn.datasets import load_breast_cancer

    biopsies = load_breast_cancer()
    names = [name.removeprefix("mean ") for name in biopsies.feature_names[:10]]
    numbers = FuzzyArray.normal(biopsies.data[:, :10], biopsies.data[:, 10:20], names=names)
    return numbers, biopsies.target_names[biopsies.target]


def photograph() -> NDArray[np.uint8]:
    """A temple by a lake. Show `PHOTOGRAPH_CREDIT` beside it.

    Returns
    -------
    array of shape (142, 213, 3)
        Red, green and blue, from 0 to 255.

    Examples
    --------
    >>> fz.data.photograph().shape
    (142, 213, 3)
    """
    from sklearn.datasets import load_sample_image

    pixels = load_sample_image("china.jpg")[:426, :639]
    return pixels.reshape(142, 3, 213, 3, 3).mean(axis=(1, 3)).round().astype(np.uint8)


def _scatter(
    centers: Any, sizes: Sequence[int] | int, sd: Any, random_state: Any
) -> tuple[Floats, Ints]:
    """Gaussian points round each centre, and the centre that each came from."""
    y = np.repeat(np.arange(len(centers)), np.asarray(sizes, dtype=np.intp))
    return np.random.default_rng(random_state).normal(np.asarray(centers)[y], sd), y


def _unit_circle(angles: Floats) -> Floats:
    return np.column_stack([np.cos(angles), np.sin(angles)])
