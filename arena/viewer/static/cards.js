// Playing cards: at full size, as chips in a line of text, and in labelled groups.
(() => {
  "use strict";
  const { element, shape } = ginViewer;

  const SUITS = {
    C: ["clubs", "M12 1a5.2 5.2 0 0 0-4.3 8.1 5.2 5.2 0 1 0 3.2 7.4c-.2 3-1.1 5-2.9 6.5h8c-1.8-1.5-2.7-3.5-2.9-6.5a5.2 5.2 0 1 0 3.2-7.4A5.2 5.2 0 0 0 12 1z"],
    D: ["diamonds", "M12 0q4 6.7 9.5 12Q16 17.3 12 24 8 17.3 2.5 12 8 6.7 12 0z"],
    H: ["hearts", "M12 23C9 18 1 13.5 1 7.5a5.6 5.6 0 0 1 11-1.4 5.6 5.6 0 0 1 11 1.4C23 13.5 15 18 12 23z"],
    S: ["spades", "M12 0C9 5 1.5 8.8 1.5 14.2a5 5 0 0 0 9.4 2.5c-.2 3-1.1 4.8-2.9 6.3h8c-1.8-1.5-2.7-3.3-2.9-6.3a5 5 0 0 0 9.4-2.5C22.5 8.8 15 5 12 0z"],
  };
  const RANKS = { A: "ace", T: "10", J: "jack", Q: "queen", K: "king" };

  const split = (names) => (names ? names.split(" ") : []);

  const pip = (suit) => shape("svg", { viewBox: "0 0 24 24" }, shape("path", { d: SUITS[suit][1] }));

  function face([rank, suit], className, note = "") {
    const label = `${RANKS[rank] ?? rank} of ${SUITS[suit][0]}${note}`;
    const attributes = { class: className, role: "img", "aria-label": label, "data-card": rank + suit, "data-suit": suit };
    return element("span", attributes, element("b", {}, rank === "T" ? "10" : rank), pip(suit));
  }

  function card(name, state = "") {
    const node = face(name, `playing-card ${state}`, state === "laid" ? ", laid off" : "");
    node.append(pip(name[1]));
    return node;
  }

  const chip = (name) => face(name, "replay-chip");
  // A card keeps the comma or the full stop after it, which would otherwise begin a line.
  const withChips = (text) => text.split(/\b([A2-9TJQK][CDHS]\b[,.]?)/).map((part, index) => (
    index % 2 ? element("span", { class: "replay-named" }, chip(part), part.slice(2)) : part));
  const blank = (state, label) => element("span", { class: `playing-card ${state}`, role: "img", "aria-label": label });

  function lot(kind, cards, label, count = null) {
    const name = count === null ? label : `${label} ${count}`;
    return element("div", { class: `replay-lot ${kind}`, role: "group", "aria-label": name },
      element("div", { class: "replay-group" }, ...cards),
      element("div", { class: "replay-label", "aria-hidden": true }, label, count !== null && element("b", {}, count)));
  }

  Object.assign(ginViewer, { split, card, chip, withChips, blank, lot });
})();
