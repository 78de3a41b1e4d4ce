"""Live widgets, lessons and fast estimators for fuzzy clustering.

The public names are listed in `__init__.pyi`. They load on first use, so a script that only fits
a model never imports matplotlib or Jupyter.
"""

import lazy_loader

__version__ = "0.1.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
