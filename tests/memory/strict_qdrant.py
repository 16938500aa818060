"""Qdrant's REST API on loopback, which refuses what a server in strict mode refuses.

The rules and the words of each refusal follow Qdrant's administration guide and its source
(`operations/verification`). The client's local mode keeps the points.
"""

import json
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Lock, Thread
from urllib.parse import urlsplit

from pydantic_core import to_json
from qdrant_client import QdrantClient, models


class Refused(Exception):  # noqa: N818
    def __init__(self, status, error, retry_after=None):
        self.status, self.error, self.retry_after = status, error, retry_after


class StrictQdrant(ThreadingHTTPServer):
    """`limits` is every collection's strict mode. `intercept(path)` may raise `Refused`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.limits = {"unindexed_filtering_retrieve": False, "unindexed_filtering_update": False}
        self.store, self.indexes = QdrantClient(":memory:"), defaultdict(set)
        self.lock, self.seen, self.intercept = Lock(), [], lambda path: None

    def __enter__(self):
        Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def answer(self, method, path, body):
        self.seen.append(path)
        self.intercept(path)
        _, _, name, *rest = path.split("/")
        store, action = self.store, (method, "/".join(rest))
        exists = store.collection_exists(name)
        if action == ("GET", "exists"):
            return {"exists": exists}
        if action == ("PUT", ""):
            if exists:
                raise Refused(409, f"Wrong input: Collection `{name}` already exists!")
            return store.create_collection(name, models.CreateCollection(**body).vectors)
        if action == ("DELETE", ""):
            return store.delete_collection(name)
        if not exists:
            raise Refused(404, f"Not found: Collection `{name}` doesn't exist!")
        if action == ("GET", ""):
            info = store.get_collection(name).model_dump()
            info["config"]["strict_mode_config"] = {"enabled": True, **self.limits}
            keyword = {"data_type": "keyword", "points": 0}
            return info | {"payload_schema": dict.fromkeys(self.indexes[name], keyword)}
        if action == ("PUT", "index"):
            self.indexes[name].add(body["field_name"])
            return {"status": "completed"}
        return self._points(name, action, body)

    def _points(self, name, action, body):
        writes = action in (("PUT", "points"), ("POST", "points/delete"))
        self._check(name, writes, body)
        where = body.get("filter") and models.Filter(**body["filter"])
        parts = {"with_payload": body.get("with_payload"), "with_vectors": body.get("with_vector")}
        paging = {"limit": body.get("limit"), "offset": body.get("offset")}
        match action:
            case "PUT", "points":
                self._within("upsert_max_batchsize", len(body["points"]), "upsert limit")
                return self.store.upsert(name, models.PointsList(**body).points)
            case "POST", "points/delete":
                return self.store.delete(name, where or body["points"])
            case "POST", "points":
                return self.store.retrieve(name, body["ids"], **parts)
            case "POST", "points/scroll":
                points, offset = self.store.scroll(name, where, **paging, **parts)
                return {"points": points, "next_page_offset": offset}
            case "POST", "points/query":
                query = models.QueryRequest(**body).query
                return self.store.query_points(name, query, query_filter=where, **paging, **parts)
        raise Refused(404, f"The mock has no {action}.")

    def _check(self, name, writes, body):
        self._within("max_query_limit", body.get("limit", 0), "limit")
        rule = "unindexed_filtering_update" if writes else "unindexed_filtering_retrieve"
        for key in set(_keys(body.get("filter"))) - self.indexes[name]:
            if self.limits.get(rule) is False:
                raise Refused(
                    400,
                    f'Bad request: Index required but not found for "{key}" of one of the '
                    "following types: [keyword]. Help: Create an index for this key or use a "
                    "different filter.",
                )
        kind, cost = "Write" if writes else "Read", len(body.get("points") or body.get("ids") or "")
        if cost > self.limits.get(f"{kind.lower()}_rate_limit", cost):
            raise Refused(
                429,
                f"Rate limiting exceeded: {kind} rate limit exceeded, request larger than rate "
                "limiter capacity, please try to split your request",
            )

    def _within(self, rule, value, name):
        if value > (most := self.limits.get(rule, value)):
            raise Refused(
                400,
                f'Bad request: Limit exceeded {value} > {most} for "{name}". '
                f'Help: Reduce the "{name}" parameter to or below {most}.',
            )


def _keys(condition):
    if isinstance(condition, dict):
        yield from [condition["key"]] if "key" in condition else _keys(list(condition.values()))
    elif isinstance(condition, list):
        for part in condition:
            yield from _keys(part)


class _Handler(BaseHTTPRequestHandler):
    def handle_any(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"] or 0)) or "{}")
        status, retry_after = 200, None
        try:
            with self.server.lock:
                result = self.server.answer(self.command, urlsplit(self.path).path, body)
            reply = {"result": result, "status": "ok"}
        except Refused as refused:
            status, retry_after = refused.status, refused.retry_after
            reply = {"status": {"error": refused.error}}
        self.send_response(status)
        if retry_after is not None:
            self.send_header("Retry-After", retry_after)
        self.end_headers()
        self.wfile.write(to_json(reply | {"time": 0}))

    do_GET = do_PUT = do_POST = do_DELETE = handle_any  # noqa: N815

    def log_message(self, *_):
        pass
