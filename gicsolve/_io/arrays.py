"""The values in NumPy's arrays and pandas' Series, as Python's own. Neither library is imported here."""

from collections.abc import Container
from typing import Any

from gicsolve._model.errors import InputError


def is_frame(data: object) -> bool:
    return hasattr(data, "columns") and hasattr(data, "to_numpy")


def is_series(data: object) -> bool:
    return hasattr(data, "iloc") and not is_frame(data)


def counts_from_zero(labels: Any) -> bool:
    """Tell whether the labels are those that pandas makes up."""
    return list(labels) == list(range(len(labels)))


def with_index_levels(table: Any, wanted: Container[object]) -> Any:
    """Return a DataFrame with a last column for each wanted level of its index, and any other table as it is."""
    if not (is_frame(table) and hasattr(table, "index")):
        return table
    levels = [level for level in table.index.names if isinstance(level, str) and level in wanted and level not in table]
    return table.assign(**{level: table.index.get_level_values(level) for level in levels}) if levels else table


def has_short_floats(array: Any) -> bool:
    dtype = getattr(array, "dtype", None)
    return dtype is not None and dtype.kind == "f" and getattr(dtype, "itemsize", 8) < 8


def plain_values(array: Any) -> Any:
    """Return `array.tolist()`, but with the float32 that prints as 0.1 as 0.1, and not as 0.10000000149011612."""
    if not has_short_floats(array):
        return array.tolist()
    if is_series(array):
        array = array.to_numpy(dtype=f"f{array.dtype.itemsize}", na_value=float("nan"))
    return array.astype(str).astype(float).tolist()


def by_label(series: Any, place: str) -> dict[Any, Any]:
    """Return a Series as a dict, which could hold only one value of a repeated label."""
    if not series.index.is_unique:
        repeated = series.index[series.index.duplicated()].tolist()[0]
        raise InputError(f"the label {repeated!r:.40} appears more than once", place=place)
    return dict(zip(series.index, plain_values(series), strict=True))
