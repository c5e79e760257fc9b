"""Allowing for labels that would make the tuned model take good mail for spam."""

from dataclasses import replace

import numpy as np

from nbdesk.arrays import Floats, Indices, Mask, run_sums
from nbdesk.bayes.guards import Guard, Guards
from nbdesk.bayes.holdout import HeldOut, good_labels_wanted
from nbdesk.bayes.model import Examples, spam_leads
from nbdesk.bayes.sampling import stratified
from nbdesk.bayes.tuned.features import STEP_BITS, kinds
from nbdesk.bayes.tuned.training_set import TrainingSet
from nbdesk.bayes.tuned.tuned_model import Tuned
from nbdesk.text.keys import Field

Z_99 = 2.33  # standard deviations, within which 99 % of a normal distribution lies
STUDENT_TERM = 2.4  # Z_99 × (1 + this ÷ degrees of freedom) is close to Student's t
FEWEST_FOR_A_SPREAD = 10  # good labels; with fewer beside much spam, nothing is called spam
OUT_OF_REACH = 1e9  # a lead that no message has
MOST_OF_A_LEAD = 0.25  # of usual spam, that is put down to its being commoner
FEWEST_ASKED_FOR = 5
FIRST_ASKED_FOR = 20

MOST_COMPARED = 1000  # messages of each kind, for their recipients
FEWEST_COMPARED = 30
LEAST_SHARED_RECIPIENTS = 0.02  # the share of spam that is sent to an address that good mail is sent to as well
SPAM_GIVEN_UP = 0.2  # where only spam can vouch for a verdict, its least typical part is left unsure
LEAST_TYPICAL_SPAM = 4  # ÷ the number of good labels: the share that is left unsure where those are scarce


def cautious(
    model: Tuned, held: HeldOut, examples: Examples, training_set: TrainingSet
) -> tuple[Tuned, HeldOut, Guards]:
    """The model and its held-out scores, with any unearned lead taken from spam, and the model's guards."""
    guards = Guards(held.known_share, searches_passages=True)
    if examples.is_spam.all() or not examples.is_spam.any():
        return model, held, guards

    leads, is_spam = spam_leads(held.scores.values, examples.is_spam), examples.is_spam[held.truth(examples)]
    wanted = good_labels_wanted(examples)
    head_start = _head_start(leads, is_spam, held, examples)
    leads -= head_start
    if is_spam.any() and _is_from_another_account(examples, training_set):
        least_lead = float(np.quantile(leads[is_spam], SPAM_GIVEN_UP))
        guards = replace(guards, spam_guard=Guard.OTHER_ACCOUNT, least_spam_lead=least_lead)
    elif wanted:
        asked_for = _labels_to_ask_for(wanted, examples.good_and_spam[0])
        least_lead = _beyond_good_mail(leads[~is_spam], leads[is_spam])
        guards = replace(
            guards, spam_guard=Guard.FEW_GOOD_LABELS, least_spam_lead=least_lead, good_labels_wanted=asked_for
        )
    shift = head_start * (examples.is_spam.mean() - examples.is_spam)
    held = HeldOut(held.ids, replace(held.scores, values=held.scores.values + shift))
    return replace(model, prior=model.prior + shift), held, guards


def _head_start(leads: Floats, is_spam: Mask, held: HeldOut, examples: Examples) -> float:
    """The lead that spam owes only to having more labels than good mail. The first two go by held-out message.

    It has two sources. Spam is the likelier class beforehand. And most common words have been seen in spam alone, which
    moves held-out good mail and spam alike toward spam.
    """
    good, spam = examples.good_and_spam
    if spam <= good or is_spam.all() or not is_spam.any():
        return 0.0
    from_being_commoner = np.log(spam / good) / held.calibration(examples).sharpness
    from_being_commoner = min(from_being_commoner, MOST_OF_A_LEAD * leads[is_spam].mean())
    middle = (leads[~is_spam].mean() + leads[is_spam].mean()) / 2
    from_common_words = middle * (1 - good / spam)
    return float(max(from_being_commoner, from_common_words, 0))


def _labels_to_ask_for(wanted: int, good_labels: int) -> int:
    """All that it takes to lift the guard or, where that is many, enough to help: as many again."""
    next_step = max(FIRST_ASKED_FOR, good_labels)
    return max(min(wanted, next_step), FEWEST_ASKED_FOR)


def _beyond_good_mail(good_leads: Floats, leads_of_spam: Floats) -> float:
    """A lead that only 1 in 100 further good messages would reach, judging by so few (a prediction bound).

    A few labels miss whole kinds of good mail, so the least typical spam is given up too.
    """
    count = len(good_leads)
    if count < FEWEST_FOR_A_SPREAD:
        return OUT_OF_REACH
    deviations = Z_99 * (1 + STUDENT_TERM / (count - 1)) * np.sqrt(1 + 1 / count)
    bound = good_leads.mean() + deviations * good_leads.std(ddof=1)
    return float(max(bound, np.quantile(leads_of_spam, min(LEAST_TYPICAL_SPAM / count, SPAM_GIVEN_UP))))


def _is_from_another_account(examples: Examples, training_set: TrainingSet) -> bool:
    """Then the model learns to tell the accounts apart, and held-out labels cannot show it."""
    is_recipient = kinds(training_set.keys) == Field.RECIPIENT
    is_spam = np.isin(examples.labels[examples.ids], examples.spam_classes)
    good_terms, good_lengths = _terms(training_set, examples.only(examples.ids[~is_spam]))
    spam_terms, spam_lengths = _terms(training_set, examples.only(examples.ids[is_spam]))
    gets_good_mail = np.zeros(len(is_recipient), bool)
    gets_good_mail[good_terms] = True
    addressed_good = _holding(is_recipient, good_terms, good_lengths)
    addressed_spam = _holding(is_recipient, spam_terms, spam_lengths)
    shared = _holding(is_recipient & gets_good_mail, spam_terms, spam_lengths)
    return min(addressed_good, addressed_spam) >= FEWEST_COMPARED and shared < LEAST_SHARED_RECIPIENTS * addressed_spam


def _terms(training_set: TrainingSet, examples: Examples) -> tuple[Indices, Indices]:
    row, lengths = training_set.joined(stratified(examples, MOST_COMPARED))
    return np.right_shift(row, STEP_BITS, dtype=np.intp), lengths


def _holding(is_wanted: Mask, terms: Indices, lengths: Indices) -> int:
    """How many messages hold any wanted term."""
    return int(np.count_nonzero(run_sums(is_wanted.take(terms), lengths, np.int32)))
