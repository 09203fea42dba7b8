"""Decision trees that you build by hand and by algorithm, in a Jupyter widget."""

from .errors import DataError, OptionError, TreeWidgetError
from .export.tree import Tree
from .widget.explorer import TreeExplorer

__version__ = "0.1.0"
__all__ = ["DataError", "OptionError", "Tree", "TreeExplorer", "TreeWidgetError"]
