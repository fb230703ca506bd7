import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA

from tamiz.papers.linear import KernelSVM, LinearSVM, PrincipalComponents, Smote


@pytest.mark.parametrize("classes", [2, 4])
def test_scores_keep_the_svms_verdict(classes):
    X, y = make_blobs(80, centers=classes, cluster_std=5, random_state=0)
    model = LinearSVM().fit(X, y)
    np.testing.assert_array_equal(model.predict(X), model.svm_.predict(X))


def test_a_kernel_separates_what_a_line_cannot():
    X, y = np.array([[-2.0], [-1.9], [0.0], [0.1], [2.0], [1.9]]), [1, 1, 0, 0, 1, 1]
    assert KernelSVM(C=10).fit(X, y).score(X, y) == 1
    assert KernelSVM(C=10, kernel="linear").fit(X, y).score(X, y) < 1


def test_smote_fills_each_class_with_points_between_its_own():
    X = np.array([[9.0, 9.0]] * 8 + [[0.0, 1.0], [1.0, 0.0], [5.0, 5.0]])
    rows, y = Smote(LinearSVM()).resample(X, ["a"] * 8 + ["b", "b", "c"])
    assert np.unique(y, return_counts=True)[1].tolist() == [8, 8, 8]
    between = rows.toarray()[y == "b"]
    np.testing.assert_allclose(between.sum(axis=1), 1)
    assert (between >= 0).all()
    assert len(np.unique(between[:, 0])) == 8
    assert (rows.toarray()[y == "c"] == 5).all()


@pytest.mark.parametrize("components", [2, 5, 300])
def test_principal_components_match_dense_pca(components):
    X = np.random.default_rng(0).poisson(1, (20, 5)).astype(float)
    ours = PrincipalComponents(components).fit_transform(sparse.csr_matrix(X))
    np.testing.assert_allclose(abs(ours), abs(PCA(min(components, 5)).fit_transform(X)), atol=1e-8)
