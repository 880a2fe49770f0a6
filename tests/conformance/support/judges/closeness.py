"""How close two sets of outputs are."""

import numpy as np

FLOAT_TOLERANCE = 1e-3


def assert_float_close(actual: dict[str, np.ndarray], expected: dict[str, np.ndarray]) -> None:
    assert actual.keys() == expected.keys()
    for name, values in expected.items():
        np.testing.assert_allclose(
            actual[name],
            values,
            rtol=0,
            atol=FLOAT_TOLERANCE,
            equal_nan=False,
            strict=True,
            err_msg=name,
        )


def assert_close_to_largest(
    actual: dict[str, np.ndarray], expected: dict[str, np.ndarray], share: float = FLOAT_TOLERANCE
) -> None:
    """Each output is within a share of its largest value."""
    assert list(actual) == list(expected)
    for name, values in expected.items():
        assert actual[name].shape == values.shape, name
        error = np.abs(actual[name].astype(np.float64) - values).max()
        assert error <= share * float(np.abs(values).max()), name


def sqnr_db(actual: np.ndarray, expected: np.ndarray) -> float:
    """Signal-to-quantization-noise ratio over all samples together."""
    assert actual.shape == expected.shape
    signal = expected.astype(np.float64)
    return float(10 * np.log10(np.sum(signal**2) / np.sum((actual - signal) ** 2)))
