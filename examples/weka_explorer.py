"""Paste a configuration from the WEKA Explorer, and get the Explorer's own cross-validation figures.

In the Explorer, right-click the classifier and choose "Copy configuration to clipboard".
"""

from sklearn.datasets import load_iris
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import cross_val_predict

from bridge import weka

X, y = load_iris(return_X_y=True, as_frame=True)  # or: data = bridge.read("iris.arff", target="class")

model = weka.Classifier("weka.classifiers.trees.J48 -C 0.25 -M 2")
predicted = cross_val_predict(model, X, y, cv=weka.CrossValidation(n_splits=10, seed=1))

print(f"Correctly classified instances: {(predicted == y).sum()} of {len(y)}")
print(confusion_matrix(y, predicted))
