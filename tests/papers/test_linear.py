import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA

from tamiz.papers.linear import KernelSVM, LinearSVM, PrincipalComponents, Smote


class Recorder(LinearSVM):
    def fit(self, X, y):
        self.seen_ = X, y
        return super().fit(X, y)


@pytest.mark.parametrize("classes", [2, 4])
def test_scores_keep_the_svms_verdict(classes):
    X, y = make_blobs(80, centers=classes, cluster_std=5, random_state=0)
    model = LinearSVM().fit(X, y)
    np.testing.assert_array_equal(model.predict(X), model.svm_.predict(X))


def test_a_kernel_separates_what_a_line_cannot():
    X, y = np.array([[-2.0], [-1.9], [0.0], [0.1], [2.0], [1.9]]), [1, 1, 0, 0, 1, 1]
    assert KernelSVM(C=10).fit(X, y).score(X, y) == 1
    assert KernelSVM(C=10, kernel="linear").fit(X, y).score(X, y) < 1


@pytest.mark.parametrize(("rare", "different"), [([[0, 1], [1, 0]], 8), ([[0, 1]], 1)])
def test_smote_fills_a_class_of_any_size_with_points_between_its_own(rare, different):
    pytest.importorskip("imblearn")
    X, y = sparse.csr_matrix([[9.0, 9.0]] * 8 + rare), ["a"] * 8 + ["b"] * len(rare)
    rows, labels = Smote(Recorder()).fit(X, y).classifier_.seen_
    between = rows.toarray()[np.asarray(labels) == "b"]
    np.testing.assert_allclose(between.sum(axis=1), [1] * 8)
    assert len(np.unique(between[:, 0])) == different


@pytest.mark.parametrize("components", [2, 5, 300])
def test_principal_components_match_dense_pca(components):
    X = np.random.default_rng(0).poisson(1, (20, 5)).astype(float)
    ours = PrincipalComponents(components).fit_transform(sparse.csr_matrix(X))
    np.testing.assert_allclose(abs(ours), abs(PCA(min(components, 5)).fit_transform(X)), atol=1e-8)
