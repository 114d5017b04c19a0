import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE, SMOTEN, SMOTENC
from imblearn.pipeline import make_pipeline
from pandas.testing import assert_frame_equal
from sklearn.naive_bayes import GaussianNB

from bridge.errors import InputError
from bridge.evaluation.oversampling import Oversample


@pytest.mark.parametrize(
    ("names", "peer"),
    [(["age", "marker"], SMOTE()), (["age", "sex", "marker"], SMOTENC(["sex"])), (["sex", "band"], SMOTEN())],
)
def test_the_sampler_follows_the_columns(patients, names, peer):
    X = patients.assign(band=pd.Categorical(np.where(patients["age"] > 50, "old", "young")))[names]
    ours, labels = Oversample(1).fit_resample(X, patients["three"])
    theirs, their_labels = peer.set_params(random_state=1).fit_resample(X, patients["three"])
    assert_frame_equal(ours, theirs)
    assert labels.tolist() == their_labels.tolist()


@pytest.mark.parametrize("few", [1, 2, 4])
def test_small_classes_keep_types_and_real_rows(patients, few):
    X = patients[["age", "sex"]].assign(flag=patients["age"] > 50, visits=np.arange(90), text=patients["three"])
    y = pd.Series(pd.Categorical(["rare"] * few + ["common"] * (90 - few), ["rare", "unused", "common"]), name="y")
    y.attrs["positive"] = "rare"
    more, labels = Oversample(0).fit_resample(X, y)
    assert_frame_equal(more[:90], X)
    assert (labels.dtype, labels.name, labels.attrs) == (y.dtype, "y", y.attrs)
    assert labels.value_counts(sort=False).tolist() == [90 - few, 0, 90 - few]
    assert more["age"][90:].between(X["age"][:few].min(), X["age"][:few].max()).all()


def test_in_a_pipeline_only_training_rows_are_added_to(patients):
    X, y = patients[["age", "marker"]].to_numpy(), patients["two"].to_numpy()
    model = make_pipeline(Oversample(0), GaussianNB()).fit(X, y)
    assert model[-1].class_prior_.tolist() == [0.5, 0.5]
    assert len(model.predict(X)) == 90


def test_gaps_and_continuous_outcomes_are_refused(patients):
    with pytest.raises(InputError, match="'gappy'"):
        Oversample().fit_resample(patients[["age", "gappy"]], patients["two"])
    with pytest.raises(InputError, match="continuous"):
        Oversample().fit_resample(patients[["age"]], patients["number"])
