"""Writes the files for workbook_to_report.sh: scikit-learn's diabetes data, saved as a laboratory might save it."""

import pandas as pd
from sklearn.datasets import load_diabetes

X, progression = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
X.index = pd.Index([f"P{number:03d}" for number in X.index], name="Patient ID")
serum = X.loc[:, "s1":].set_axis(["TC", "LDL", "HDL", "TC/HDL", "log TG", "glucose"], axis=1).astype(object)
serum.iloc[::40, 2] = "n/a"
clinical = X[["age", "bmi"]].assign(sex=X["sex"].map({1: "F", 2: "M"}), progression=progression.to_numpy())

with pd.ExcelWriter("serum.xlsx") as book:
    serum[:300].to_excel(book, sheet_name="results", startrow=2)
    book.sheets["results"].write(0, 0, "Serum panel, first cohort")
clinical[:305].sample(frac=1, random_state=0).to_csv("clinical.csv", sep=";", decimal=",")
pd.concat([clinical, serum], axis=1)[305:].to_csv("second_cohort.csv")
