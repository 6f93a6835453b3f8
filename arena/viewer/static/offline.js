// The offline page keeps each game in a template, and puts the one that #game=N names on show.
// With #losses=BOT, the picker lists only the games that this bot lost.
(() => {
  "use strict";
  const games = document.querySelectorAll("body > template");
  const [picker, filter] = ["game-picker", "game-filter"].map((id) => document.getElementById(id));
  const options = [...(picker?.options ?? [])];
  let shown = null;

  function listedPlaces(loser) {
    const chosen = [...(filter?.options ?? [])].find((option) => option.value === loser);
    if (filter) filter.value = chosen?.value ?? "";
    return chosen?.dataset.games?.split(" ").map(Number) ?? Array.from(games, (_, index) => index + 1);
  }

  function show() {
    const address = new URLSearchParams(location.hash.slice(1));
    const [places, asked] = [listedPlaces(address.get("losses")), Number(address.get("game"))];
    const place = places.includes(asked) ? asked : places[0];
    if (picker) {
      picker.replaceChildren(...places.map((listed) => options[listed - 1]));
      picker.value = place;
    }
    if (place === shown) return;
    shown = place;
    document.querySelector("main").replaceChildren(games[place - 1].content.cloneNode(true));
  }

  function choose() {
    const places = listedPlaces(filter?.value);
    const game = places.includes(Number(picker.value)) ? Number(picker.value) : places[0];
    const address = new URLSearchParams(game === shown ? location.hash.slice(1) : "");
    address.set("game", game);
    if (filter?.value) address.set("losses", filter.value);
    else address.delete("losses");
    // In full, since in a notebook's frame a bare fragment would mean the notebook's address.
    history.pushState(null, "", new URL(`#${address}`, location.href));
    show();
  }

  picker?.addEventListener("change", choose);
  filter?.addEventListener("change", choose);
  addEventListener("hashchange", show);
  show();
})();
