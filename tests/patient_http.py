"""httpx, set up for a test's own site.

Its own five seconds of patience run out on a busy machine, and loading the public authorities
costs more than most pages.
"""

from functools import partial

import httpx

# ruff: noqa: TID251

_OPTIONS = {"timeout": 60, "trust_env": False, "verify": False}

Client = partial(httpx.Client, **_OPTIONS)
get = partial(httpx.get, **_OPTIONS)
post = partial(httpx.post, **_OPTIONS)
