"""A linear SVM with scores from 0 to 1, SMOTE, and PCA for data of any size."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors
from sklearn.svm import SVC, LinearSVC

from tamiz.papers.base import Classifier, Estimator, Floats, Labels, Matrix


class MarginClassifier(Classifier):
    """Squashes the margins of ``svm_`` into scores: true to its verdict, not calibrated."""

    svm_: Estimator

    def predict_proba(self, X: Matrix) -> Floats:
        margins = self.svm_.decision_function(X)
        if margins.ndim == 1:
            return np.column_stack([expit(-margins), expit(margins)])
        return np.asarray(softmax(margins, axis=1))


@dataclass(repr=False, eq=False)
class LinearSVM(MarginClassifier):
    """A support vector machine with a linear kernel, one class against the rest."""

    C: float = 1.0

    def fit(self, X: Matrix, y: Labels) -> Self:
        # The primal solver draws no random numbers and, unlike the dual, converges on raw counts.
        self.svm_ = LinearSVC(C=self.C, dual=False, max_iter=10_000).fit(X, y)
        self.classes_ = self.svm_.classes_
        return self


@dataclass(repr=False, eq=False)
class KernelSVM(MarginClassifier):
    """A support vector machine with any of scikit-learn's kernels."""

    C: float = 1.0
    kernel: str = "rbf"

    def fit(self, X: Matrix, y: Labels) -> Self:
        self.svm_ = SVC(C=self.C, kernel=self.kernel).fit(X, y)
        self.classes_ = self.svm_.classes_
        return self


@dataclass(repr=False, eq=False)
class Smote(Classifier):
    """Fit a classifier after filling every class up to the largest one's size.

    Each new row lies on the line from a row to one of its nearest neighbours in the same class.
    """

    classifier: Estimator
    neighbours: int = 5
    seed: int = 0

    def fit(self, X: Matrix, y: Labels) -> Self:
        self.classifier_ = clone(self.classifier).fit(*self.resample(X, y))
        self.classes_ = self.classifier_.classes_
        return self

    def predict_proba(self, X: Matrix) -> Floats:
        return np.asarray(self.classifier_.predict_proba(X))

    def resample(self, X: Matrix, y: Labels) -> tuple[Matrix, Labels]:
        """Return the rows as a sparse matrix and their labels, with the new ones at the end."""
        X, y = sparse.csr_matrix(X), np.asarray(y)
        random = np.random.default_rng(self.seed)
        labels, sizes = np.unique(y, return_counts=True)
        missing = sizes.max() - sizes
        new = [
            self._between(X[y == label], count, random)
            for label, count in zip(labels, missing, strict=True)
            if count
        ]
        return sparse.vstack([X, *new], format="csr"), np.append(y, labels.repeat(missing))

    def _between(self, rows: Matrix, count: int, random: np.random.Generator) -> Matrix:
        starts = random.integers(rows.shape[0], size=count)
        neighbours = min(self.neighbours, rows.shape[0] - 1)
        if neighbours == 0:
            return rows[starts]
        search = NearestNeighbors(n_neighbors=neighbours).fit(rows)
        ends = search.kneighbors(return_distance=False)[starts, random.choice(neighbours, count)]
        return rows[starts] + sparse.diags(random.random(count)) @ (rows[ends] - rows[starts])


@dataclass(repr=False, eq=False)
class PrincipalComponents(TransformerMixin, BaseEstimator):
    """PCA of a sparse matrix, to ``components`` dimensions or as many as the data have."""

    components: int = 300
    seed: int = 0

    def fit(self, X: Matrix, y: object = None) -> Self:
        if self.components < min(X.shape):
            pca = PCA(self.components, svd_solver="arpack", random_state=self.seed).fit(X)
            axes = pca.components_
        else:
            # The sparse solver can't give every component.
            dense = X.toarray()
            axes = np.linalg.svd(dense - dense.mean(axis=0), full_matrices=False).Vh
        self.axes_ = np.ascontiguousarray(axes.T)
        self.centre_ = np.asarray(X.mean(axis=0)).ravel() @ self.axes_
        return self

    def transform(self, X: Matrix) -> Floats:
        return np.asarray(X @ self.axes_ - self.centre_)
