"""A linear SVM with scores from 0 to 1, SMOTE, and PCA for data of any size."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.decomposition import PCA
from sklearn.svm import SVC, LinearSVC

from tamiz.papers.base import Estimator, Floats, Labels, Matrix, Wrapper
from tamiz.papers.extras import require


class MarginClassifier(Wrapper):
    """Squashes the margins of ``svm_`` into scores: true to its verdict, not calibrated."""

    _inner = "svm_"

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
        return self._adopt(LinearSVC(C=self.C, dual=False, max_iter=10_000).fit(X, y))


@dataclass(repr=False, eq=False)
class KernelSVM(MarginClassifier):
    """A support vector machine with any of scikit-learn's kernels."""

    C: float = 1.0
    kernel: str = "rbf"

    def fit(self, X: Matrix, y: Labels) -> Self:
        return self._adopt(SVC(C=self.C, kernel=self.kernel).fit(X, y))


@dataclass(repr=False, eq=False)
class Smote(Wrapper):
    """Fit a classifier after imbalanced-learn's SMOTE, or plain copying if a class has one row."""

    classifier: Estimator
    neighbours: int = 5
    seed: int = 0

    def fit(self, X: Matrix, y: Labels) -> Self:
        require("smote", "SMOTE")
        from imblearn.over_sampling import SMOTE, RandomOverSampler

        neighbours = min(self.neighbours, min(Counter(y).values()) - 1)
        sampler = SMOTE(k_neighbors=neighbours) if neighbours else RandomOverSampler()
        X, y = sampler.set_params(random_state=self.seed).fit_resample(X, y)
        return self._adopt(clone(self.classifier).fit(X, y))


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
