"""The replay viewer: a fragment for the web site, and the same thing as one offline file."""

from arena.viewer.pages import MOST_GAMES, SCRIPTS, STATIC, offline_page, viewer_markup

__all__ = ["MOST_GAMES", "SCRIPTS", "STATIC", "offline_page", "viewer_markup"]
