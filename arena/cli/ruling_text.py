"""Rulings in words, from the same document that --json prints."""

from arena.cli.output import Document, remark, say


def show_record(document: Document) -> None:
    for ruling in document["rulings"]:
        where = f", in {ruling['competition']}" if ruling["competition"] else ""
        say(f"{ruling['id']}  {in_one_line(ruling, where)}")


def in_one_line(ruling: Document, where: str = "") -> str:
    by = "the shared admin account" if ruling["by_shared_account"] else ruling["by"]
    label = "" if ruling["public"] else "private reason: "
    why = f" ({label}{ruling['reason']})" if ruling["reason"] else ""
    undone = " This was later undone." if ruling["undone_by"] else ""
    return f"{ruling['at'][:16]}Z, by {by}{where}: {ruling['detail']}{why}.{undone}"


def show_made(ruling: Document) -> None:
    say(f"On the record as ruling {ruling['id']}: {ruling['detail']}.")
    if ruling["changed"] or ruling["action"] == "disqualify":
        say(f"It changed {', '.join(ruling['changed']) or 'no competition'}.")
    for place in ruling["unchanged"]:
        say(f"It did not change {place['competition']}. {place['why']}")
    if ruling["reason"] and not ruling["public"]:
        say("Only the staff and those whom it is about can read the reason.")
    if not ruling["undoes"]:
        say(f"To take it back: arena admin undo {ruling['id']}")
    if ruling["by_shared_account"]:
        remark(
            "The record names only the shared admin account. To rule in your own name, log in with "
            "an invite from `arena admin member add YOUR_NAME --admin`."
        )
