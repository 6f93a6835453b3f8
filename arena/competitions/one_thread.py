"""numpy, loaded with its linear algebra on one thread.

OpenBLAS's threads spin while they wait for each other, so on a machine whose cores are busy with
games a refit takes many times longer with them than without. OpenBLAS reads the setting once, as
numpy loads; it is then removed, so that the bots this process starts do not inherit it.
"""

import os

__all__ = ["np"]

if "OPENBLAS_NUM_THREADS" in os.environ:
    import numpy as np
else:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    import numpy as np

    del os.environ["OPENBLAS_NUM_THREADS"]
