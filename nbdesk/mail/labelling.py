"""Where the labels of an import come from."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from nbdesk.mail.record import Filing, Record

Use = Literal["spam", "inbox", "archive", "aside", "state"]

# Folder names of the common mail programs and Gmail's system labels, in English, German, French, Spanish, Italian,
# Portuguese, Dutch, Polish, Swedish, Russian, Japanese and Chinese.
_NAMES: dict[Use, str] = {
    "spam": "spam|junk|junk e mail|junk email|junk mail|junkmail|bulk|bulk mail|spam mail|spams|spamverdacht"
    "|unerwünscht|courrier indésirable|indésirables|pourriel|pourriels|correo no deseado|no deseado|correo basura"
    "|posta indesiderata|indesiderata|lixo eletrônico|lixo eletrónico|e mail de lixo|ongewenste e mail|ongewenst"
    "|wiadomości śmieci|skräppost|uønsket e post|uønsket mail|roskaposti|спам|нежелательная почта"
    "|迷惑メール|垃圾邮件|垃圾郵件|스팸함|스팸",
    "inbox": "inbox|posteingang|boîte de réception|recibidos|bandeja de entrada|posta in arrivo|caixa de entrada"
    "|postvak in|odebrane|inkorgen|inkorg|входящие|受信トレイ|收件箱|收件匣|받은편지함",
    "archive": "archive|archives|archived|all mail|ham|archiv|archiviert|alle nachrichten|archivé|archivés"
    "|tous les messages|archivo|archivado|archivados|todos|archivio|archiviati|archiviato|tutti i messaggi|arquivo"
    "|arquivado|arquivadas|arquivados|todos os e mails|archief|gearchiveerd|alle e mail|archiwum|zarchiwizowane"
    "|arkiv|arkiverade|архив|в архиве|вся почта|アーカイブ済み|アーカイブ|すべてのメール|已归档|所有邮件|已封存",
    "aside": "sent|sent mail|sent items|sent messages|draft|drafts|chat|chats|trash|bin|deleted|deleted items"
    "|deleted messages|outbox|unsent messages|templates|scheduled|unsure"
    "|gesendet|gesendete elemente|gesendete objekte|entwurf|entwürfe|papierkorb|gelöschte elemente|postausgang"
    "|envoyé|envoyés|messages envoyés|éléments envoyés|brouillon|brouillons|corbeille|éléments supprimés"
    "|enviado|enviados|enviadas|elementos enviados|borrador|borradores|papelera|elementos eliminados"
    "|inviati|posta inviata|bozza|bozze|cestino|posta eliminata|itens enviados|rascunho|rascunhos|lixeira|lixo"
    "|verzonden|verzonden items|concepten|prullenbak|verwijderde items|wysłane|wersje robocze|kosz"
    "|skickat|utkast|papperskorgen|отправленные|черновики|корзина|удаленные"
    "|送信済み|送信済みメール|下書き|ゴミ箱|已发送|已发邮件|草稿|已删除邮件|寄件備份|垃圾桶",
    "state": "opened|unread|important|starred|snoozed|muted|geöffnet|ungelesen|wichtig|markiert|zurückgestellt"
    "|ouvert|ouverts|non lu|non lus|importants|suivis|messages suivis|abierto|abiertos|no leído|no leídos"
    "|importante|importantes|destacado|destacados|aperto|aperti|da leggere|non letto|non letti|importanti|speciali"
    "|aberto|aberta|abertos|abertas|não lida|não lidas|não lido|não lidos|com estrela"
    "|geopend|ongelezen|belangrijk|met ster|otwarte|nieprzeczytane|ważne|oznaczone gwiazdką"
    "|öppnade|olästa|viktigt|stjärnmärkt|открытые|прочитанные|непрочитанные|важные|помеченные"
    "|開封済み|未読|重要|スター付き|已打开|未读|已加星标|已開啟|未讀取",
}
_USES = {name: use for use, names in _NAMES.items() for name in names.split("|")}
_CATEGORY = re.compile(
    r"(category|kategorie|catégorie|categor[íi]a|categorie|kategoria?|категория|imap) |カテゴリ|类别|類別"
)


@lru_cache(maxsize=4096)
def use_of(name: str) -> Use | None:
    """What a mail program keeps under this folder name or Gmail label; None for one of the user's own."""
    plain = " ".join(re.findall(r"[^\W_]+", name.lower())).removeprefix("gmail ")
    return _USES.get(plain) or ("state" if _CATEGORY.match(plain) else None)


def is_spam_name(name: str) -> bool:
    return use_of(name) == "spam"


class Labelling(Struct, frozen=True):
    """`columns` takes a table's own labels and gives mail none. Under `folders` and `gmail` tables keep theirs too."""

    kind: Literal["columns", "none", "one", "folders", "gmail", "mapping"] = "columns"
    name: str = ""  # the class, for `one`
    folders: dict[str, str] = {}  # for `mapping`, the class by folder path; an absent one gives no label
    tags: dict[str, str] = {}  # by Gmail label
    values: dict[str, str] = {}  # by label cell
    read_only: frozenset[str] = frozenset()  # folders and tags whose unread mail is left to be sorted

    def label(self, record: Record, filing: Filing) -> tuple[str | None, bool]:
        """The class, and whether that is firm. It is not for unread mail in a `read_only` place."""
        if self.kind in ("none", "one"):
            return (self.name if self.kind == "one" else None), True
        if record.cells:
            return (self.values.get(record.label or "") if self.kind == "mapping" else record.label), True
        if self.kind == "columns":
            return None, True
        place: str | None
        if self.kind == "gmail":
            name = place = _own_tag(filing.tags)
        elif self.kind == "folders":
            name, place = record.folder.rpartition("/")[2] or None, record.folder
        elif filing.tags:
            place = self._mapped_tag(filing.tags)
            name = self.tags.get(place or "")
        else:
            name, place = self.folders.get(record.folder), record.folder
        return name, not (filing.is_read is False and place in self.read_only)

    def _mapped_tag(self, tags: Sequence[str]) -> str | None:
        uses = [(use_of(tag), tag) for tag in tags]
        for rank in ("spam", "aside", None, "state", "inbox", "archive"):
            ranked = [tag for use, tag in uses if use == rank]
            mapped = next((tag for tag in ranked if tag in self.tags), None)
            # Spam that is not mapped must not become ham through another of its tags, and no more may sent mail.
            if mapped or (ranked and rank in ("spam", "aside")):
                return mapped
        return None


def _own_tag(tags: Sequence[str]) -> str | None:
    return next(filter(is_spam_name, tags), None) or next((tag for tag in tags if _is_own(tag)), None)


def _is_own(tag: str) -> bool:
    return use_of(tag) is None or tag.lower() == "ham"
