// The lines of the score sheet.
(() => {
  "use strict";
  const { element } = ginViewer;

  const OUTCOMES = { knock: "Knock", gin: "Gin", undercut: "Undercut", void: "Void", unfinished: "Unfinished", open: "In play" };

  function sheetLine(hand, index) {
    const outcome = hand.winner === null
      ? OUTCOMES[hand.outcome]
      : element("span", { class: "replay-who", "data-seat": hand.winner }, OUTCOMES[hand.outcome]);
    const label = `Go to hand ${index + 1}: ${OUTCOMES[hand.outcome]}`;
    const jump = element("button", { type: "button", "aria-label": label }, element("b", {}, index + 1), outcome);
    const cells = hand.sheets.flatMap((sheet) => [0, 1].map((seat) => {
      if (!sheet.written || seat !== hand.winner) return element("td", {});
      const bonus = sheet.bonus > 0 && element("small", { title: "Bonuses for closing the sheet" }, `+${sheet.bonus}`);
      return element("td", {}, element("span", {}, hand.points), bonus);
    }));
    return element("tr", { "data-hand": index + 1 }, element("th", { scope: "row" }, jump), ...cells);
  }

  // The hands so far. The one on the table has no outcome until its cards are spread.
  function unspoiledHands(story, step) {
    const open = { outcome: "open", winner: null, sheets: step.hand.sheets };
    return [...story.hands.slice(0, step.number - 1), step.spread ? step.hand : open];
  }

  function sheetTotals(step) {
    const cells = step.hand.sheets.flatMap((_, index) => {
      const { points = [0, 0], closed = false } = step.scored?.sheets[index] ?? {};
      const marks = (seat) => (closed && points[seat] > points[1 - seat] ? { class: "closed", title: "Won this sheet" } : {});
      return points.map((total, seat) => element("td", marks(seat), total));
    });
    return [element("th", { scope: "row" }, "Total"), ...cells];
  }

  Object.assign(ginViewer, { sheetLine, unspoiledHands, sheetTotals });
})();
