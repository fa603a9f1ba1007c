"""Sends requests to an engine: each one once, a bounded number at a time, and every answer to the journal."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from termsteady.errors import TermsteadyError
from termsteady.languages import Language
from termsteady.report.progress import tracked
from termsteady.translate.engine import Answer, Engine, Rejected, Request, Unavailable
from termsteady.translate.faults import fault
from termsteady.translate.journal import Journal, key_of

_OUTAGE = 8  # requests in a row with no answer, after which the rest would only wait for the same


class Asker:
    def __init__(self, engine: Engine, journal: Journal, languages: tuple[Language, Language]) -> None:
        self._engine, self._journal, self._languages = engine, journal, languages
        self._identity = f"{engine.traits.identity} {languages[0].code} {languages[1].code}"
        self._lock = threading.Lock()
        self._unanswered = 0
        self._stopped = False
        self.sent = 0

    def ask(
        self, requests: Sequence[Request], is_last_try: Callable[[Request, Rejected], bool]
    ) -> dict[Request, Answer]:
        """The rejection of a last try is not kept, so that the next run tries again."""
        traits = self._engine.traits
        order = list(dict.fromkeys(requests))
        if traits.batch_size > 1:
            order.sort(key=lambda request: -sum(map(len, request.texts)))  # less padding
        kept = {request: self._journal.get(key_of(self._identity, request)) for request in order}
        answers: dict[Request, Answer] = {request: answer for request, answer in kept.items() if answer}
        # A model's rounding depends on the batch, so a resumed run must form the very same ones.
        batches = (
            order[start : start + traits.batch_size] for start in range(0, len(order), traits.batch_size)
        )
        missing = [own for batch in batches if (own := [r for r in batch if r not in answers])]

        pool = ThreadPoolExecutor(traits.concurrency)
        try:
            done = pool.map(lambda batch: list(self._send(batch, is_last_try)), missing)
            arrived = (item for batch in done for item in batch)
            answers.update(tracked(arrived, sum(map(len, missing)), "Translating"))
        finally:
            pool.shutdown(cancel_futures=True)  # what is under way is paid for, so it is waited for
        return answers

    def _send(
        self, batch: list[Request], is_last_try: Callable[[Request, Rejected], bool]
    ) -> Iterator[tuple[Request, Answer]]:
        if self._stopped:
            return
        try:
            given = self._engine.translate(batch)
            with self._lock:  # the word splitters are not made for threads
                answers = {r: self._checked(r, answer) for r, answer in zip(batch, given, strict=True)}
            self._journal.add(
                {
                    key_of(self._identity, request): answer
                    for request, answer in answers.items()
                    if isinstance(answer, list)
                    or (isinstance(answer, Rejected) and not is_last_try(request, answer))
                }
            )
        except BaseException:
            self._stopped = True
            raise
        yield from answers.items()

    def _checked(self, request: Request, answer: Answer) -> Answer:
        self.sent += 1
        self._unanswered = self._unanswered + 1 if isinstance(answer, Unavailable) else 0
        if isinstance(answer, Unavailable) and self._unanswered >= _OUTAGE:
            raise TermsteadyError(f"{_OUTAGE} requests in a row failed: {answer.reason}. Try again later.")
        if isinstance(answer, list):
            return fault(request.texts, "\n".join(answer), self._languages) or answer
        return answer
