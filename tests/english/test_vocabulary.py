import pytest

from contractcheck.english import verbs
from contractcheck.english.failure import claims_success, may_explain_failure, speaks_of_failure
from contractcheck.english.nouns import has_direction, senses_of
from contractcheck.english.words import stem


@pytest.mark.parametrize("words", ["cancel cancels cancelled", "reply replies replied", "id ids", "save saves saving"])
def test_inflections_share_a_stem(words):
    assert len(set(map(stem, words.split()))) == 1


@pytest.mark.parametrize("name", ["activity_list", "terminal_get", "subscriber_list"])
def test_a_noun_that_is_akin_to_a_write_is_not_the_verb(name):
    assert verbs.named_verb(name) in verbs.READ_VERBS


def test_no_verb_has_two_effects():
    assert not verbs.READ_VERBS & verbs.WRITE_VERBS
    assert not verbs.ADDING & (verbs.EDITING | verbs.UNDOING)
    assert not verbs.LIGHT_WRITES & verbs.STRONG_WRITES


def test_an_abbreviation_has_the_senses_of_its_word():
    assert senses_of("msg") == senses_of("messages")
    assert senses_of("src") & senses_of("from_account")
    assert has_direction("dest") and not has_direction("amount")


def test_a_key_may_explain_a_failure_without_naming_one():
    assert speaks_of_failure("errorCode") and not speaks_of_failure("status_code")
    assert may_explain_failure("status_code") and not may_explain_failure("postal_code")


def test_any_trouble_outweighs_a_word_of_success():
    assert claims_success("Order cancelled.")
    assert not claims_success("Order cancelled.", "The refund was denied.")
