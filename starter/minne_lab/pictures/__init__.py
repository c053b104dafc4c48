"""The lessons' pictures, drawn from what the learner's own code gives.

Each function with `@drawing`, in any module here, is one.
"""

import pkgutil
from importlib import import_module

from minne_lab.pictures.canvas import DRAWINGS

for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
globals().update(DRAWINGS)
__all__ = sorted(DRAWINGS)
