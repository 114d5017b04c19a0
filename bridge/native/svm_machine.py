"""What the twins of R's support vector machines share: R's coding and scaling in front of scikit-learn's libsvm."""

from typing import Any, Self

import numpy as np
from sklearn import config_context
from sklearn.calibration import CalibratedClassifierCV
from sklearn.svm import SVC, SVR, NuSVC, NuSVR
from sklearn.utils.metaestimators import available_if

from bridge.base import Columns, Margins, Matrix, Regressor, Training
from bridge.errors import InputError, unknown
from bridge.native.kernels import Kernel, KernelRows
from bridge.native.one_versus_one import class_margins, class_votes
from bridge.native.shared_grid import SharedGrid
from bridge.native.standardise import moments

_MOST_PRECOMPUTED = 3000  # With more rows, libsvm's own cache needs less memory than the whole kernel matrix.


def formula_design(x: Matrix, columns: Columns) -> tuple[Matrix, Matrix]:
    """R's model matrix without an intercept, where the first factor keeps every level; and its numeric columns."""
    if not columns.levels:
        return x, np.ones(x.shape[1], dtype=bool)
    blocks = [np.delete(x, list(columns.levels), axis=1)]
    for j in sorted(columns.levels):
        count = len(columns.levels[j])
        coding = np.eye(count)
        if len(blocks) > 1 and j in columns.ordered:
            coding = np.linalg.qr(np.vander(np.arange(count) - (count - 1) / 2, increasing=True))[0]
        blocks.append(coding[x[:, j].astype(int), int(len(blocks) > 1) :])
    design = np.hstack(blocks)
    return design, np.arange(design.shape[1]) < blocks[0].shape[1]


class Machine(SharedGrid):
    """`estimator_` is the fitted scikit-learn machine, which sees the coded and scaled columns or their kernel."""

    takes_categories = True

    @property
    def support_(self) -> Matrix:
        """The positions of the training rows that are support vectors."""
        return np.sort(self.estimator_.support_)

    def _scales(self) -> bool:
        raise NotImplementedError

    def _kernel(self, z: Matrix) -> Kernel:
        raise NotImplementedError

    def _machine(self) -> Any:
        raise NotImplementedError

    def _target(self, y: Matrix, scaled: bool) -> Matrix:
        return y

    def _fit_together(self, data: Training, models: list[Self]) -> None:
        design, numeric = self._design(data.x)
        centre, deviation = moments(design)
        scaled = numeric & (deviation > 0) & bool(self._scales())
        self._centre, self._deviation = np.where(scaled, centre, 0), np.where(scaled, deviation, 1)
        z = (design - self._centre) / self._deviation
        self.tuned_: dict[str, float] = {}
        kernel, y = self._kernel(z), self._target(data.y, bool(scaled.any()))
        self._rows = KernelRows(kernel, z, shared=len(models) > 1)
        whole = len(z) <= _MOST_PRECOMPUTED or kernel.kernel == "laplace"
        inputs, settings = (kernel(z, z), {"kernel": "precomputed"}) if whole else (z, kernel.for_sklearn())
        learned = {name: value for name, value in vars(self).items() if name.startswith("_") or name.endswith("_")}
        for model in models:
            model.__dict__.update(learned)
            machine = model._machine()
            vars(machine).update(settings)
            with config_context(assume_finite=True):
                model._fit_machine(machine, inputs, y)

    def _fit_machine(self, machine: Any, inputs: Matrix, y: Matrix) -> None:
        self.estimator_ = machine.fit(inputs, y)

    def _design(self, x: Matrix) -> tuple[Matrix, Matrix]:
        return formula_design(x, self.columns_) if self.takes_categories else (x, np.ones(x.shape[1], dtype=bool))

    def _scaled(self, x: Matrix) -> Matrix:
        return (self._design(x)[0] - self._centre) / self._deviation

    def _expansion(self, x: Matrix, dual: Matrix) -> Matrix:
        """The kernel between new and training rows times `dual`, a block of rows at a time."""
        z, block = self._scaled(x), max(2**23 // len(dual), 1)
        return np.concatenate([self._rows.against(z[i : i + block]) @ dual for i in range(0, len(z), block)])


class MachineRegressor(Regressor, Machine):
    def _regression(self, kind: str | None, kinds: tuple[str, str], nu: float, epsilon: float, **shared: float) -> Any:
        return NuSVR(nu=nu, **shared) if _is_nu(kind, kinds) else SVR(epsilon=epsilon, **shared)

    def _target(self, y: Matrix, scaled: bool) -> Matrix:
        (centre,), (deviation,) = moments(y[:, None])
        self._y_centre, self._y_deviation = (float(centre), float(deviation or 1)) if scaled else (0.0, 1.0)
        return (y - self._y_centre) / self._y_deviation

    def _predict(self, x: Matrix) -> Matrix:
        dual = np.zeros(len(self._rows.rows))
        dual[self.estimator_.support_] = self.estimator_.dual_coef_[0]
        return (self._expansion(x, dual) + self.estimator_.intercept_[0]) * self._y_deviation + self._y_centre


class MachineClassifier(Margins, Machine):
    def _calibrates(self) -> bool:
        return False

    def _classification(
        self, kind: str | None, kinds: tuple[str, str], nu: float, C: float, tol: float, class_weights: Any = None
    ) -> Any:
        if _is_nu(kind, kinds):
            return NuSVC(nu=nu, tol=tol)
        if class_weights is None:
            return SVC(C=C, tol=tol)
        position = {str(label): level for level, label in enumerate(self.levels_)}
        for label in map(str, class_weights):
            if label not in position:
                raise unknown("class", label, position)
        return SVC(C=C, tol=tol, class_weight={position[str(label)]: value for label, value in class_weights.items()})

    def _fit_machine(self, machine: Any, inputs: Matrix, y: Matrix) -> None:
        try:
            machine.fit(inputs, y)
        except ValueError as error:
            raise InputError(f"{type(self).__name__} cannot be fitted: {error}") from None
        self.estimator_ = machine
        if self._calibrates():
            self._calibrated = CalibratedClassifierCV(machine, ensemble=False, cv=3).fit(inputs, y)
        # One column for each pair of classes, positive where the later class wins.
        dual, classes = np.zeros((len(self.classes_) - 1, len(y))), y[:, None]
        dual[:, machine.support_] = machine.dual_coef_
        earlier, later = np.triu_indices(len(self.classes_), 1)
        sign = 1 if len(self.classes_) == 2 else -1
        self._dual = sign * (dual[later - 1].T * (classes == earlier) + dual[earlier].T * (classes == later))
        self._bias = sign * machine.intercept_

    @available_if(lambda self: self._calibrates())
    def predict_proba(self, X: Any) -> Matrix:
        """Platt's sigmoid on other folds than R's, so these probabilities are only near R's."""
        z = self._scaled(self._matrix(X))
        inputs = self._rows.against(z) if self.estimator_.kernel == "precomputed" else z
        return self._by_class(self._calibrated.predict_proba(inputs))

    def _predict(self, x: Matrix) -> Matrix:
        return class_votes(self._expansion(x, self._dual) + self._bias, len(self.classes_)).argmax(axis=1)

    def _decision_function(self, x: Matrix) -> Matrix:
        return class_margins(self._expansion(x, self._dual) + self._bias, len(self.classes_))


def _is_nu(kind: str | None, kinds: tuple[str, str]) -> bool:
    """`kinds` names the tool's usual machine and its nu variant."""
    if kind is not None and kind not in kinds:
        raise unknown("type with a twin", kind, kinds)
    return kind == kinds[1]
