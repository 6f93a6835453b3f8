// What a person who is playing sees and hears, beyond the viewer's own table. The person is seat 0.
(() => {
  "use strict";
  const { element, chip, withChips, termsOf, sheetLine } = ginViewer;

  const VERBS = {
    deal: ["deal", "deals"], pass: ["pass", "passes"], take: ["take", "takes"], stock: ["draw", "draws"],
    discard: ["discard", "discards"], knock: ["knock, discarding", "knocks, discarding"],
  };

  // One step as a list of texts and cards.
  function told(players, step) {
    if (step.kind === "showdown") return ["Both hands are shown"];
    const seat = step.seat ?? step.hand.dealer;
    const what = step.card ? [" ", chip(step.card)] : [];
    return [element("bdi", {}, players[seat]), ` ${VERBS[step.kind][seat]}`, ...what, step.kind === "stock" ? " from the stock" : ""];
  }

  // The same for a screen reader, which may pass over a picture in an announcement.
  const spoken = (parts) => parts.map((part) => part.ariaLabel ?? part.textContent ?? part).join("");

  // The step before stays in view, so that both halves of the bot's turn can be read afterwards.
  function caption(players, step, before) {
    return [
      element("p", { class: "eyebrow" }, `Hand ${step.number} · ${termsOf(step.hand)}`),
      element("p", { class: "replay-detail" }, ...(before ? told(players, before) : [])),
      element("p", { class: "replay-said" }, ...told(players, step)),
    ];
  }

  const prompt = ([headline, sentences]) => [
    element("h2", {}, ...withChips(headline)),
    element("p", {}, ...withChips(sentences.join(" "))),
  ];

  function buttons({ actions, analysis, deadwood_after: after }, chosen) {
    const button = (command, attributes, ...label) =>
      element("button", { type: "button", "data-command": command, ...attributes }, ...label);
    const offer = (action, ...rest) => actions.includes(action) && button(action, ...rest);
    const keyed = (key, more = {}) => ({ "aria-keyshortcuts": key, ...more });
    const discard = chosen
      ? button("discard", keyed("D", { class: "primary" }), "Discard ", chip(chosen), element("small", {}, ` leaves ${after[chosen]} deadwood`))
      : button("discard", keyed("D", { "aria-disabled": true }), "Discard");
    return [
      actions.includes(`knock ${chosen}`) && button("knock", keyed("K", { class: "play-knock" }), after[chosen] ? "Knock…" : "Go gin…"),
      Object.keys(after).length > 0 && discard,
      offer("take", keyed("T"), "Take it"),
      offer("stock", keyed("S"), "Draw from the stock"),
      offer("pass", keyed("P"), "Pass"),
      offer("next", keyed("N", { class: "primary" }), "Next hand"),
      actions.includes("again") && element("a", { class: "button primary", href: analysis, target: "_blank" }, "See the analysis"),
      offer("again", {}, "Play again"),
      offer("finish", {}, "Finish"),
    ].filter(Boolean);
  }

  // Make buttons of the cards that can be played now.
  function offerCards(table, { actions, deadwood_after: after }, chosen) {
    const offer = (node, attributes) => {
      for (const [name, value] of Object.entries({ role: "button", tabindex: 0, ...attributes })) node.setAttribute(name, value);
    };
    const [stock, upcard] = table.querySelectorAll(".replay-piles .playing-card");
    if (actions.includes("stock")) offer(stock, { "data-command": "stock", "aria-label": "Draw the top card of the stock" });
    if (actions.includes("take")) offer(upcard, { "data-command": "take", "aria-label": `Take the ${upcard.ariaLabel}` });
    for (const node of table.querySelectorAll(".near .playing-card")) {
      const name = node.dataset.card;
      if (name in after) offer(node, { "data-command": "choose", "aria-pressed": name === chosen });
    }
  }

  // The question, what follows from it, and the label of the button that says yes.
  function knockQuestion(chosen, deadwood) {
    if (!deadwood) return [`Go gin, discarding ${chosen}?`, "That ends the hand, and you are sure to win it.", "Go gin"];
    const risk = `That ends the hand, with ${deadwood} deadwood for you. You win it if the bot is left with more. `
      + "Otherwise the bot undercuts you, and scores instead.";
    return [`Knock, discarding ${chosen}?`, risk, "Knock"];
  }

  // A line of the score sheet, without the viewer's button that goes to its hand.
  function plainSheetLine(hand, index) {
    const line = sheetLine(hand, index);
    const jump = line.querySelector("button");
    jump.replaceWith(...jump.childNodes);
    return line;
  }

  Object.assign(ginViewer, { told, spoken, caption, prompt, buttons, offerCards, knockQuestion, plainSheetLine });
})();
