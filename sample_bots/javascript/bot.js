// A Gin Rummy bot: it keeps its deadwood low and knocks as soon as it can.
// The arena talks to it in lines of JSON, so print any messages of your own with console.error.
// The manual's page other-languages.md explains the lines. `arena --help` says where the manual is.
const readline = require("node:readline");

// A card is its rank and its suit, such as "TD".
const RANKS = "A23456789TJQK";
const rank = (card) => RANKS.indexOf(card[0]);
const value = (card) => Math.min(rank(card) + 1, 10);
const without = (cards, gone) => cards.filter((card) => !gone.includes(card));

// Returns one of request.legal.
function chooseMove({ phase, hand, upcard, legal }) {
  if (phase !== "discard") {
    if (deadwood([...hand, upcard]) < deadwood(hand)) return "take";
    return phase === "first_upcard" ? "pass" : "stock";
  }
  const discards = hand.filter((card) => legal.includes(card));
  const left = discards.map((card) => deadwood(without(hand, [card])));
  const best = discards[left.indexOf(Math.min(...left))];
  return legal.includes(`knock ${best}`) ? `knock ${best}` : best;
}

// The least deadwood of these cards. The lowest is either unmelded, in a set, or starts a run.
function deadwood(cards) {
  if (cards.length === 0) return 0;
  const [low, ...rest] = [...cards].sort((a, b) => rank(a) - rank(b));
  const choices = [value(low) + deadwood(rest)];

  const same = rest.filter((card) => rank(card) === rank(low));
  if (same.length >= 2) choices.push(deadwood(without(rest, same)));
  if (same.length === 3) {
    for (const spare of same) choices.push(deadwood([...without(rest, same), spare]));
  }

  const run = [low];
  for (const next of RANKS.slice(rank(low) + 1)) {
    if (!rest.includes(next + low[1])) break;
    run.push(next + low[1]);
    if (run.length >= 3) choices.push(deadwood(without(rest, run)));
  }
  return Math.min(...choices);
}

const say = (message) => console.log(JSON.stringify(message));

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const message = JSON.parse(line);
  // This bot is quick and remembers nothing, so it can play many games at once.
  if (message.type === "hello") say({ tables: 256 });
  if (message.type === "request") say({ table: message.table, move: chooseMove(message) });
});
