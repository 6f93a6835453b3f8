// Run it in this folder with: node --test
const assert = require("node:assert");
const { execFileSync } = require("node:child_process");
const test = require("node:test");

// Starts the bot, asks it one question as the arena would, and returns its move.
function moveFor(request) {
  const input = [{ type: "hello" }, { type: "request", table: 1, ...request }]
    .map((message) => JSON.stringify(message) + "\n")
    .join("");
  const output = execFileSync(process.execPath, ["bot.js"], { cwd: __dirname, input });
  return JSON.parse(output.toString().trim().split("\n").pop()).move;
}

const hand = "AC 2C 3C 4C 7D 7H 7S JH QH 9S".split(" ");

test("it takes the card that makes gin", () => {
  const legal = ["take", "stock"];
  assert.equal(moveFor({ phase: "draw", hand, upcard: "KH", legal }), "take");
});

test("it knocks with gin", () => {
  const request = { phase: "discard", hand: [...hand, "KH"], upcard: "KH" };
  assert.equal(moveFor({ ...request, legal: [...hand, "knock 9S"] }), "knock 9S");
});
