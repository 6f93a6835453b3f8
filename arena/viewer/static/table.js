// What is on the table at one step, and what is said of it.
// A step is a position together with its hand; `view` is a seat, or null for all cards.
(() => {
  "use strict";
  const { split, element, card, chip, blank, lot } = ginViewer;

  const VERBS = { take: "takes", stock: "draws", discard: "discards", knock: "knocks, discarding" };

  function lotsOf(step, seat, view) {
    const [holding, other] = [seat, 1 - seat].map((side) => step.hand.holdings[step.held[side]]);
    const melds = holding.melds.map(split);
    const loose = split(holding.loose);
    const laidHere = split(other.layoffs);
    const draw = (name) => card(name, laidHere.includes(name) ? "laid" : name === step.card ? "moved" : "");
    const lots = [];
    if (view === 1 - seat && !step.spread) {
      const shown = split(holding.shown);
      const hidden = melds.flat().length + loose.length - shown.length;
      const backs = Array.from({ length: hidden }, () => blank("back", "face-down card"));
      if (step.private && step.seat === seat) backs.at(-1).classList.add("moved");
      if (hidden) lots.push(lot("unseen", backs, "Unseen", hidden));
      if (shown.length) lots.push(lot("known", shown.map(draw), "Known"));
      return lots;
    }
    lots.push(...melds.map((meld) => lot("meld", meld.map(draw), "Meld")));
    if (loose.length) lots.push(lot("deadwood", loose.map(draw), "Deadwood", holding.deadwood));
    if (holding.layoffs) lots.push(lot("layoffs", split(holding.layoffs).map((name) => card(name, "gone")), "Laid off"));
    return lots;
  }

  function fan(lots) {
    const node = element("div", { class: "replay-hand" }, ...lots);
    node.style.setProperty("--lots", lots.length);
    node.style.setProperty("--covered", node.querySelectorAll(".playing-card").length - lots.length);
    return node;
  }

  function plate(players, step, seat) {
    const { hand } = step;
    const badge = (text, kind = "") => element("span", { class: `badge ${kind}` }, text);
    return element("div", { class: "replay-plate" },
      element("bdi", { class: "replay-who" }, players[seat]),
      hand.dealer === seat && badge("Dealer"),
      step.spread && hand.knocker === seat && badge("Knocked"),
      step.spread && hand.winner === seat && badge(`+${hand.points}`, "won"),
      element("span", { class: "replay-score" }, "Score ", element("b", {}, step.scored?.scores[seat] ?? 0)));
  }

  function piles(step) {
    const top = split(step.pile).at(-1);
    const upcard = top ? card(top, top === step.card ? "moved" : "") : blank("vacant", "empty");
    return [lot("stock", [blank("back", "face-down card")], "Stock", step.stock), lot("pile", [upcard], "Discard")];
  }

  // Draw the step, and slide each card from where it lay, or from the stock or the unseen cards that it came out of.
  function glide(table, step, speed, draw) {
    const cards = table.querySelectorAll(".playing-card[data-card]:not(.gone)");
    const places = new Map(Array.from(cards, (node) => [node.dataset.card, node.getBoundingClientRect()]));
    draw();
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const source = table.querySelector(step.kind === "stock" ? ".stock" : ".unseen")?.getBoundingClientRect();
    const slides = Array.from(table.querySelectorAll(".playing-card:not(.gone)"), (node) => {
      const from = places.get(node.dataset.card) ?? (node.matches(".moved") && source);
      return [node, from, node.getBoundingClientRect()];
    });
    for (const [node, from, to] of slides.filter(([, from]) => from)) {
      const transform = [`translate(${from.x - to.x}px, ${from.y - to.y}px)`, "none"];
      node.animate({ transform }, { duration: 320 / Math.max(speed, 1), easing: "cubic-bezier(.2, .7, .2, 1)" });
    }
  }

  function termsOf(hand) {
    const limit = hand.knock_limit ? `Knock limit ${hand.knock_limit}` : "Gin only";
    return hand.multiplier > 1 ? `${limit}, points × ${hand.multiplier}` : limit;
  }

  // What happened, as a headline and a detail, each a list of texts and cards.
  function words(story, step, view) {
    const { hand, kind } = step;
    const name = (seat) => element("bdi", {}, story.players[seat]);
    if (kind === "end") {
      if (story.problem) return [["The replay ends here"], ["It claims: ", story.verdict]];
      return [[story.verdict], [story.remark]];
    }
    if (kind === "showdown") {
      if (hand.winner === null) return [["The hand is void"], ["Play ran out before anyone knocked, so nobody scores."]];
      const feat = { knock: " wins the knock", gin: " goes gin", undercut: " undercuts" }[hand.outcome];
      const laid = split(hand.holdings[step.held[1 - hand.knocker]].layoffs).flatMap((one) => [" ", chip(one)]);
      const layoffs = laid.length ? [name(1 - hand.knocker), " lays off", ...laid, element("br", {})] : [];
      const points = `${hand.points} point${hand.points === 1 ? "" : "s"}`;
      return [[name(hand.winner), feat], [...layoffs, `${hand.arithmetic} = ${points}`]];
    }
    const terms = [termsOf(hand)];
    if (kind === "deal") return [[name(hand.dealer), " deals"], terms];
    if (kind === "pass") return [[name(step.seat), " passes"], terms];
    const what = step.private && view === 1 - step.seat ? "a card" : chip(step.card);
    return [[name(step.seat), ` ${VERBS[kind]} `, what, kind === "stock" && " from the stock"], terms];
  }

  function whereabouts(story, step, spoilers) {
    const stage = { deal: "The deal", showdown: "Showdown", end: "Game over" }[step.kind] ?? `Move ${step.move}`;
    return `Hand ${step.number}${spoilers ? ` of ${story.hands.length}` : ""} · ${stage}`;
  }

  // What a bot printed while it chose this move. That can give its cards away, so the other seat's view leaves it out.
  function printout(story, step, view) {
    const shown = (step.printed ?? []).filter(({ seat }) => view !== 1 - seat);
    if (!shown.length) return [element("p", { class: "replay-silent" }, "Nothing at this move.")];
    return shown.flatMap(({ seat, text }) => [
      element("bdi", { class: "replay-who", "data-seat": seat }, story.players[seat]),
      element("pre", {}, text),
    ]);
  }

  Object.assign(ginViewer, { lotsOf, fan, plate, piles, glide, termsOf, words, whereabouts, printout });
})();
