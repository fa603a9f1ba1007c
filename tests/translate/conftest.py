import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from termsteady.cli import main

STORY = {
    "The old fisherman left the harbour before dawn.": "Der alte Fischer verließ den Hafen vor Tag.",
    "His daughter baked bread in the small kitchen.": "Seine Tochter backte Brot in der kleinen Küche.",
    "A storm destroyed three houses near the church.": "Ein Sturm zerstörte drei Häuser nahe der Kirche.",
    "The children played football in the garden.": "Die Kinder spielten Fußball im Garten.",
    "Nobody wanted to pay the new tax on wine.": "Niemand wollte die neue Steuer auf Wein zahlen.",
    "In winter the lake is covered with thick ice.": "Im Winter ist der See mit dickem Eis bedeckt.",
}


class Mock(ThreadingHTTPServer):
    """A chat server on loopback. It translates from `phrases`, unless `fault` answers for it."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.phrases = dict(STORY)
        self.fault = lambda text: None
        self.bodies, self.keys = [], []

    @property
    def asked(self):
        return [body["messages"][-1]["content"] for body in self.bodies]

    def translation(self, text):
        for source, target in self.phrases.items():
            text = text.replace(source, target)
        return text

    @staticmethod
    def reply(content, finish="stop", usage=None, **more):
        message = {"role": "assistant", "content": content, **more}
        return 200, {"choices": [{"index": 0, "message": message, "finish_reason": finish}], "usage": usage}

    @staticmethod
    def error(status, message, code=None, headers=()):
        return status, {"error": {"message": message, "code": code}}, *headers

    def handle_error(self, request, client_address):
        """A client that was killed or gave up has hung up."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        mock, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        mock.bodies.append(body)
        mock.keys.append(self.headers["Authorization"])
        text = body["messages"][-1]["content"]
        status, answer, *headers = mock.fault(text) or mock.reply(mock.translation(text))
        self.send_response(status)
        for header in [("Content-Type", "application/json"), ("Retry-After-Ms", "1"), *headers]:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(answer if isinstance(answer, bytes) else json.dumps(answer).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    started = []

    def start():
        started.append(Mock())
        threading.Thread(target=started[-1].serve_forever, args=(0.01,), daemon=True).start()
        return started[-1]

    yield start
    for mock in started:
        mock.shutdown()
        mock.server_close()


@pytest.fixture
def mock(serve):
    return serve()


class Job:
    """The command, on a story that the mock can translate."""

    def __init__(self, folder, mock, capsys):
        self.folder, self.mock, self._capsys = folder, mock, capsys
        self.english, self.german = list(STORY), list(STORY.values())
        self.save("story.txt", "".join(f"{line}\n" for line in STORY))

    def save(self, name, text):
        self.source, self.output = self.folder / name, self.folder / f"de-{name}"
        self.journal = self.folder / f"de-{name}.resume"
        self.source.write_text(text, encoding="utf-8")

    def arguments(self, *flags, repair=False):
        engine = ["--engine", self.mock.url, "--engine-model", "m", *["--no-repair"] * (not repair)]
        return [
            "translate",
            str(self.source),
            "--from",
            "en",
            "--to",
            "de",
            "-o",
            str(self.output),
            *engine,
            *flags,
        ]

    def run(self, *flags, repair=False):
        """The exit status. `mock.asked` then holds this run's requests only."""
        self.mock.bodies.clear()
        status = main(self.arguments(*flags, repair=repair))
        self.out, self.err = self._capsys.readouterr()
        return status

    @property
    def lines(self):
        return self.output.read_text(encoding="utf-8").splitlines()


@pytest.fixture
def job(tmp_path, mock, capsys):
    return Job(tmp_path, mock, capsys)


@pytest.fixture(scope="session")
def story():
    return STORY
