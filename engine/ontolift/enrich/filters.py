"""Narrowing matches to the semantic types that a user wants, and dropping blocked terms."""

from collections.abc import Sequence

from msgspec.structs import replace

from ontolift.enrich.knowledge import Knowledge
from ontolift.enrich.matching.passage import Passage
from ontolift.settings import Settings
from ontolift.text import spelling
from ontolift.text.splitting import split
from ontolift_loaders.errors import OntoliftError
from ontolift_loaders.semantic_groups import GROUP_NAMES, GROUP_OF


class Filter:
    """Applied after the longest match, so "tumor necrosis factor" never yields a disorder."""

    def __init__(self, knowledge: Knowledge, settings: Settings) -> None:
        self._knowledge = knowledge
        self._types = expand_types(settings.types)
        self._blocked_ids = set(knowledge.graph.resolve(settings.blocked_terms).values())
        self._blocked_names = {_spelled(term) for term in settings.blocked_terms}

    def narrow(self, passages: Sequence[Passage]) -> list[list[bool]]:
        """Leave each span its wanted senses, and say which spans have any.

        Spans of unwanted types stay in their passage, where they still are context.
        """
        distinct = {span.senses for passage in passages for span in passage.spans}
        concepts = self._knowledge.concepts(id_ for senses in distinct for id_ in senses.ids)

        def is_wanted(id_: str) -> bool:
            has_type = not self._types or not self._types.isdisjoint(concepts[id_].types)
            return has_type and id_ not in self._blocked_ids

        wanted = {
            senses: replace(senses, ids=tuple(filter(is_wanted, senses.ids))) for senses in distinct
        }
        kept = []
        for passage in passages:
            if self._blocked_names:
                passage.spans = [
                    span
                    for span in passage.spans
                    if _pieces(passage.blanked[span.start : span.end]) not in self._blocked_names
                ]
            kept.append([bool(wanted[span.senses].ids) for span in passage.spans])
            for span in passage.spans:
                span.senses = wanted[span.senses] if wanted[span.senses].ids else span.senses
        return kept


def expand_types(given: Sequence[str]) -> set[str]:
    """The semantic types behind types (T047), groups (DISO) and group names (Disorders)."""
    by_name = {name.upper(): group for group, name in GROUP_NAMES.items()}
    wanted = {by_name.get(type_.upper(), type_.upper()) for type_ in given}
    if unknown := sorted(type_ for type_ in wanted - GROUP_OF.keys()):
        raise OntoliftError(
            f"{', '.join(unknown)} is no semantic type or group. "
            f"Give types such as T047, or groups: {', '.join(GROUP_NAMES)}."
        )
    return {type_ for type_, group in GROUP_OF.items() if type_ in wanted or group in wanted}


def _spelled(term: str) -> str:
    return _pieces(split([term]).blanked)


def _pieces(blanked: str) -> str:
    return " ".join(
        spelling.standard(piece) for word in blanked.split() for piece in spelling.pieces(word)
    )
