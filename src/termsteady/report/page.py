"""One self-contained HTML page that works offline, made of package files and JSON data."""

import base64
import hashlib
import html
import json
from importlib import resources


def render(title: str, data: object, *files: str) -> str:
    """Joins `files` of this package: .html makes the body, .css the style and .js one script, in order.

    The script finds `data` in the constant `DATA`. Users' text reaches the page only there and in the
    title, so it stays text as long as the script never assigns it to `innerHTML`.
    """
    body, style, script = (_joined(files, suffix) for suffix in (".html", ".css", ".js"))
    script = f'"use strict";\nconst DATA = JSON.parse(document.getElementById("data").textContent);\n{script}'
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    # The browser itself then keeps the page off the network, and runs no script but this one.
    policy = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    # Without "<", no text can close the element or open a comment in it.
    payload = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    page = f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>{html.escape(title)}</title>
<link rel="icon" href="data:,">
<style>{style}</style>
</head>
<body>
{body}
<script type="application/json" id="data">{payload}</script>
<script>{script}</script>
</body>
</html>
"""
    # A file name that is not valid in the system's encoding brings lone surrogates, which UTF-8 cannot hold.
    return page.encode(errors="replace").decode()


def _joined(files: tuple[str, ...], suffix: str) -> str:
    folder = resources.files("termsteady.report")
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in files if name.endswith(suffix))
