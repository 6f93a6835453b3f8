// The offline page keeps each game in a template, and puts the one that #game=N names on show.
(() => {
  "use strict";
  const games = document.querySelectorAll("body > template");
  const picker = document.getElementById("game-picker");
  let shown = null;

  function show() {
    const asked = Number(new URLSearchParams(location.hash.slice(1)).get("game"));
    const place = games[asked - 1] ? asked : 1;
    if (place === shown) return;
    shown = place;
    if (picker) picker.value = place;
    document.querySelector("main").replaceChildren(games[place - 1].content.cloneNode(true));
  }

  picker?.addEventListener("change", () => {
    history.pushState(null, "", `#game=${picker.value}`);
    show();
  });
  addEventListener("hashchange", show);
  show();
})();
