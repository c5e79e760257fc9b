"""Where the icons, the stopword lists and the sample lie."""

from pathlib import Path

_PACKAGE = Path(__file__).parent

# Installing puts `resources/` inside the package. In a checkout it stands beside it.
RESOURCES = _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent / "resources"
