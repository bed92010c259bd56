"""One student's practice session: what they chose, what they did, and what should come next."""

import random
import secrets
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from lstm_sym.errors import InputError
from lstm_sym.exercises.model import DIFFICULTIES
from lstm_sym.exercises.topics import topic_names
from lstm_sym.practice.attempt import Attempt
from lstm_sym.practice.drill import Link, forms_for

_MOST_ATTEMPTS = 2_000
_USUAL_CELLS = ("lstm", "lstm", "lstm", "rnn")
# The shares of an exercise's points at which the next one gets harder, and below which it gets easier.
_WENT_WELL, _WENT_BADLY = 0.8, 0.5


class TopicScore(NamedTuple):
    """The points earned in a topic's scored exercises, out of the `most` that they could earn."""

    topic: str
    exercises: int
    earned: float
    most: float


@dataclass
class Learner:
    """One student's choices and attempts. An empty choice of topics, cell or difficulty allows any."""

    lang: str = "en"
    topics: tuple[str, ...] = ()
    cell: str = ""
    difficulty: str = ""
    pasted: str = ""
    attempts: dict[Link, Attempt] = field(default_factory=dict)  # in the order they were opened

    def attempt_at(self, link: Link) -> Attempt:
        """The attempt at this exercise, begun now if need be. The oldest is forgotten when there are too many."""
        if link not in self.attempts and len(self.attempts) >= _MOST_ATTEMPTS:
            del self.attempts[next(iter(self.attempts))]
        return self.attempts.setdefault(link, Attempt())

    def next_link(self) -> Link:
        """Chooses the next exercise: the topic that is due first, in its least used form. Ties go by chance."""
        cell = self.cell or random.choice(_USUAL_CELLS)
        possible = [
            topic
            for topic in self.topics or topic_names()
            if any(forms_for(topic, cell, each) for each in DIFFICULTIES)
        ]
        if not possible:
            raise InputError("none of these topics has exercises on this cell")
        topic = min(random.sample(possible, len(possible)), key=lambda topic: self._due(topic, len(possible)))
        wanted = DIFFICULTIES.index(self.difficulty) if self.difficulty else self._level(topic)
        nearest = sorted(DIFFICULTIES, key=lambda each: abs(DIFFICULTIES.index(each) - wanted))
        difficulty, forms = next((each, forms) for each in nearest if (forms := forms_for(topic, cell, each)))
        used = Counter(link.form for link in self.attempts if link.topic == topic)
        form = min(random.sample(forms, len(forms)), key=lambda form: used[form.name])
        return another_like(Link(topic=topic, form=form.name, cell=cell, difficulty=difficulty, code=""))

    def _due(self, topic: str, topics: int) -> float:
        """The turn at which a topic should come up again: soon if it went badly, late if it went well."""
        turns = [(turn, attempt) for turn, (link, attempt) in enumerate(self.attempts.items()) if link.topic == topic]
        if not turns:
            return len(self.attempts) - 0.5
        turn, attempt = turns[-1]
        share = attempt.earned / attempt.most if attempt.most else 0.5
        return turn + 2 + share * 2 * topics

    def _level(self, topic: str) -> int:
        """The topic's next level: one up after an exercise that went well, one down after one that went badly."""
        for link, attempt in reversed(self.attempts.items()):
            if link.topic == topic and attempt.most:
                share = attempt.earned / attempt.most
                level = DIFFICULTIES.index(link.difficulty)
                if share >= _WENT_WELL:
                    return min(level + 1, len(DIFFICULTIES) - 1)
                if share < _WENT_BADLY:
                    return max(level - 1, 0)
                return level
        return 0

    def scores(self) -> list[TopicScore]:
        """The score in each topic that was tried, the weakest first."""
        found = []
        for topic in topic_names():
            if done := [attempt for link, attempt in self.attempts.items() if link.topic == topic and attempt.most]:
                earned, most = sum(each.earned for each in done), sum(each.most for each in done)
                found.append(TopicScore(topic=topic, exercises=len(done), earned=earned, most=most))
        return sorted(found, key=lambda score: score.earned / score.most)

    def mistakes(self) -> list[tuple[str, int]]:
        """Each mistake and the number of exercises in which it was made, the commonest first."""
        return Counter(
            mistake for attempt in self.attempts.values() for mistake in sorted(attempt.mistakes)
        ).most_common()


def another_like(link: Link) -> Link:
    """A link to the same kind of exercise, with new numbers."""
    return link._replace(code=secrets.token_hex(4))
