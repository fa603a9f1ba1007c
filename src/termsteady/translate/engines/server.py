"""An OpenAI-compatible server, through the official client."""

import os
import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

import regex

from termsteady.errors import TermsteadyError
from termsteady.extras import from_extra
from termsteady.languages.base import UNSPACED
from termsteady.translate.engine import Answer, Rejected, Request, Traits, Unavailable
from termsteady.translate.engines import Tags
from termsteady.translate.engines.prompt import instructions, system_message, translation_in
from termsteady.translate.options import TranslateOptions

with from_extra("translate", "Translating with a server"):
    import openai

_KEY = "OPENAI_API_KEY"
_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")
_TOO_LONG = re.compile(
    r"too (large|long)|context[ _](size|length|window)|maximum context|exceed_context", re.I
)
_FILTERED = re.compile(r"content[ _](filter|policy|management)|data_inspection|invalid_prompt", re.I)
# No tokenizer needs fewer tokens than these matches, give or take a tenth.
_TOKEN = regex.compile(rf"(?V1)[{UNSPACED}]{{1,3}}|[\w--[{UNSPACED}]]+|[^\w\s]+")
_SMALLEST_CONTEXT = 200  # tokens: a lower count means that the server does not count, not that it cut
_LONGEST_MESSAGE = 300


class Server:
    def __init__(self, url: str, tags: Tags, options: TranslateOptions) -> None:
        self._url, self._tags = url.rstrip("/"), tags
        host = _host(url)
        if not options.engine_model:
            raise TermsteadyError(f"Name the model that {url} should use, with --engine-model.")
        self._key = os.environ.get(_KEY, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise TermsteadyError(f"{_KEY} holds characters that no key has. Set it again.")
        given = {
            "model": options.engine_model,
            "temperature": options.temperature,
            "max_tokens": options.max_tokens,
        }
        # Some models refuse a temperature and some a length, so each is sent only if the user asks.
        self._settings: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
        # Text goes to the given address alone: not where it redirects, nor to a proxy if it is this machine.
        transport = openai.DefaultHttpxClient(follow_redirects=False, trust_env=not _LOOPBACK.fullmatch(host))
        self._client = openai.OpenAI(
            base_url=self._url, api_key=self._key or "none", timeout=options.timeout, http_client=transport
        )
        # A reply that `max_tokens` cut off is split, so a change in it spoils no answer that was kept.
        identity = repr([self._url, options.engine_model, options.temperature, instructions(tags)])
        self.traits = Traits(identity, concurrency=options.concurrency, instructed=True)

    def translate(self, requests: Sequence[Request]) -> list[Answer]:
        return [self._ask(request) for request in requests]

    def _ask(self, request: Request) -> Answer:
        system, user = system_message(request, self._tags), "\n".join(request.texts)
        try:
            reply = self._client.chat.completions.create(
                messages=[{"role": "system", "content": system}, {"role": "user", "content": user}],
                **self._settings,
            )
            return _answer(reply, request, len(_TOKEN.findall(f"{system} {user}")))
        except openai.APITimeoutError:
            return Unavailable("the server did not answer in time (see --timeout)")
        except openai.APIConnectionError as error:
            raise TermsteadyError(
                f"Cannot reach {self._url} ({self._quoted(error.__cause__ or error)}). "
                "Check the address, and that the server is running."
            ) from None
        except openai.APIStatusError as error:
            return self._refusal(error)
        except (openai.APIError, AttributeError, TypeError, ValueError):  # the client checks no reply's shape
            raise TermsteadyError(
                f"{self._url} does not answer as an OpenAI-compatible server. Its base URL may end in /v1."
            ) from None

    def _refusal(self, error: openai.APIStatusError) -> Answer:
        status, body = error.status_code, str(error.body)
        message = error.body.get("message", body) if isinstance(error.body, dict) else body
        reason = f"the server answered {status} ({self._quoted(message)})"
        if "insufficient_quota" in body or status == 402:
            advice = "The account's quota is used up: add to it."
        elif status in (401, 403):
            advice = f"Check the key in {_KEY}."
        elif status == 413 or _TOO_LONG.search(body):
            return Rejected(reason, too_long=True)
        elif _FILTERED.search(body):
            return Rejected(reason)
        elif status >= 500 or status in (408, 409, 429):
            return Unavailable(reason)
        elif status < 400:
            advice = "Redirections are not followed: give --engine the new address if you trust it."
        else:
            advice = (
                "Check --engine-model and the other settings, and whether the base URL should end in /v1."
            )
        raise TermsteadyError(f"{self._url}: {reason}. {advice}") from None

    def _quoted(self, message: object) -> str:
        """A server may repeat the key, and its words must not drive the terminal."""
        text = str(message).replace(self._key, "[key]") if self._key else str(message)
        return "".join(filter(str.isprintable, " ".join(text.split())))[:_LONGEST_MESSAGE]


def _host(url: str) -> str:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.port != 0 and not parts.query
    except ValueError:
        valid = False
    # The address is not repeated here, since what is wrong with it may be a password.
    if not (valid and parts.hostname) or parts.username or parts.password:
        raise TermsteadyError(
            f"Give --engine a base URL of the form http://HOST:PORT/v1. A key goes in {_KEY}."
        )
    return parts.hostname


def _answer(reply: Any, request: Request, fewest_tokens: int) -> Answer:
    read = getattr(reply.usage, "prompt_tokens", None) or 0
    if _SMALLEST_CONTEXT <= read < 0.9 * fewest_tokens:
        return Rejected(f"the server read only {read} tokens of the request", too_long=True)
    if not reply.choices:
        return Rejected("the answer was empty")
    choice = reply.choices[0]
    if choice.finish_reason == "length":
        return Rejected("the answer was cut off at the server's length limit", too_long=True)
    if choice.finish_reason == "content_filter" or choice.message.refusal:
        return Rejected("the server's content filter refused it")
    return [translation_in(choice.message.content or "", request)]
