"""cuBLAS's products are accurate, and do not depend on the order in which a processor's BLAS sums."""

import os
import subprocess
import sys

import numpy as np
import pytest

from worker.cudart.libraries.operands import Element
from worker.cudart.libraries.products import product

DIGEST = """
import hashlib, numpy as np
from tests.worker.cudart.test_products import Element, cancelling, product
a, b = cancelling()
for made in (a @ b, product(a, b, Element.FLOAT), product(a, b, Element.DOUBLE)):
    print(hashlib.sha256(made.tobytes()).hexdigest())
"""


def cancelling():
    """Sums of terms of very different sizes, of which the large ones cancel."""
    rng = np.random.default_rng(1)
    a, b = (np.ldexp(rng.integers(-(2**23), 2**23, (300, 300)), rng.integers(-9, 0, (300, 300))) for _ in "ab")
    return np.hstack([a * 2**20, a, a * 2**20]), np.vstack([b, b, -b])


@pytest.mark.parametrize("element", [Element.FLOAT, Element.DOUBLE])
def test_a_small_element_beside_a_huge_one_is_kept(element):
    a = np.array([[[2.0**100, 1], [3, 2.0**-100]]] * 2)
    assert (product(a, np.stack([np.eye(2)] * 2), element) == a).all()


def test_floats_are_summed_in_double_precision_and_rounded_once():
    a, b = np.random.default_rng(0).random((2, 300, 300), np.float32).astype(float)
    assert (product(a, b, Element.FLOAT) == (a.astype(np.longdouble) @ b).astype(np.float32)).all()


@pytest.mark.slow
def test_another_processors_blas_gives_the_same_bits():
    def digests(**environment):
        return subprocess.check_output([sys.executable, "-c", DIGEST], env=os.environ | environment).split()

    (plain, *ours), (other_plain, *others) = digests(), digests(OPENBLAS_CORETYPE="Nehalem")
    if plain == other_plain:
        pytest.skip("this machine's BLAS has only one order")
    assert ours == others
