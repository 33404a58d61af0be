"""Train the suggester of emotions: python -m models.suggester.train DATA"""

import argparse
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from models.corpus import HELD_OUT_COMMENTS as HELD_OUT
from studio.bundled import weights_of
from studio.emotion import MOODS
from studio.script.suggesting import BUCKETS, CONFIDENT, chances, features

PLAIN_LINES = 2000  # of sentences that were written to be read aloud


def matrix(texts: list[str]) -> csr_matrix:
    rows = [features(text) for text in texts]
    columns = np.concatenate(rows).astype(int)
    return csr_matrix((np.ones(len(columns)), columns, np.cumsum([0, *map(len, rows)])), (len(rows), BUCKETS))


def report(texts: list[str], labels: np.ndarray, plain: list[str]) -> None:
    """With the saved weights, as they are used."""

    def suggested(found: np.ndarray) -> np.ndarray:
        return found.argmax(axis=1) * (found.max(axis=1) >= CONFIDENT)

    found = np.array([chances(text) for text in texts])
    print(
        f"accuracy {np.mean(found.argmax(axis=1) == labels):.1%}, always neutral {np.mean(labels == 0):.1%}"
    )
    said = suggested(found)
    for name, chosen, true in [
        *((mood, said == index, labels == index) for index, mood in enumerate(MOODS) if index),
        ("any", said > 0, labels > 0),
    ]:
        right = (chosen & (said == labels)).sum()
        print(f"{name}: right {right / chosen.sum():.0%}, found {right / true.sum():.0%}")
    print(f"plain sentences given one: {np.mean(suggested(np.array(list(map(chances, plain)))) > 0):.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data / "text"
    rows = [line.split("\t") for line in (folder / "emotion.tsv").read_text("utf-8").splitlines()[1:]]
    texts = [text for text, _ in rows]
    labels = np.array(
        [MOODS.index(label) if label in MOODS else 0 for _, label in rows]
    )  # no voice is surprised
    model = LogisticRegression(C=0.5, max_iter=500).fit(matrix(texts[HELD_OUT:]), labels[HELD_OUT:])
    weights = {"weight": model.coef_.T, "bias": model.intercept_}
    save_file({name: one.astype(np.float16, "C") for name, one in weights.items()}, weights_of("suggester"))
    report(
        texts[:HELD_OUT], labels[:HELD_OUT], (folder / "en.txt").read_text("utf-8").splitlines()[:PLAIN_LINES]
    )


if __name__ == "__main__":
    main()
