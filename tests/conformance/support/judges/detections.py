"""Average precision of a decoded YOLOX head, with the float model's detections as the truth."""

import numpy as np

LEAST_TRUE_SCORE = 0.3
LEAST_SCORE = 0.05
SUPPRESSED_OVERLAP = 0.45


def overlaps(box: np.ndarray, others: np.ndarray) -> np.ndarray:
    sides = np.minimum(box[2:], others[:, 2:]) - np.maximum(box[:2], others[:, :2])
    shared = sides.clip(0).prod(1)
    areas = (others[:, 2:] - others[:, :2]).prod(1)
    return shared / (areas + (box[2:] - box[:2]).prod() - shared + 1e-9)


def detections(rows: np.ndarray, least: float) -> list[tuple[float, int, np.ndarray]]:
    """Score, class and corners, best first. A row has centre, size, objectness and classes."""
    scores = rows[:, 4] * rows[:, 5:].max(1)
    corners = np.hstack([rows[:, :2] - rows[:, 2:4] / 2, rows[:, :2] + rows[:, 2:4] / 2])
    kept = []
    for index in np.argsort(-scores, kind="stable")[: (scores > least).sum()]:
        label = int(rows[index, 5:].argmax())
        rivals = np.array([box for _, other, box in kept if other == label]).reshape(-1, 4)
        if (overlaps(corners[index], rivals) <= SUPPRESSED_OVERLAP).all():
            kept.append((float(scores[index]), label, corners[index]))
    return kept


def average_precision(actual: np.ndarray, expected: np.ndarray) -> float:
    """Over all classes together, and averaged over overlaps of 0.5 to 0.95."""
    truths = [detections(rows[0], LEAST_TRUE_SCORE) for rows in expected]
    found = [
        (*each, i) for i, rows in enumerate(actual) for each in detections(rows[0], LEAST_SCORE)
    ]
    found.sort(key=lambda each: -each[0])
    figures = []
    for least in np.linspace(0.5, 0.95, 10):
        unmatched = [list(each) for each in truths]
        hits = []
        for _, label, box, picture in found:
            rivals = unmatched[picture]
            fits = [
                overlaps(box, corners[None])[0] * (other == label) for _, other, corners in rivals
            ]
            hits.append(max(fits, default=0) >= least)
            if hits[-1]:
                del rivals[int(np.argmax(fits))]
        precisions = np.cumsum(hits) / np.arange(1, len(hits) + 1)
        envelope = np.maximum.accumulate(precisions[::-1])[::-1]
        figures.append((envelope * hits).sum() / sum(map(len, truths)))
    return float(np.mean(figures))
