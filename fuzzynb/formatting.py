"""Formatting of the numbers that explain the result of a comparison."""

import math


def format_distinctly(
    value: float, limit: float, precision: int = 2, notation: str = "f"
) -> tuple[str, str]:
    """Format two numbers, with more digits if unequal ones would otherwise read the same.

    `precision` and `notation` are those of a format specification, such as ".2f" or ".3g".
    """
    is_equal = math.isclose(value, limit, rel_tol=1e-12) or math.isnan(value - limit)
    while True:
        value_text = f"{value:.{precision}{notation}}"
        limit_text = f"{limit:.{precision}{notation}}"
        if is_equal or float(value_text) != float(limit_text):
            return value_text, limit_text
        precision += 1
