"""Headers that record someone's verdict on a message, or where it was filed. They are never evidence."""

import re
from functools import lru_cache

from nbdesk.mail.mime.headers import Fields, decode_value

# What mail programs add or rewrite as a message is read, tagged and moved.
REWRITTEN = (
    r"status|lines|content-length"
    r"|x-(?:status|keywords|label|t?uidl?|imap(?:base)?|account-key|gmail-labels"
    r"|(?:mozilla|gm-(?:thrid|msgid|labels)|nbdesk|evolution|kmail|offlineimap)[\w-]*+)"
)
_VERDICT_OR_FILING = re.compile(
    # Whole names that say where a message was filed.
    rf"(?:{REWRITTEN}|newsgroups|xref|followup-to|fcc|ironport-.*|x-(?:file-?name|origin|class|category|label.*|tags?|flags?))$"
    # The prefixes of providers and of makers of filters.
    r"|x-(?:gm-|gmail-|ms-exchange-|exchange-|forefront|eop|message-(?:delivery|info|status)|sid-|ymail|yahoofiltered"
    r"|apparently-to|rocket|icl-|apple-(?:action|movetofolder)|ui-(?:out-)?filter|gmx-|barracuda|proofpoint|mimecast"
    r"|ironport|ipas|sophos|pmx|perlmx|tm-?as|trend|kaspersky|klms|kse-|eset|avast|avg|av-|clam|amavis|cmae|cm-|cnfs"
    r"|ctch|vade|vr-|ovh-|brightmail|symantec|mcafee|nai-|fireeye|fe-|assp|declude|rbl|dnsbl|dcc|razor|pyzor|sa-"
    r"|pstn|mlf-|canit|mdav|asg-|bitdefender|drweb|text-classification|sieve|quarantine|suspicious"
    r"|talos|sbrs|sendergroup|cloud-security|sasi|imss|mdid|mailman-rule)"
    # Telling words, anywhere in a name.
    r"|.*(?:spam|junk|virus|phish|malware|bogo|bayes|crm114|popfile|scann|filter|folder|verdict|classif|score"
    r"|(?:black|white|gr[ae]y|block|allow)list|-[sbp]cl\b)"
)
_SCORE = re.compile(r"(?:score|hits|spamicity)=(-?\d+(?:\.\d+)?)")
_SAYS_SPAM = re.compile(r"yes|true|spam|junk", re.I)
_SAYS_HAM = re.compile(r"no\b|false|ham|innocent|whitelisted|good", re.I)
_FILTERS = {
    "x-spam-status": "SpamAssassin",
    "x-spam-flag": "SpamAssassin",
    "x-bogosity": "Bogofilter",
    "x-dspam-result": "DSPAM",
    "x-crm114-status": "CRM114",
    "x-text-classification": "POPFile",
    "x-spambayes-classification": "SpamBayes",
    "x-spam": "Rspamd",
}
_SPAM_CONFIDENCE = "x-ms-exchange-organization-scl"
_LOWEST_SPAM_CONFIDENCE = 5  # from here up, Exchange delivers to the junk folder
_VERDICT_CHARS = 200  # The names of the tests that matched may follow at length.
_VERDICT_HEADERS = frozenset([*_FILTERS, _SPAM_CONFIDENCE])


@lru_cache(maxsize=4096)
def is_evidence(name: str) -> bool:
    """Whether a header, named in lower case, may be learned from."""
    return not _VERDICT_OR_FILING.match(name)


def other_verdict(fields: Fields) -> str:
    """What another filter said, such as "SpamAssassin: spam (score 7.1)"."""
    if fields.keys().isdisjoint(_VERDICT_HEADERS):
        return ""
    for name, program in _FILTERS.items():
        if value := decode_value(fields.get(name, "")[:_VERDICT_CHARS]):
            verdict = _verdict(value)
            score = _SCORE.search(value)
            return f"{program}: {verdict} (score {score[1]})" if score else f"{program}: {verdict}"
    if level := re.match(r"-?[0-9]\b", fields.get(_SPAM_CONFIDENCE, "")):
        verdict = "spam" if int(level[0]) >= _LOWEST_SPAM_CONFIDENCE else "not spam"
        return f"Microsoft Exchange: {verdict} (level {level[0]})"
    return ""


def _verdict(value: str) -> str:
    if _SAYS_SPAM.match(value):
        return "spam"
    return "not spam" if _SAYS_HAM.match(value) else "unsure"
