"""Sending a bot to an arena."""

from io import BytesIO

from arena.client.connection import Connection
from arena.errors import ArenaError
from arena.packaging.archive import pack
from arena.packaging.spec import locate
from arena.v1.arena_pb2 import Chunk
from arena.v1.things_pb2 import Version


def upload(
    arena: Connection, name: str, bot: str, draft: bool = False, ladder: str = ""
) -> Version:
    source, parameters = locate(bot)
    if parameters:
        raise ArenaError(
            "An upload takes no parameters. Write the values that you want into the bot's code, "
            "and submit it without the part after the colon."
        )
    first = Chunk(bot=name, filename="bot.zip", draft=draft, ladder=ladder)
    return arena.send(arena.public.Upload, first, BytesIO(pack(source)))
