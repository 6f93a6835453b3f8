"""Sending a bot to an arena."""

from io import BytesIO

from arena.client.connection import Connection
from arena.errors import ArenaError
from arena.packaging.archive import archive_of, read_bot
from arena.packaging.secret_files import secrets_left_out
from arena.packaging.spec import locate
from arena.terminal import remark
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
    files = read_bot(source)
    for sentence in secrets_left_out(files):
        remark(sentence)
    first = Chunk(bot=name, filename="bot.zip", draft=draft, ladder=ladder)
    return arena.send(arena.public.Upload, first, BytesIO(archive_of(files)))
