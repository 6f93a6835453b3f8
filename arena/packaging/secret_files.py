"""Files that usually hold passwords or keys. A bot can read them at home, but no upload has any."""

import re
from collections.abc import Iterable

_SECRET = re.compile(
    r"""(^|/)(
        \.(ssh|aws|gnupg|kube)/
      | ( [^/]*\.(env|pem|key|ppk|p12|pfx|token|invite)
        | \.env[.-](?!(example|sample|template)$)[^/]+
        | \.(envrc|netrc|npmrc|pypirc|pgpass|git-credentials) | _netrc
        | id_(rsa|dsa|ecdsa|ed25519)
        | (\.?secrets?|credentials|kaggle)\.(json|toml|ya?ml)
      )$
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_MOST_NAMED = 10


def is_secret(path: str) -> bool:
    return bool(_SECRET.search(path))


def secrets_left_out(paths: Iterable[str]) -> list[str]:
    """What to tell the author of a bot that has these files, if anything."""
    found = sorted(filter(is_secret, paths))
    more = f" and {len(found) - _MOST_NAMED:,} more" * (len(found) > _MOST_NAMED)
    said = (
        f"The upload leaves out {', '.join(found[:_MOST_NAMED])}{more}, because such files usually "
        "hold secrets. If the bot needs one that holds none, give it another name."
    )
    return [said] if found else []
