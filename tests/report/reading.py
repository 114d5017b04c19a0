"""What the report's tests share."""

import html
import re

from sklearn.base import BaseEstimator, ClassifierMixin

AWKWARD = [
    "<script>document.title='ran'</script>",
    '"><img src=x onerror="document.title=\'ran\'">',
    "=1+1",
    "$a_b^$",
    "<r>rich & raw</r>",
    "谷氨酰胺",
    "bell\x07",
    "1-(1-enyl-palmitoyl)-2-arachidonoyl-glycerophosphoethanolamine_(P-16:0/20:4)_in_fasting_plasma_by_LC-MS_isomer_2",
]


class Broken(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        raise ValueError("no <fit> today")

    def predict(self, X):
        return X


def text_of(page):
    markup = re.sub(r"<style>.*?</style>|<[^>]*>", " ", page.read_text("utf-8"), flags=re.DOTALL)
    return " ".join(html.unescape(markup).split())
