"""cuBLAS, as `include/cublas_v2.h` declares it. Its arithmetic is NumPy's, in double precision."""

from worker.cudart.calls.cublas import gemm, helpers, lu, matrices, vectors  # noqa: F401
