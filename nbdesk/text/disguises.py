"""Words that look like other words: by invisible characters, letters of another alphabet, or ornamental letters.

Look-alike letters are replaced only in a word that mixes alphabets, so real Russian and Greek stay as they are.
"""

import re
import unicodedata
from contextlib import suppress
from functools import cache, lru_cache

# These constants are the insides of character classes.
# Unicode's default-ignorable characters, less the Hangul fillers, which show as a gap.
INVISIBLE = (
    "\u00ad\u034f\u061c\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff"
    "\ufff0-\ufffb\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
)
FILLERS = "\u115f\u1160\u3164\uffa0"
ENCLOSED_LETTERS = "Ⓐ-ⓩ🄰-🅉🅐-🅩🅰-🆉"  # Unicode counts these as symbols.
_OVERLAYS = "\u0305\u0332-\u0338\u20d2-\u20ea"  # lines and frames that are drawn through or around a letter
_SMALL_CAPITALS = "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡʏᴢ"

_LATIN = "A-Za-zÀ-ÖØ-öø-\u024f\u1e00-\u1eff"
_GREEK = "\u0370-\u03ff\u1f00-\u1fff"
_CYRILLIC = "\u0400-\u052f"
# Armenian, Georgian, Cherokee, Canadian syllabics, Coptic, Tifinagh and Lisu, which have many look-alikes too.
_OTHERS = "\u0530-\u058f\u10a0-\u10ff\u13a0-\u167f\uab70-\uabbf\u2c80-\u2cff\u2d30-\u2d7f\ua4d0-\ua4ff"

_IS_INVISIBLE = re.compile(f"[{INVISIBLE}]")
_OVERLAY = re.compile(f"(?<=\\w)[{_OVERLAYS}]+")
_ORNAMENTAL = re.compile(f"[{_SMALL_CAPITALS}{ENCLOSED_LETTERS}ɑɡɩ]")
_ALPHABETS = {
    "Latin": re.compile(f"[{_LATIN}]"),
    "Cyrillic": re.compile(f"[{_CYRILLIC}]"),
    "Greek": re.compile(f"[{_GREEK}]"),
    "other": re.compile(f"[{_OTHERS}]"),
}
_NOT_LATIN = re.compile(f"[{_GREEK}{_CYRILLIC}{_OTHERS}]")
_EVERYDAY_LETTERS = {"Cyrillic": "абвгдеёжзийклмнопрстуфхцчшщъыьэюяії", "Greek": "αβγδεζηθικλμνξοπρστυφχψω"}
_PHONETIC = {"ɑ": "a", "ɡ": "g", "ɩ": "i"}
_STAND_INS = str.maketrans("ғǫ", "fq")  # for the two small capitals that most fonts lack
# A soft hyphen marks where a word may be broken, and other scripts need joiners to be spelled right.
_LETTER = f"[{_LATIN}{_GREEK}{_CYRILLIC}]"
_SPLIT_INVISIBLY = re.compile(f"{_LETTER}(?!\u00ad{_LETTER})[{INVISIBLE}]++{_LETTER}")
_TECHNICAL = re.compile(r"[A-Z\d]++[α-ω]|[α-ωΔΩ][A-Z\d]++")  # such as "TNFα" and "ΔT"
_ALIKE_IN_ASCII = str.maketrans("01i|", "olll")
_MAX_LABEL_CHARS = 63  # of one part of a domain


def undisguised(word: str) -> str:
    """The word in the ordinary letters that a reader takes it for. Its case is kept."""
    word = ordinary(word)
    return word if word.isascii() else _in_one_alphabet(_unadorned(word))


def ordinary(text: str) -> str:
    """Less invisible characters, and with wide, bold and other styled letters as plain ones."""
    return unicodedata.normalize("NFKC", _IS_INVISIBLE.sub("", text))


def is_disguised(word: str) -> bool:
    """Whether invisible characters split a word, or letters of another alphabet stand in for its own.

    Ornamental letters, such as bold ones and small capitals, are no disguise: the reader sees that they are unusual.
    """
    if word.isascii():
        return False
    if _SPLIT_INVISIBLY.search(word):
        return True
    plain = _unadorned(ordinary(word))
    return _in_one_alphabet(plain) != plain


def skeleton(name: str) -> str:
    """What a name or a domain looks like, after Unicode's UTS #39. Two that have one skeleton can pass for each other.

    It is only for comparing: "PayPal", "paypa1" and the same in Cyrillic letters all give "paypal", but "mail" gives
    "mall". Accents count for nothing, and a domain may be given in punycode.
    """
    letters = _unadorned(ordinary(".".join(map(_from_punycode, name.split(".")))))
    latin = "".join(letter if letter.isascii() else _latin_for(letter) or letter for letter in letters)
    bare = "".join(part for part in unicodedata.normalize("NFD", latin.casefold()) if not unicodedata.combining(part))
    return " ".join(bare.translate(_ALIKE_IN_ASCII).replace("rn", "m").replace("vv", "w").split())


def _from_punycode(label: str) -> str:
    if label.lower().startswith("xn--") and len(label) <= _MAX_LABEL_CHARS:
        with suppress(UnicodeError):
            return label[len("xn--") :].lower().encode("ascii").decode("punycode")
    return label


def _unadorned(word: str) -> str:
    word = _OVERLAY.sub("", word)
    return _ORNAMENTAL.sub(_plain_letter, word).translate(_STAND_INS) if _ORNAMENTAL.search(word) else word


def _plain_letter(ornamental: re.Match[str]) -> str:
    """Its name ends in the letter, as "LATIN LETTER SMALL CAPITAL A" does."""
    return _PHONETIC.get(ornamental[0]) or unicodedata.name(ornamental[0])[-1].lower()


def _in_one_alphabet(word: str) -> str:
    """A word that mixes alphabets, in the one that can spell it all. Of several, that which has most of it already."""
    if not _NOT_LATIN.search(word):
        return word
    counts = {name: len(letters.findall(word)) for name, letters in _ALPHABETS.items()}
    used = [name for name, count in counts.items() if count]
    if len(used) < 2 or _TECHNICAL.fullmatch(word):
        return word
    for alphabet in sorted(used, key=lambda name: -counts[name]):
        letters = [_look_alike_in(alphabet, letter) for letter in word]
        if all(letters):
            return "".join(letters)
    return word


@lru_cache(maxsize=4096)
def _look_alike_in(alphabet: str, letter: str) -> str:
    """Empty if the alphabet has none."""
    if alphabet == "other":
        return ""
    if not letter.isalpha() or _ALPHABETS[alphabet].match(letter):
        return letter
    latin = letter if _ALPHABETS["Latin"].match(letter) else _latin_for(letter)
    return latin if alphabet == "Latin" else _by_latin(alphabet).get(latin, "")


@cache
def _by_latin(alphabet: str) -> dict[str, str]:
    letters = _EVERYDAY_LETTERS[alphabet] + _EVERYDAY_LETTERS[alphabet].upper()
    return {_latin_for(letter): letter for letter in letters if _latin_for(letter)}


@lru_cache(maxsize=4096)
def _latin_for(letter: str) -> str:
    """The Latin letter that this one looks like; empty if there is none."""
    parts = unicodedata.normalize("NFD", letter)
    base, accents = parts[0], parts[1:]
    latin = base if base.isascii() else _confusable_letter(base)
    # Cyrillic "т" and "к" are their capitals made small. Greek "μ" is not, and "μg" must not become "mg".
    if not latin and base.islower() and base != "μ":
        latin = _confusable_letter(base.upper()).lower()
    return unicodedata.normalize("NFC", latin + accents) if latin else ""


def _confusable_letter(letter: str) -> str:
    from confusable_homoglyphs.confusables import confusables_data

    for found in confusables_data.get(letter, ()):
        latin: str = found["c"]
        if len(latin) == 1 and latin.isascii() and latin.isalpha():
            return "I" if latin == "l" and letter.isupper() else latin  # Unicode files every upright stroke under "l".
    return ""
