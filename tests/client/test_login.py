import pytest

from arena.address import Address
from arena.client import login
from arena.client.trust import endpoint_of
from arena.errors import ArenaError


@pytest.fixture(autouse=True)
def saved(tmp_path, monkeypatch):
    monkeypatch.setattr(login, "login_file", lambda: tmp_path / "login")
    monkeypatch.delenv("ARENA_URL", raising=False)
    return tmp_path / "login"


@pytest.mark.parametrize("content", [b"", b"not an address!", "host:1".encode("utf-16")])
def test_a_damaged_login_is_named(saved, content):
    saved.write_bytes(content)
    with pytest.raises(ArenaError, match=r"login is damaged\. Run `arena login` again"):
        login.current_login()


@pytest.mark.parametrize("pasted", ["{}", " <{}>\r\n", "arena login {}", "  arena login\n  <{}>\n"])
def test_an_invite_is_read_as_people_paste_it(pasted):
    invite = "arena://gin_ff5e@arena.example.edu:50051/tls"
    assert Address.parse(pasted.format(invite)) == Address(
        "arena.example.edu", 50051, "tls", "gin_ff5e"
    )


def test_a_mistyped_host_in_an_invite_is_named():
    with pytest.raises(ArenaError, match=r"localhost\.\. is not a host's name"):
        endpoint_of(Address("localhost..", 1, "0" * 64))


def test_a_wrong_address_in_the_environment_is_named(monkeypatch):
    monkeypatch.setenv("ARENA_URL", "https://arena.example.edu")
    with pytest.raises(ArenaError, match=r"ARENA_URL is wrong\. That is not an arena's address"):
        login.current_login()
