import io
import zipfile

import pytest

from termsteady.document import Edit
from termsteady.formats import read

CHAPTER = "<html><head><title>T</title></head><body>{}</body></html>"
WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


class Bench:
    """Saves a sample under a name, reads it and fixes it."""

    def __init__(self, folder):
        self.folder = folder

    def save(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, name, content, **options):
        return read(self.save(name, content), **options)

    def texts(self, name, content, **options):
        return [segment.text for segment in self.read(name, content, **options).segments]

    @staticmethod
    def edits(file, old, new):
        edits = [
            Edit(index, start, start + len(old), new)
            for index, segment in enumerate(file.segments)
            for start in range(len(segment.text))
            if segment.text.startswith(old, start)
        ]
        assert edits, f"{old!r} was not read"
        return edits

    def editable(self, name, content, old="Mirra", new="Mira"):
        file = self.read(name, content)
        return [file.editable(edit) for edit in self.edits(file, old, new)]

    def fixed(self, name, content, old="Mirra", new="Mira", **options):
        """The output after every editable `old` became `new`: text for text, bytes for bytes."""
        file = self.read(name, content, **options)
        output = self.folder / f"fixed-{name}"
        file.write(filter(file.editable, self.edits(file, old, new)), output)
        return output.read_bytes().decode() if isinstance(content, str) else output.read_bytes()

    @staticmethod
    def zipped(members):
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, content in members.items():
                method = zipfile.ZIP_STORED if name == "mimetype" else zipfile.ZIP_DEFLATED
                archive.writestr(zipfile.ZipInfo(name, (2020, 1, 2, 3, 4, 6)), content, method)
        return buffer.getvalue()

    @staticmethod
    def unzipped(data):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    def epub(self, *bodies, extra=None):
        """The manifest and the archive list the chapters backwards: only the spine has their order."""
        numbers = range(1, len(bodies) + 1)
        items = "".join(
            f'<item id="c{n}" href="text/ch%20{n}.xhtml" media-type="application/xhtml+xml"/>'
            for n in reversed(numbers)
        )
        spine = "".join(f'<itemref idref="c{n}"/>' for n in numbers)
        return self.zipped(
            {
                "mimetype": "application/epub+zip",
                "META-INF/container.xml": '<container><rootfile full-path="OPS/book.opf"/></container>',
                "OPS/book.opf": '<package><manifest><item id="toc" href="toc.ncx" '
                f'media-type="application/x-dtbncx+xml"/>{items}</manifest><spine>{spine}</spine></package>',
                "OPS/cover.png": b"\x89PNG\0Mirra",
                **{f"OPS/text/ch {n}.xhtml": CHAPTER.format(bodies[n - 1]) for n in reversed(numbers)},
                **(extra or {}),
            }
        )

    def docx(self, body, footnotes=""):
        def relations(kind, target):
            return (
                f'<Relationships><Relationship Type="{RELATION}/{kind}" Target="{target}"/></Relationships>'
            )

        return self.zipped(
            {
                "_rels/.rels": relations("officeDocument", "/word/document.xml"),
                "word/_rels/document.xml.rels": relations("footnotes", "footnotes.xml"),
                "word/document.xml": f'<w:document xmlns:w="{WORD}"><w:body>{body}</w:body></w:document>',
                "word/footnotes.xml": f'<w:footnotes xmlns:w="{WORD}">{footnotes}</w:footnotes>',
            }
        )


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


@pytest.fixture(scope="module")
def lasting_bench(tmp_path_factory):
    """Hypothesis runs many examples on one fixture."""
    return Bench(tmp_path_factory.mktemp("bench"))
