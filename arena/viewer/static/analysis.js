// The analysis of the game in a <gin-replay>: its graph, its mistakes and the better move.
// One seat's view has only that seat's own chances and mistakes, since all else depends on hidden cards.
// Without spoilers, nothing beyond the step on the table is drawn or counted.
(() => {
  "use strict";
  const { element, withChips, graph } = ginViewer;

  const KINDS = ["drawing", "discarding", "knocking"];
  const MARKED_LUCK = 0.05;
  const UNSPOILED_STEPS = 100; // the graph's width grows by this many at a time
  const SNAP_PIXELS = 14;

  const percent = (chance, digits = 0) => `${(100 * chance).toFixed(digits)}%`;
  const cost = (chance) => percent(chance, chance >= 0.01 ? 1 : 2);

  // The words for a move, and the card on the table that stands for it once another has been made.
  function betterMove({ judged: { best }, card }) {
    if (best === "stock") return { words: "draw from the stock", tag: "Draw", where: ".stock .playing-card" };
    if (best === "take") return { words: "take the upcard", tag: "Take", where: ".pile .playing-card" };
    if (best === "pass") return { words: "pass", tag: "Pass", where: `.playing-card[data-card="${card}"]` };
    const [name, knocks] = [best.slice(-2), best.startsWith("knock")];
    const where = `.playing-card[data-card="${name}"]`;
    if (knocks) return { words: `knock, discarding ${name}`, tag: "Knock", where };
    return name === card ? { words: "play on", tag: "Play on", where } : { words: `discard ${name}`, tag: "Discard", where };
  }

  class Analysis {
    constructor(replay, signal) {
      this.replay = replay;
      const plot = replay.part("graph");
      plot.addEventListener("click", (event) => this.seekTo(event, true), { signal });
      plot.addEventListener("pointermove", (event) => event.buttons === 1 && this.seekTo(event, false), { signal });
    }

    get near() { return this.replay.view ?? 0; }
    get known() { return this.replay.spoilers ? this.replay.steps : this.replay.steps.slice(0, this.replay.index + 1); }
    name(seat) { return element("bdi", {}, this.replay.story.players[seat]); }
    judged(step) { return this.replay.view === 1 - step.seat ? undefined : step.judged; }
    luck(step) { return this.replay.view === null ? step.luck ?? 0 : 0; }

    // The step of the next or the previous mistake, or -1. Without spoilers it stops at each
    // showdown too, so that it never skips a result or tells that no mistake is to come.
    find(direction) {
      const { steps, index, spoilers } = this.replay;
      const stops = (step) => this.judged(step)?.mistake || (!spoilers && direction > 0 && ["showdown", "end"].includes(step.kind));
      if (direction > 0) return steps.findIndex((step, at) => at > index && stops(step));
      return steps.findLastIndex((step, at) => at < index && stops(step));
    }

    jump(direction) {
      const found = this.find(direction);
      if (found >= 0) this.replay.seek(found);
    }

    seekTo({ clientX, clientY }, snap) {
      const plot = this.replay.part("graph");
      const distance = (mark) => {
        const { x, y, width, height } = mark.firstChild.getBoundingClientRect();
        return Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY);
      };
      const marks = snap ? Array.from(plot.querySelectorAll("[data-index]"), (mark) => [distance(mark), Number(mark.dataset.index)]) : [];
      const [nearest] = marks.filter(([pixels]) => pixels < SNAP_PIXELS).sort(([a], [b]) => a - b);
      const { x, width } = plot.getBoundingClientRect();
      const index = nearest?.[1] ?? Math.round(((clientX - x) / width) * this.width);
      this.replay.seek(Math.min(index, this.known.length - 1));
    }

    // The near seat's chance after each step.
    chances() {
      const { view } = this.replay;
      let own = 0.5;
      return this.known.map((step) => {
        if (view === null || step.kind === "end") return this.near ? 1 - step.winning : step.winning;
        if (this.judged(step)) own = step.judged.chance - step.judged.cost;
        return own;
      });
    }

    marks() {
      const { players } = this.replay.story;
      const lucky = this.known.flatMap((step, index) => {
        const size = Math.abs(this.luck(step));
        const title = `Luck for ${players[step.luck > 0 ? 0 : 1]}: ${percent(size)}`;
        return size >= MARKED_LUCK ? [{ index, kind: "luck", size, title }] : [];
      });
      const mistaken = this.known.flatMap((step, index) => {
        const [judged, seat] = [this.judged(step), step.seat];
        if (!judged?.mistake) return [];
        const title = `Mistake by ${players[seat]}: ${cost(judged.cost)}`;
        return [{ index, kind: seat === this.near ? "down" : "up", size: judged.cost, seat, title }];
      });
      return [...lucky, ...mistaken.sort((a, b) => a.size - b.size)];
    }

    draw() {
      const { replay } = this;
      const chances = this.chances();
      if (this.drawn !== `${replay.view} ${chances.length}`) {
        this.drawn = `${replay.view} ${chances.length}`;
        this.drawGraph(chances);
        this.drawTotals();
      }
      replay.part("graph").lastChild.style.left = percent(replay.index / this.width, 2);
      replay.part("chance").replaceChildren(
        element("bdi", { class: "replay-who", "data-seat": this.near }, replay.story.players[this.near]),
        element("span", {}, "to win ", element("b", {}, percent(chances[replay.index]))),
        element("small", {}, replay.view === null ? "seeing both hands" : "from its own cards"));
      replay.part("luck-key").hidden = replay.view !== null;
      replay.part("verdict").replaceChildren(...this.verdict(replay.step));
      replay.button("nextMistake").setAttribute("aria-disabled", this.find(1) < 0);
      replay.button("previousMistake").setAttribute("aria-disabled", this.find(-1) < 0);
      if (this.judged(replay.step)?.mistake) this.drawBetterMove(replay.step);
    }

    drawGraph(chances) {
      const { replay, known } = this;
      const deals = known.flatMap((step, index) => (index && step.kind === "deal" ? [index] : []));
      this.width = replay.spoilers ? known.length - 1 : UNSPOILED_STEPS * Math.ceil(known.length / UNSPOILED_STEPS);
      const plot = replay.part("graph");
      const atShowdowns = chances.filter((_, index) => known[index].kind === "showdown").map((chance) => percent(chance));
      const course = atShowdowns.length ? ` At the end of each hand: ${atShowdowns.join(", ")}.` : "";
      plot.setAttribute("aria-label", `Graph of the chance that ${replay.story.players[this.near]} wins.${course}`);
      plot.dataset.seat = this.near;
      plot.replaceChildren(...graph(chances, this.marks(), deals, this.width));
    }

    drawTotals() {
      const seats = this.replay.view === null ? [0, 1] : [this.near];
      this.replay.part("costs").replaceChildren(...seats.map((seat) => {
        const own = this.known.filter((step) => step.judged?.mistake && step.seat === seat).map((step) => step.judged);
        const totals = KINDS.map((kind) => own.reduce((sum, move) => sum + (move.kind === kind ? move.cost : 0), 0));
        return element("tr", {},
          element("th", { scope: "row", class: "replay-who", "data-seat": seat }, this.name(seat)),
          ...totals.map((total) => element("td", {}, percent(total, 1))));
      }));
    }

    drawBetterMove(step) {
      const { words, tag, where } = betterMove(step);
      const card = this.replay.querySelector(`.replay-felt ${where}`);
      card.classList.add("better");
      card.append(element("span", { class: "replay-tag" }, tag));
      this.replay.querySelector(".replay-detail").replaceChildren(
        element("strong", { class: "replay-flag" }, `Mistake −${cost(step.judged.cost)}`), " Better: ", ...withChips(words));
    }

    verdict(step) {
      const [judged, luck] = [this.judged(step), this.luck(step)];
      const say = (...words) => element("p", {}, ...words);
      const said = [];
      if (judged?.mistake) {
        const loss = ` gave away ${cost(judged.cost)}.`;
        said.push(say(element("strong", {}, this.name(step.seat), loss), " ", ...withChips(judged.mistake)));
      } else if (judged?.cost) {
        said.push(say("The judge would ", ...withChips(betterMove(step).words), ", but the difference is too small to be sure of."));
      } else if (judged) {
        said.push(say("That was the best move."));
      } else if (step.judged) {
        said.push(say("This move is not judged here, because that would give away hidden cards."));
      }
      if (Math.abs(luck) >= 0.005) {
        const what = step.kind === "deal" ? "deal" : "card";
        said.push(say(`The ${what} was lucky for `, this.name(luck > 0 ? 0 : 1), `, by ${percent(Math.abs(luck))}.`));
      }
      return said.length ? said : [element("p", { class: "replay-silent" }, "Nobody had a choice to make here.")];
    }
  }

  Object.assign(ginViewer, { Analysis });
})();
