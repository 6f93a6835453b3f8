"""Asking every route and every call as one caller, about things that are really there."""

import gzip
import re
from itertools import product
from typing import get_args
from urllib.parse import parse_qsl, urlencode

import grpc
from fastapi.dependencies.utils import get_flat_params
from fastapi.routing import APIRoute, iter_route_contexts
from google.protobuf import message_factory

from arena.address import Address
from arena.server.access.limits import Throttle
from arena.server.api.server import METHODS
from arena.server.site.app import create_site
from arena.server.site.visits import AdminVisit, StaffVisit
from tests import patient_http

_LIST = re.compile(r"/(games|replays.jsonl.gz|tv|present|entries)$")
_GUARDS = [get_args(visit)[1].dependency for visit in (StaffVisit, AdminVisit)]


def saved(store):
    return {key: store.redis.execute_command("DUMP", key) for key in store.redis.keys("*")}


def go_back(store, state):
    with store.redis.pipeline() as batch:
        batch.flushall()
        for key, value in state.items():
            batch.restore(key, 0, value)
        batch.execute()


def requests_of(store, path_values, queries, for_staff=True):
    """Every route, with each of `path_values` in each blank, and each list with each query.

    Requests that must get the same answer are made once. So a list is sent only the parts of a
    query that it takes, and a staff route refuses anyone else before it reads its blanks.
    """
    site, found = create_site(store, Address("localhost:1"), Throttle()), set()
    for route in iter_route_contexts(site.routes):
        if not isinstance(route.original_route, APIRoute):  # those are made without the store
            continue
        blanks, [method] = re.findall(r"\{(\w+)", route.path), route.methods
        fillings = list(product(*(path_values.get(blank, ["1"]) for blank in blanks)))
        takes = {parameter.alias for parameter in get_flat_params(route.dependant)}
        is_list = method == "GET" and _LIST.search(route.path)
        asked = {
            urlencode([pair for pair in parse_qsl(query) if pair[0] in takes])
            for query in (queries if is_list else ())
        }
        is_refused = not for_staff and any(d.call in _GUARDS for d in route.dependant.dependencies)
        for values, query in product(fillings[:1] if is_refused else fillings, asked | {""}):
            filled = re.sub(r"\{[^}]+\}", "{}", route.path).format(*values)
            found.add((method, f"{filled}?{query}" if query else filled))
    return sorted(found)


def messages_for(method, namings):
    """An empty request, and one for each naming, which gives values for fields by their names."""
    kind = message_factory.GetMessageClass(method.input_type)
    found = [kind()]
    for values in namings:
        found.append(message := kind())
        for field in method.input_type.fields:
            value = values.get(field.name)
            if value is None:
                continue
            if field.message_type:
                getattr(message, field.name).name = value
            elif field.is_repeated:
                getattr(message, field.name).append(value)
            elif isinstance(value, type(getattr(message, field.name))):
                setattr(message, field.name, value)
    return sorted({message.SerializeToString() for message in found})


def everything_seen(store, requests, namings, site, target, token):
    """Each answer as text. Whatever a request changes is put back before the next."""
    seen, state = {}, saved(store)
    headers = {"Origin": site, "Accept": "text/html"}
    headers |= {"Authorization": f"Bearer {token}"} if token else {}
    with patient_http.Client(base_url=site, headers=headers) as client:
        for method, path in requests:
            form = (
                {"ladder": "cup", "tournament": "cup", "bot": "ada"} if method == "POST" else None
            )
            reply = client.request(method, path, data=form)
            assert reply.status_code < 500, path
            is_packed = reply.headers.get("content-type") == "application/gzip"
            body = gzip.decompress(reply.content).decode() if is_packed else reply.text
            seen[method, path] = f"{reply.status_code} {body}"
            client.cookies.clear()
            if method == "POST" and not reply.is_error:
                go_back(store, state)
    with grpc.insecure_channel(target, [("grpc.enable_http_proxy", 0)]) as channel:
        for name, method in METHODS.items():
            # A stream of requests costs a thread, and on the wire it is the same as one request.
            call = channel.unary_stream(
                f"/{method.containing_service.full_name}/{method.name}",
                response_deserializer=message_factory.GetMessageClass(
                    method.output_type
                ).FromString,
            )
            for request in messages_for(method, namings):
                metadata = [("authorization", f"Bearer {token}")] if token else []
                try:
                    seen[name, request] = str(list(call(request, 60, metadata)))
                    if not method.name.startswith(("Get", "List")):
                        go_back(store, state)
                except grpc.RpcError as error:
                    seen[name, request] = f"{error.code()} {error.details()}"
    return seen
