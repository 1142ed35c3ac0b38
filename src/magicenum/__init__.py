"""Count, stream, complete, construct and check magic squares.

The public names are those in ``__all__``; everything else is private.
"""

import lazy_loader

# The names are listed in __init__.pyi and load on first use, so that a count does not wait for NumPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
