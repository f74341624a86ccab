"""Talks to Elasticsearch or OpenSearch through its own official client, and manages the indexes behind the alias."""

import secrets
from collections.abc import Sequence
from typing import Any

from stratamem._cluster.forward_index import ANALYSIS
from stratamem._cluster.required import required
from stratamem._cluster.search import bodies
from stratamem._cluster.search.bodies import Json
from stratamem._schemas.errors import InvalidInputError, UnavailableError
from stratamem._schemas.settings import ClusterSettings

_WRITE_SUFFIX = "-w"


class SearchError(UnavailableError):
    def __init__(self, cause: str, status: int | None = None) -> None:
        super().__init__(f"the search server failed: {cause}")
        self.http_status = status


class SearchServer:
    def __init__(self, settings: ClusterSettings, timeout: float) -> None:
        self._settings = settings
        self.alias = settings.search_alias
        hosts = [url.strip() for url in required(settings, "search_url").split(",")]
        if not all(url.startswith(("http://", "https://")) for url in hosts):
            raise InvalidInputError("settings: cluster.search_url must look like https://host:9200")
        connect = _elasticsearch if settings.search_client == "elasticsearch" else _opensearch
        try:
            self._client, self._errors = connect(settings, hosts, timeout)
        except (ValueError, OSError) as error:
            raise InvalidInputError(f"settings: cluster.search_url: {error}") from None

    def _call(self, method: Any, **arguments: Any) -> Json:
        try:
            response = method(**arguments)
        except self._errors as error:
            # The error's own text may repeat a request or a URL's password.
            status = getattr(error, "status_code", None)
            status = status if isinstance(status, int) else None
            raise SearchError(f"{type(error).__name__}{f' ({status})' if status else ''}", status) from error
        body: Json = getattr(response, "body", response)
        return body

    def search(self, space_id: int, requests: Sequence[bodies.Search], also: str = "") -> list[Json]:
        """Run searches inside one space, in one round trip."""
        # The same copy of the shard answers all of a space's searches, so they see the same refresh.
        header = {"index": self.alias, "routing": str(space_id), "preference": f"space-{space_id}"}
        lines = [line for request in requests for line in (header, request.inside(space_id))]
        wanted = "status,error.type,timed_out,_shards.failed,hits.hits.sort,aggregations" + also
        paths = ",".join(f"responses.{path}" for path in wanted.split(","))
        responses: list[Json] = self._call(self._client.msearch, body=lines, filter_path=paths)["responses"]
        for response in responses:
            if "error" in response:
                raise SearchError(response["error"]["type"], response.get("status"))
            if response["timed_out"] or response["_shards"]["failed"]:
                raise SearchError("it gave partial results")
        return responses

    def documents(self, space_id: int, after: int, count: int) -> list[Json]:
        """A space's documents in the order of their keys, with their versions and fields."""
        request = bodies.documents(after, count)
        [response] = self.search(space_id, [request], ",hits.hits._version,hits.hits.fields")
        return list(response.get("hits", {}).get("hits", ()))

    def spaces(self, after: str | None, count: int) -> dict[str, int]:
        """A page of the spaces in the index, with how many documents each has."""
        answer = self._call(self._client.search, index=self.alias, body=bodies.spaces(after, count))
        return {bucket["key"]["space"]: bucket["doc_count"] for bucket in answer["aggregations"]["spaces"]["buckets"]}

    def delete_spaces(self, names: Sequence[str]) -> int:
        body = bodies.of_spaces(names)
        return int(self._call(self._client.delete_by_query, index=self.alias, body=body, refresh=True)["deleted"])

    def refresh(self) -> None:
        self._call(self._client.indices.refresh, index=self.alias)

    def bulk(self, target: str, lines: Sequence[Json]) -> list[Json]:
        """Each action's result. Writing through an alias keeps a deleted index from coming back with no mapping."""
        answer = self._call(self._client.bulk, body=lines, index=target + _WRITE_SUFFIX, require_alias=True)
        return [result for item in answer["items"] for result in item.values()]

    def checkpoint(self, target: str, space_id: int) -> tuple[int, int]:
        """How far an index has been told of a space, refreshed or not."""
        try:
            marker = self._call(self._client.get, index=target, id=bodies.marker_id(space_id), routing=str(space_id))
        except SearchError as error:
            if error.http_status == 404:
                return 0, 0
            raise
        return marker["_source"]["done_revision"], marker["_source"]["done_key"]

    def indexes(self) -> dict[str, bool]:
        """Our indexes, and for each whether searches go to it."""
        found = self._call(self._client.indices.get_alias, index=f"{self.alias}-*")
        ours = {name: about["aliases"] for name, about in found.items() if name + _WRITE_SUFFIX in about["aliases"]}
        return {name: self.alias in aliases for name, aliases in sorted(ours.items())}

    def targets(self) -> list[str]:
        """The indexes that this release writes to: two while one is being rebuilt."""
        return [name for name in self.indexes() if name.startswith(self._prefix)]

    @property
    def _prefix(self) -> str:
        return f"{self.alias}-v{ANALYSIS}-"

    def create_index(self, *, serving: bool) -> str:
        name = self._prefix + secrets.token_hex(4)
        aliases = [name + _WRITE_SUFFIX, self.alias] if serving else [name + _WRITE_SUFFIX]
        body = bodies.new_index(self._settings.search_shards, self._settings.search_replicas, aliases)
        self._call(self._client.indices.create, index=name, body=body)
        return name

    def serve(self, name: str) -> None:
        """Point the alias at this index alone, in one step."""
        self._call(self._client.indices.refresh, index=name)
        others = [other for other, serving in self.indexes().items() if serving and other != name]
        actions = [{"remove": {"index": other, "alias": self.alias}} for other in others]
        actions.append({"add": {"index": name, "alias": self.alias}})
        self._call(self._client.indices.update_aliases, body={"actions": actions})

    def delete_index(self, name: str) -> None:
        self._call(self._client.indices.delete, index=name)

    def close(self) -> None:
        self._client.close()


_Connected = tuple[Any, tuple[type[Exception], ...]]


def _login(settings: ClusterSettings) -> tuple[str, str] | None:
    return (settings.search_username, required(settings, "search_password")) if settings.search_username else None


def _elasticsearch(settings: ClusterSettings, hosts: list[str], timeout: float) -> _Connected:
    import elasticsearch

    options: Json = {"ca_certs": str(settings.search_ca_file)} if settings.search_ca_file else {}
    if settings.search_api_key:
        options["api_key"] = required(settings, "search_api_key")
    client = elasticsearch.Elasticsearch(
        hosts,
        basic_auth=_login(settings),
        request_timeout=timeout,
        max_retries=len(hosts),
        # The client would send a 429 again at once, when it asks for a pause.
        retry_on_status=(502, 503, 504),
        connections_per_node=64,
        **options,
    )
    return client, (elasticsearch.ApiError, elasticsearch.TransportError)


def _opensearch(settings: ClusterSettings, hosts: list[str], timeout: float) -> _Connected:
    import opensearchpy

    if settings.search_api_key:
        raise ValueError("OpenSearch takes cluster.search_username and search_password, not an API key")
    options: Json = {"ca_certs": str(settings.search_ca_file)} if settings.search_ca_file else {}
    client = opensearchpy.OpenSearch(
        hosts, http_auth=_login(settings), timeout=timeout, max_retries=len(hosts), pool_maxsize=64, **options
    )
    return client, (opensearchpy.OpenSearchException,)
