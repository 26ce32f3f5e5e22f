"""Classifiers of the relation that a sentence states between a treatment and a disease."""
