"""The replay viewer: a fragment for the web site, and the same thing as one offline file.

Python works out every position (`positions`, `story`), and the scripts in `static` only draw them.
The files named `play`, with `seat_story`, are the same table for `arena play --human`.
"""

from arena.viewer.pages import MOST_GAMES, SCRIPTS, STATIC, offline_page, viewer_markup

__all__ = ["MOST_GAMES", "SCRIPTS", "STATIC", "offline_page", "viewer_markup"]
