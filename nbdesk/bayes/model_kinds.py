"""Every model by its name, and how it is kept in arrays."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nbdesk.bayes.counts import Counts
from nbdesk.bayes.gaussian import Gaussian
from nbdesk.bayes.model import Model
from nbdesk.bayes.options import Options
from nbdesk.bayes.textbook import Bernoulli, Complement, CountModel, Multinomial
from nbdesk.bayes.tuned.tuned_model import Tuned


@dataclass(frozen=True)
class ModelKind:
    model_class: type[CountModel | Gaussian | Tuned]
    figures_from: str  # the model whose counts or means are shown for a word
    learns_from_unlabelled: bool = False

    @property
    def is_counted(self) -> bool:
        """Whether it is made from `Counts`, which follow each label at once. The others are fitted afresh."""
        return issubclass(self.model_class, CountModel)

    def from_arrays(self, arrays: dict[str, NDArray[Any]], options: Options) -> Model:
        if issubclass(self.model_class, CountModel):
            return self.model_class(Counts(**arrays), options)
        return self.model_class(**arrays)


KINDS = {
    "tuned": ModelKind(Tuned, figures_from="multinomial", learns_from_unlabelled=True),
    "multinomial": ModelKind(Multinomial, figures_from="multinomial"),
    "bernoulli": ModelKind(Bernoulli, figures_from="bernoulli"),
    "complement": ModelKind(Complement, figures_from="complement"),
    "gaussian": ModelKind(Gaussian, figures_from="gaussian"),
}


def arrays_of(holder: Any) -> dict[str, NDArray[Any]]:
    """The fields of a model, or of any dataclass of arrays. A count model is kept as its counts."""
    if isinstance(holder, CountModel):
        holder = holder.counts
    return {field.name: np.asarray(getattr(holder, field.name)) for field in fields(holder)}
