"""What mail programs keep under the names of their special folders, and of Gmail's own labels."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

# `all` is Gmail's All Mail, `aside` is mail that nobody sorts, such as drafts, and a `state` is no place at all.
Use = Literal["spam", "inbox", "all", "archive", "trash", "aside", "state"]
Meaning = Use | Literal["opened", "unread"]

# In lower case, with a space for any punctuation.
_NAMES_BY_LANGUAGE: dict[str, dict[Meaning, str]] = {
    "English": {
        "spam": "spam|junk|junk e mail|junk email|junk mail|junkmail|bulk|bulk mail|spam mail|spams",
        "inbox": "inbox",
        "all": "all mail",
        "archive": "archive|archives|archived|ham",
        "trash": "trash|bin|deleted|deleted items|deleted messages",
        "aside": "sent|sent mail|sent items|sent messages|draft|drafts|chat|chats|outbox|unsent messages|templates"
        "|scheduled|unsure",
        "state": "important|starred|snoozed|muted",
        "opened": "opened",
        "unread": "unread",
    },
    "German": {
        "spam": "spamverdacht|unerwünscht|unerwünschte e mail|unerwünschte werbung|junk e mails|spam verdacht",
        "inbox": "posteingang",
        "all": "alle nachrichten|alle e mails",
        "archive": "archiv|archiviert",
        "trash": "papierkorb|gelöschte elemente|gelöschte objekte|gelöscht",
        "aside": "gesendet|gesendete elemente|gesendete objekte|entwurf|entwürfe|postausgang|vorlagen",
        "state": "wichtig|markiert|zurückgestellt",
        "opened": "geöffnet",
        "unread": "ungelesen",
    },
    "French": {
        "spam": "courrier indésirable|courriers indésirables|indésirable|indésirables|pourriel|pourriels",
        "inbox": "boîte de réception",
        "all": "tous les messages",
        "archive": "archivé|archivés",
        "trash": "corbeille|éléments supprimés",
        "aside": "envoyé|envoyés|messages envoyés|éléments envoyés|brouillon|brouillons|boîte d envoi",
        "state": "importants|suivis|messages suivis",
        "opened": "ouvert|ouverts",
        "unread": "non lu|non lus",
    },
    "Spanish": {
        "spam": "correo no deseado|no deseado|correo basura",
        "inbox": "recibidos|bandeja de entrada",
        "all": "todos",
        "archive": "archivo|archivado|archivados",
        "trash": "papelera|elementos eliminados",
        "aside": "enviado|enviados|elementos enviados|borrador|borradores|bandeja de salida",
        "state": "importante|importantes|destacado|destacados",
        "opened": "abierto|abiertos",
        "unread": "no leído|no leídos",
    },
    "Italian": {
        "spam": "posta indesiderata|indesiderata|indesiderato|indesiderati|posta spazzatura",
        "inbox": "posta in arrivo|in arrivo|in entrata",
        "all": "tutti i messaggi",
        "archive": "archivio|archivi|archiviati|archiviato",
        "trash": "cestino|posta eliminata|eliminati|elementi eliminati",
        "aside": "inviati|inviata|posta inviata|bozza|bozze|posta in uscita|modelli",
        "state": "importanti|speciali",
        "opened": "aperto|aperti",
        "unread": "da leggere|non letto|non letti",
    },
    "Portuguese": {
        "spam": "lixo eletrônico|lixo eletrónico|lixo electrónico|e mail de lixo|correio de lixo|indesejado"
        "|indesejados|indesejadas|correio não solicitado|e mail não solicitado|correio eletrónico não solicitado"
        "|correio electrónico não solicitado|correio indesejado",
        "inbox": "caixa de entrada|a receber|entrada",
        "all": "todos os e mails|todo o correio",
        "archive": "arquivo|arquivos|arquivo morto|arquivado|arquivadas|arquivados",
        "trash": "lixeira|lixo|itens excluídos|itens eliminados|caixote do lixo|reciclagem",
        "aside": "enviadas|itens enviados|e mails enviados|correio enviado|rascunho|rascunhos|caixa de saída",
        "state": "com estrela",
        "opened": "aberto|aberta|abertos|abertas",
        "unread": "não lida|não lidas|não lido|não lidos",
    },
    "Dutch": {
        "spam": "ongewenste e mail|ongewenste mail|ongewenste berichten|ongewenst",
        "inbox": "postvak in",
        "all": "alle e mail",
        "archive": "archief|gearchiveerd",
        "trash": "prullenbak|prullenmand|verwijderde items",
        "aside": "verzonden|verzonden items|verzonden berichten|concepten|postvak uit",
        "state": "belangrijk|met ster",
        "opened": "geopend",
        "unread": "ongelezen",
    },
    "Polish": {
        "spam": "wiadomości śmieci|niechciane",
        "inbox": "odebrane|skrzynka odbiorcza",
        "all": "wszystkie",
        "archive": "archiwum|zarchiwizowane",
        "trash": "kosz|elementy usunięte",
        "aside": "wysłane|elementy wysłane|wersje robocze|szkice",
        "state": "ważne|oznaczone gwiazdką",
        "opened": "otwarte",
        "unread": "nieprzeczytane",
    },
    "Czech": {
        "spam": "nevyžádaná pošta|nevyžádaná|nevyžádané|spamový koš",
        "inbox": "doručená pošta|doručené|příchozí",
        "all": "všechny zprávy",
        "trash": "koš|odstraněná pošta",
        "aside": "odeslaná pošta|odeslané|koncepty|rozepsané|pošta k odeslání",
        "state": "důležité|s hvězdičkou",
        "opened": "otevřeno",
        "unread": "nepřečteno",
    },
    "Swedish": {
        "spam": "skräppost|skräp",
        "inbox": "inkorgen|inkorg",
        "all": "alla mail|all e post",
        "archive": "arkiv|arkiverade",
        "trash": "papperskorgen|papperskorg|borttaget|borttagna objekt",
        "aside": "skickat|skickade|utkast|utkorgen",
        "state": "viktigt|stjärnmärkt",
        "opened": "öppnade",
        "unread": "olästa",
    },
    "Norwegian and Danish": {
        "spam": "søppelpost|søppelepost|søppel e post|uønsket e post|uønsket mail|uønsket post|uønsket",
        "inbox": "innboks|indbakke",
        "all": "alle mails",
        "trash": "papirkurv|papirkurven|slettede elementer|slettet post",
        "aside": "sendt|sendte elementer|sendt e post|sendt post|kladder|utboks|udbakke",
        "state": "viktig|vigtig|stjernemerket|stjernemarkeret",
        "opened": "åpnet|åbnet",
        "unread": "ulest|ulæst",
    },
    "Finnish": {
        "spam": "roskaposti",
        "inbox": "saapuneet",
        "trash": "roskakori",
        "aside": "lähetetyt|luonnokset",
        "opened": "avattu",
        "unread": "lukematon",
    },
    "Turkish": {"opened": "açıldı", "unread": "okunmamış"},
    "Russian and Ukrainian": {
        "spam": "спам|нежелательная почта",
        "inbox": "входящие|вхідні",
        "all": "вся почта",
        "archive": "архив|в архиве",
        "trash": "корзина|удаленные|кошик",
        "aside": "отправленные|черновики|надіслані|чернетки",
        "state": "прочитанные|важные|помеченные",
        "opened": "открытые|відкриті",
        "unread": "непрочитанные|непрочитані",
    },
    "Japanese": {
        "spam": "迷惑メール",
        "inbox": "受信トレイ",
        "all": "すべてのメール",
        "archive": "アーカイブ済み|アーカイブ",
        "trash": "ゴミ箱|ごみ箱",
        "aside": "送信済み|送信済みメール|下書き",
        "state": "重要|スター付き",
        "opened": "開封済み",
        "unread": "未読",
    },
    "Chinese": {
        "spam": "垃圾邮件|垃圾郵件",
        "inbox": "收件箱|收件匣",
        "all": "所有邮件",
        "archive": "已归档|已封存",
        "trash": "已删除邮件|垃圾桶",
        "aside": "已发送|已发邮件|草稿|寄件備份",
        "state": "已加星标",
        "opened": "已打开|已開啟",
        "unread": "未读|未讀|未讀取",
    },
    "Korean": {"spam": "스팸함|스팸", "inbox": "받은편지함", "opened": "열림", "unread": "읽지 않음|읽지않음"},
}
_MEANINGS = {
    name: meaning
    for language in _NAMES_BY_LANGUAGE.values()
    for meaning, names in language.items()
    for name in names.split("|")
}
_CATEGORY = re.compile(
    r"(category|kategorie|catégorie|categor[íi]a|categorie|kategoria?|категория|imap) |カテゴリ|类别|類別"
)
_PARENT = re.compile(r"^(inbox[./]|\[(gmail|google mail)\][./]?)(?=.)", re.IGNORECASE)  # as servers put it in front
_NUMBERED = re.compile(r"[\W_]*\d+$")  # "Junk-1", "Sent 2019"
_BACKUP = re.compile(r"(\.(bak|backup|orig|old)|~| copy| \(copy\))$", re.IGNORECASE)


@lru_cache(maxsize=4096)
def _meaning(name: str) -> Meaning | None:
    words = " ".join(re.findall(r"[^\W_]+", _PARENT.sub("", name).lower())).removeprefix("gmail ")
    return "state" if _CATEGORY.match(words) else _MEANINGS.get(words)


def use_of(name: str) -> Use | None:
    """What is kept under a folder's own name, or a Gmail label. None for one of the user's own."""
    meaning = _meaning(name)
    if meaning == "opened" or meaning == "unread":
        return "state"
    return meaning


@lru_cache(maxsize=4096)
def use_of_folder(path: str) -> Use | None:
    """A folder inside Trash or Junk is of that kind too, as is a year inside Archives. One in Inbox is the user's."""
    if is_backup_name(path):
        return "aside"
    *parents, name = _PARENT.sub("", path).split("/")
    above = {use_of(_NUMBERED.sub("", parent)) for parent in parents}
    if "trash" in above:
        return "trash"
    if "aside" in above:
        return "aside"
    stem = _NUMBERED.sub("", name)
    own = use_of(stem)
    if own and own != "state":  # "Important" is a state in Gmail, and elsewhere a folder like any other.
        return own
    if "spam" in above:
        return "spam"
    return "archive" if "archive" in above and not stem else None


def is_backup_name(name: str) -> bool:
    return bool(_BACKUP.search(name))


def is_spam_name(name: str) -> bool:
    return use_of(name) == "spam"


def read_state(tags: Iterable[str]) -> bool | None:
    """Whether Gmail's labels say that a message was read. Mail opened and then marked as unread has both labels."""
    meanings = set(map(_meaning, tags))
    if "unread" in meanings:
        return False
    return True if "opened" in meanings else None
