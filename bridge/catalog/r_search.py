"""The two classifiers that score subsets in the exhaustive search."""

from typing import Any

from sklearn.base import clone
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from bridge import native, r
from bridge.catalog.entry import Entry
from bridge.catalog.r_kernels import SVM_REASON, SVM_TOLERANCE, TIGHT_IF_LINEAR, unshrunk

TIED_DISTANCES = "R lets every row vote whose squared distance is within 0.01% of the k-th; the twin takes k rows."


def _single_precision(original: Any, X: Any, y: Any) -> str | None:
    if original.score(X, y) == 1:
        return None
    return "kernlab holds the kernel in single precision, and a large C on overlapping classes magnifies its rounding."


ENTRIES = [
    Entry(
        name="knn",
        title="Nearest neighbours (class)",
        front=(native.Standardise(),),
        classifier=r.KnnClassifier(k=5),
        twin=lambda original: native.NearestNeighbours(k=original.k),
        default=lambda original: KNeighborsClassifier(original.k),
        differences=f"R breaks tied votes at random, so shares of the vote are compared, not labels. {TIED_DISTANCES}",
        expected_gap=lambda original, X, y: TIED_DISTANCES,
    ),
    Entry(
        name="fuzzy-svm",
        title="Fuzzy linear SVM (kernlab)",
        front=(native.Standardise(),),
        classifier=r.FuzzyKsvm(),
        twin=lambda original: native.FuzzySVM(C=original.C),
        default=lambda original: SVC(kernel="linear", C=original.C),
        tolerance=SVM_TOLERANCE,
        tolerance_reason=SVM_REASON,
        tighten=lambda original: (
            unshrunk(clone(original).set_params(tol=TIGHT_IF_LINEAR)),
            native.FuzzySVM(C=original.C),
        ),
        differences="The class with the largest least margin wins, where SVC counts votes.",
        expected_gap=_single_precision,
    ),
]
