"""Model-written sentences. Marks follow a mention: ! negated, ? uncertain, @ someone else's."""

import re

import pytest

NEGATION = """
No fever!, cough! or rash!, but headache.
No fever!, cough!, rash!.
Denies fever!, chills, and cough!.
Denies: fever!, cough!
Denies:⏎- fever!⏎- cough!⏎Has gout.
There was no fever!. Cough persisted.
There was no fever!, and cough improved.
No fever!, mild cough.
No fever!, headache present.
She had no fever! and aspirin was given.
No fever! and cough! were seen.
No clinical signs of pneumonia! or gout!.
No history of myocardial infarction! (MI!) or asthma!.
(no fever!), cough and rash
Those without gout! had headache.
Without aspirin!, gout worsens.
She didn't have asthma! in addition to gout.
She has never had asthma!.
Aspirin was not associated with rash!.
Aspirin did not cause rash!.
None of the patients developed thrombosis!.
The film failed to show pneumonia!.
Heparin, but not aspirin!, reduced thrombosis.
Heparin but not aspirin! reduces thrombosis.
Heparin, not aspirin!, lowers pain.
Neither heparin! nor aspirin! reduced pain.
She is not asthmatic!.
non-asthmatic! adults with gout
Cough persisted, but fever! and rash! were absent.
She had cough and fever! was absent.
Myocardial infarction! was ruled out.
Thrombosis! did not occur.
Signs of gout! were not observed.
The HIV! test was negative.
HIV!-negative adults with gout
Nausea! absent.
The lung was negative for pneumonia! and thrombosis!.
They were pain! free.
pain!-free adults with gout
Asthma!: No⏎Hypertension: Yes
Smoker: no⏎hypertension: yes
Asthma: Yes Gout!: No Hypertension: Yes
Asthma!⇥NO⏎Gout⇥YES
Asthma: no cough!
No fever!⏎Hypertension for years
no fever!⏎hypertension: yes
She has no⏎fever! or⏎cough!.
NO EVIDENCE OF PNEUMONIA!
She did NOT have fever!.
She has NO fever!.
NO relieves angina pectoris.
She does not take any tablets for her hypertension.
adults with or without gout
adults with and without gout
not only fever but also cough
There was no significant change of pain.
There was no pain relief.
No drug reduced pain.
Aspirin did not prevent thrombosis.
There was no aspirin-induced asthma!.
Patients with gout were excluded.
Gout was not found to respond.
migraine without aura and headache
"""
DOUBT = """
Possible pneumonia? and a cough.
possible gout? or thrombosis?, with fever
Rule out myocardial infarction?.
R/O pneumonia?
Gout? could not be ruled out.
Gout? is not excluded.
We cannot rule out gout?.
Pneumonia? is suspected.
The film is suspicious for pneumonia?.
This may represent gout?.
This may be consistent with gout?.
Asthma?: unknown
the possible role of aspirin in gout
Aspirin may reduce pain.
They were more likely to have gout.
"""
SOMEONE_ELSE = """
Her mother had asthma@ and gout@.
Her mother had asthma@, but she has gout.
His older brother died of a heart attack@. He has gout.
Family history of breast cancer@; has gout.
No family history of breast cancer!@.
Family history: asthma@, gout@⏎Medication: aspirin
Mother: breast cancer@
Her father had no gout!@.
She has gout, and there is asthma@ in her sister.
Her mother says that she has fever.
We studied mothers with asthma.
We describe a mother with asthma.
Her mother brought her in for fever.
"""


def sentences(block):
    return [line.replace("⏎", "\n").replace("⇥", "\t") for line in block.splitlines() if line]


@pytest.mark.parametrize("marked", sentences(NEGATION + DOUBT + SOMEONE_ELSE))
def test_a_cue_reaches_its_own_mentions_and_no_others(enrich, marked):
    text = re.sub("[!?@]", "", marked)
    mentions = enrich(text).mentions
    for one in reversed(mentions):
        marks = "!" * one.negated + "?" * one.uncertain + "@" * one.other_person
        text = text[: one.end] + marks + text[one.end :]
    assert mentions
    assert text == marked


def test_a_shouted_denial_is_not_nitric_oxide(found):
    assert found("NO EVIDENCE OF PNEUMONIA") == [("PNEUMONIA", "pneumonia")]
    assert found("Asthma: NO") == [("Asthma", "asthma")]
    assert found("NO synthesis") == [("NO", "nitric-oxide")]
