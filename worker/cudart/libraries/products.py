"""Matrix products that come out the same on every processor."""

import numpy as np

from worker.cudart.libraries.operands import Element, Values

_ROWS = 256


def product(a: Values, b: Values, element: Element) -> Values:
    """Of matrices, or stacks of them, that hold doubles widened from `element`.

    The BLAS under NumPy orders its sums to suit the processor, and `einsum` does not, but is many times slower.
    """
    if element is Element.CHAR:  # Its sums are exact.
        return np.asarray(a @ b)
    if element is Element.DOUBLE:
        return np.asarray(np.einsum("...ik,...jk->...ij", _by_rows(a), _by_rows(b.swapaxes(-1, -2))))
    made = np.empty((*a.shape[:-1], b.shape[-1]))
    columns = _by_rows(b.swapaxes(-1, -2))
    lengths = _lengths(columns)[..., None, :]
    for first in range(0, a.shape[-2], _ROWS):
        made[..., first : first + _ROWS, :] = _in_single(_by_rows(a[..., first : first + _ROWS, :]), columns, lengths)
    return made


def _in_single(rows: Values, columns: Values, lengths: Values) -> Values:
    """The fast sums are kept where those of any other order would round to the same float."""
    sums = rows @ columns.swapaxes(-1, -2)
    error = _lengths(rows)[..., None] * lengths * ((rows.shape[-1] + 2) * 2.0**-51)
    is_open = (sums - error).astype(np.float32) != (sums + error).astype(np.float32)
    for row in zip(*np.nonzero(is_open.any(-1)), strict=True):
        sums[row][is_open[row]] = np.einsum("k,jk->j", rows[row], columns[row[:-1]][is_open[row]])
    return np.asarray(sums.astype(np.float32) + np.float32(0))


def _by_rows(matrix: Values) -> Values:
    return np.ascontiguousarray(matrix)


def _lengths(rows: Values) -> Values:
    return np.asarray(np.sqrt(np.einsum("...k,...k->...", rows, rows)))
