import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "sample": [f"S{i:02}" for i in range(24)],
            "group": ["case", "control"] * 12,
            "age": rng.integers(20, 80, 24).astype(float),
            "sex": rng.choice(["female", "male"], 24),
            "β-alanine, µM": rng.normal(5, 1, 24),
            "intensity": rng.normal(25_000, 9_000, 24).round(1),
        }
    )


@pytest.fixture
def save(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
