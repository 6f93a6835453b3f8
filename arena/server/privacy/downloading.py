"""A zip of what the arena holds about one person."""

import json
from collections import defaultdict
from collections.abc import Iterator

from arena.enums import BotKind
from arena.proto_json import as_document
from arena.server.access.callers import Caller
from arena.server.access.calls import answers
from arena.server.access.directory import Directory
from arena.server.bots import profiles
from arena.server.privacy.traces import parts_about, rewrite, traces_of
from arena.server.results import exports
from arena.server.results.visibility import Visibility
from arena.server.store import Store, keys
from arena.v1.things_pb2 import Member

_GAMES = "`arena replay download --bot NAME` and each bot's page give that bot's games."


@answers("Membership.ExportPersonalData")
def personal_data(store: Store, caller: Caller, name: str = "") -> Iterator[bytes]:
    """It is what that person may see, whoever asks, so it gives no hidden result away."""
    own = caller.as_admin() if name else caller.as_member()
    people = Directory(store)
    member = people.find(name or own.key, caller, removed=None)
    reader = Caller(member)
    bots = [profiles.bot_details(store, reader, bot.name) for bot in people.bots_of(member)]
    document = _rows_of(store, member) | {"bots": bots, "games": _GAMES}
    document["rulings"] = [
        ruling
        for ruling in Visibility(store, reader).rulings()
        if member.key in (ruling.by_key, *store.rulings.details_of(ruling).readers)
    ]
    names = {details.bot.name for details in bots}
    document["challenges"] = [
        {"id": each.id, "bot": each.bot, "opponent": each.opponent, "created_at": each.created_at}
        for each in store.challenges.all()
        if each.bot.name in names
    ]
    document["announcements"] = [a for a in store.announcements.all() if a.by_key == member.key]
    document["rules"] = store.announcements.rules.get_many(a.version for a in member.accepted_rules)
    text = json.dumps(document, indent=2, ensure_ascii=False, default=as_document)
    files = {"data.json": iter([text.encode()])}
    for details in bots:
        bot = details.bot.name
        files[f"logs/{bot}.txt"] = iter([profiles.read_log(store, reader, bot).encode()])
        for version in details.versions if details.bot.kind == BotKind.UPLOAD else ():
            if store.bots.files_of(bot, version.number).ListFields():
                filename, pieces = exports.source(store, reader, bot, version.number)
                files[f"bots/{filename}"] = pieces
    return exports.zipped(store, files)


def _rows_of(store: Store, member: Member) -> dict[str, object]:
    """By table: their own rows, and their part of any row that they share."""
    traces, found = traces_of(store, member.key), defaultdict[str, list[object]](list)
    for row in traces.own:
        if (message := row.read()) is not None:
            rewrite(message, lambda _, field, text: "" if field.endswith("digest") else text)
            found[row.table].append(message)
    for row in traces.with_key:
        # The rulings come through Visibility, which knows what has yet to be released.
        if row.table != keys.RULING_DETAILS and (message := row.read()) is not None:
            for field, part in parts_about(message, member.key):
                found[row.table].append({"in": row.field, field: part})
    return {name.removeprefix("arena:"): rows for name, rows in found.items()}
