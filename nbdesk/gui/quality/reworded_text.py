"""A fixed sentence about mail, which speaks of rows while the workspace holds only tables."""

from nbdesk.gui.nouns import nouns_of
from nbdesk.gui.session import Session
from nbdesk.gui.widgets.inert_text import Text


class RewordedText(Text):
    def __init__(self, session: Session, sentence: str, role: str = "", wraps: bool = True) -> None:
        super().__init__("", role, wraps=wraps)
        self._session, self._sentence = session, sentence
        session.changed.connect(self._reword)
        self._reword()

    def _reword(self) -> None:
        self.setText(nouns_of(self._session.snapshot.catalog).reworded(self._sentence))
