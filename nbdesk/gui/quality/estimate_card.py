"""How often the unlabelled mail is sorted rightly, and the offer of a spot check."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame

from nbdesk.bayes.evaluation.lottery import FEWEST_FOR_A_FIGURE
from nbdesk.gui.widgets.controls import button
from nbdesk.gui.widgets.inert_text import Text
from nbdesk.gui.widgets.layout import column, row
from nbdesk.gui.widgets.roles import styled
from nbdesk.workspace.quality.estimate import Estimate


class EstimateCard(QFrame):
    def __init__(self, spot_check: Callable[[int], object]) -> None:
        super().__init__()
        self._wanted = FEWEST_FOR_A_FIGURE
        self.headline, self.basis = Text(role="heading"), Text(role="soft")
        self.check = button("Spot check…", lambda: spot_check(self._wanted))
        words = column(self.headline, self.basis)
        styled(self, "card").setLayout(row(words, self.check, margins=14, spacing=20, grows=words))
        self.hide()

    def show_estimate(self, estimate: Estimate | None) -> None:
        self.setVisible(estimate is not None and estimate.unlabelled > 0)
        if estimate:
            self._wanted = estimate.checks_wanted or min(FEWEST_FOR_A_FIGURE, estimate.unlabelled)
            self.check.setToolTip(f"Label some {estimate.noun}s that are drawn at random")
            self.headline.setText(estimate.title())
            self.basis.setText(estimate.basis())
