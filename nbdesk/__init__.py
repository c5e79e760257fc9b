"""nbdesk sorts mail, shows why, and learns from corrections. docs/api.md describes the names given here."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nbdesk.bayes.estimators import BernoulliNB, ComplementNB, GaussianNB, MultinomialNB
    from nbdesk.errors import NbdeskError
    from nbdesk.mail.labelling import Labelling
    from nbdesk.mail.tables.columns import Columns
    from nbdesk.task import Task
    from nbdesk.workspace.models.model_file import SavedModel
    from nbdesk.workspace.workspace import Workspace

__all__ = [
    "BernoulliNB",
    "Columns",
    "ComplementNB",
    "GaussianNB",
    "Labelling",
    "MultinomialNB",
    "NbdeskError",
    "SavedModel",
    "Task",
    "Workspace",
]

_MODULES = {
    "BernoulliNB": "bayes.estimators",
    "Columns": "mail.tables.columns",
    "ComplementNB": "bayes.estimators",
    "GaussianNB": "bayes.estimators",
    "Labelling": "mail.labelling",
    "MultinomialNB": "bayes.estimators",
    "NbdeskError": "errors",
    "SavedModel": "workspace.models.model_file",
    "Task": "task",
    "Workspace": "workspace.workspace",
}


def __getattr__(name: str) -> Any:
    """Each name is imported when first used, so that worker processes and `--help` start quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'nbdesk' has no attribute {name!r}")
    module = import_module(f"nbdesk.{_MODULES[name]}")
    return getattr(module, name)
