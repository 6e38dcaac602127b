"""A Hub on this machine, with as much of its HTTP API as the real client needs to publish and download."""

import base64
import hashlib
import json
import re
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

from huggingface_hub import constants, hf_api
from transformers.utils import hub as transformers_hub

USER, WRITER, READER = "me", "may-write", "may-only-read"


@dataclass
class Repository:
    private: bool = True
    files: dict = field(default_factory=dict)  # of main
    branches: dict = field(default_factory=dict)  # the others' files, by name; a pull request is one too
    commits: dict = field(default_factory=dict)

    def at(self, revision):
        return {"main": self.files, **self.branches, **self.commits}.get(revision)

    def commit_of(self, files):
        name = digest(repr(sorted((name, digest(content)) for name, content in files.items())).encode())
        self.commits[name] = dict(files)
        return name


class Hub(dict):
    """Repositories by name. While `outage` holds a status, it is the answer to every request."""

    outage = None

    def put(self, name, folder):
        """Hold a folder's files as a public repository."""
        files = (path for path in folder.rglob("*") if path.is_file())
        self[name] = Repository(
            False, {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
        )
        return name


def digest(content):
    return hashlib.sha1(content).hexdigest()


def missing(what):
    return 404, {"error": f"{what} not found"}, {"X-Error-Code": f"{what}NotFound"}


class Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def respond(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, content, *headers = self.answer(self.server.hub, urlsplit(self.path), body)
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in dict(*headers, **{"Content-Length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_GET = do_HEAD = do_POST = do_PUT = respond

    def answer(self, hub, url, body):
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        writes = self.command in ("POST", "PUT") or url.path.endswith("/auth-check/write")
        if hub.outage:
            return hub.outage, {"error": "Try again later"}
        if url.path == "/api/validate-yaml":
            return 200, {}
        if writes and token != WRITER:
            return (403 if token == READER else 401), {"error": "This needs a token that may write"}
        if url.path == "/api/whoami-v2":
            return 200, {"name": USER}
        if url.path == "/api/repos/create":
            wanted = json.loads(body)
            name = f"{wanted['organization'] or USER}/{wanted['name']}"
            status = 409 if name in hub else 200
            hub.setdefault(name, Repository(wanted.get("visibility") == "private"))
            return status, {"url": f"{self.server.url}/{name}"}
        route = re.fullmatch(r"(?:/api/models)?/([^/]+/[^/]+)/?([^/]*)/?([^/]*)/?(.*)", url.path)
        name, action, revision, file = map(unquote, route.groups())
        if name not in hub or (hub[name].private and token not in (WRITER, READER)):
            return missing("Repo")
        return self.act(name, hub[name], action, revision or "main", file, "create_pr" in url.query, body)

    def act(self, name, repository, action, revision, file, as_pull_request, body):
        if action == "auth-check":
            return 200, {}
        if action == "settings":
            repository.private = json.loads(body)["visibility"] == "private"
            return 200, {}
        if action == "branch":
            if " " in revision:
                return 400, {"error": "Invalid branch name"}
            if repository.at(revision) is not None:
                return 409, {"error": "Reference already exists"}
            repository.branches[revision] = dict(repository.files)
            return 200, {}
        if (files := repository.at(revision)) is None:
            return missing("Revision")
        if action == "preupload":
            modes = {"uploadMode": "regular", "shouldIgnore": False}
            return 200, {"files": [{"path": each["path"], **modes} for each in json.loads(body)["files"]]}
        if action == "commit":
            if as_pull_request:
                files = repository.branches["refs/pr/1"] = dict(files)
            for line in map(json.loads, body.splitlines()):
                if line["key"] == "file":
                    files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
                elif line["key"] == "deletedFile" and files.pop(line["value"]["path"], None) is None:
                    return missing("Entry")
        commit = repository.commit_of(files)
        if action == "commit":
            page = f"{self.server.url}/{name}"
            return 200, {
                "commitUrl": f"{page}/commit/{commit}",
                "commitOid": commit,
                "pullRequestUrl": f"{page}/discussions/1",
            }
        if action == "resolve":
            status, content, headers = (
                (200, files[file], {"ETag": digest(files[file])}) if file in files else missing("Entry")
            )
            return status, content, headers | {"X-Repo-Commit": commit}
        if action == "tree":
            inside = {path: content for path, content in files.items() if path.startswith(file)}
            entries = [
                {"type": "file", "path": path, "size": len(content), "oid": digest(content)}
                for path, content in inside.items()
            ]
            return (200, entries) if entries or not file else missing("Entry")
        siblings = [{"rfilename": path} for path in files]
        return 200, {"id": name, "private": repository.private, "sha": commit, "siblings": siblings}


class Server(ThreadingHTTPServer):
    request_queue_size = 64  # the client downloads in parallel, and a refused connection waits a second


@contextmanager
def serving(monkeypatch, home):
    """Yield an empty Hub, with the client logged in to it, and with a cache of its own in `home`."""
    with Server(("127.0.0.1", 0), Handler) as server:
        server.hub, server.url = Hub(), f"http://127.0.0.1:{server.server_port}"
        server.hub.cache = home / "hub"
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.setenv("HF_TOKEN", WRITER)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        # The client read the environment when it was imported.
        for name, value in {
            "ENDPOINT": server.url,
            "HUGGINGFACE_CO_URL_TEMPLATE": server.url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(server.hub.cache),
            "HF_TOKEN_PATH": str(home / "token"),
            "HF_HUB_OFFLINE": False,
        }.items():
            monkeypatch.setattr(constants, name, value)
        monkeypatch.setattr(hf_api.api, "endpoint", server.url)
        monkeypatch.setattr(transformers_hub, "_hf_api", None)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server.hub
        finally:
            server.shutdown()
