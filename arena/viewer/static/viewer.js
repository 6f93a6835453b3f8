// <gin-replay> draws the positions that the arena worked out, and moves between them. It knows no rules.
(() => {
  "use strict";
  const { split, element, chip, lotsOf, fan, plate, piles, glide, words, whereabouts, printout } = ginViewer;
  const { sheetLine, unspoiledHands, sheetTotals, Analysis } = ginViewer;

  const ICONS = { Play: "M8 4.5v15L20 12z", Pause: "M6 5h4v14H6zM14 5h4v14h-4z" };
  const KEYS = {
    arrowleft: "back", arrowright: "forward", "shift arrowleft": "previousHand",
    "shift arrowright": "nextHand", home: "start", end: "end", " ": "play", s: "showdown", v: "view",
    m: "nextMistake", "shift m": "previousMistake",
  };
  const SPEEDS = [1, 2, 4, 0.5];
  const MOVE_MS = 800;
  const SHOWDOWN_MS = 4000;

  const clamp = (number, low, high) => Math.max(low, Math.min(high, number));

  function stepsOf(story) {
    let scored = null; // the last hand that is on the sheet
    return story.hands.flatMap((hand, index) => hand.positions.map((position, move) => {
      if (position.kind === "showdown") scored = hand;
      return { ...position, hand, number: index + 1, move, scored, spread: scored === hand };
    }));
  }

  class GinReplay extends HTMLElement {
    index = 0;
    view = null;
    speed = 1;
    playing = false;

    actions = {
      back: () => this.seek(this.index - 1),
      forward: () => this.seek(this.index + 1),
      start: () => this.seek(0),
      end: () => this.seek(Infinity),
      previousHand: () => this.seek(this.indexOf(this.step.number - (this.step.move ? 0 : 1), 0)),
      nextHand: () => this.seek(this.step.number < this.story.hands.length ? this.indexOf(this.step.number + 1, 0) : Infinity),
      showdown: () => {
        const next = this.steps.findIndex((step, index) => index > this.index && step.kind === "showdown");
        this.seek(next < 0 ? Infinity : next);
      },
      nextMistake: () => this.analysis?.jump(1),
      previousMistake: () => this.analysis?.jump(-1),
      view: () => this.setView(this.view === null ? 0 : this.view === 0 ? 1 : null),
      play: () => {
        if (this.atEnd) this.go(0);
        this.setPlaying(!this.playing);
      },
      speed: () => this.setSpeed(SPEEDS[(SPEEDS.indexOf(this.speed) + 1) % SPEEDS.length]),
      link: async () => {
        this.writeAddress();
        try {
          await navigator.clipboard.writeText(location.href);
          this.button("link").textContent = "Copied";
        } catch {
          this.button("link").textContent = "In address bar"; // plain HTTP has no clipboard
        }
      },
    };

    get step() { return this.steps[this.index]; }
    get atEnd() { return this.index === this.steps.length - 1; }
    get spoilers() { return !("noSpoilers" in this.dataset); }
    part(name) { return this.querySelector(`[data-part="${name}"]`); }
    button(action) { return this.querySelector(`[data-action="${action}"]`); }

    connectedCallback() {
      this.story = JSON.parse(this.querySelector("script").textContent);
      this.steps = stepsOf(this.story);
      if (!this.steps.length) return;
      this.part("scrub").max = this.steps.length - 1;
      this.part("lines").replaceChildren(...this.story.hands.map(sheetLine));
      this.part("track").replaceChildren(...this.story.hands.map((hand) => {
        const stretch = element("span", { "data-seat": hand.winner ?? "" });
        stretch.style.flexGrow = hand.positions.length;
        return stretch;
      }));
      this.listening = new AbortController();
      const { signal } = this.listening;
      this.analysis = this.part("graph") && new Analysis(this, signal);
      this.addEventListener("click", (event) => this.onClick(event), { signal });
      this.addEventListener("input", (event) => this.seek(Number(event.target.value)), { signal });
      addEventListener("keydown", (event) => this.onKey(event), { signal });
      addEventListener("hashchange", () => this.readAddress(), { signal });
      this.readAddress();
      if ("autoplay" in this.dataset) this.setPlaying(true);
    }

    disconnectedCallback() {
      this.listening?.abort();
      clearTimeout(this.playTimer);
      clearTimeout(this.addressTimer);
    }

    onClick({ target }) {
      const { action, view, hand } = target.closest("[data-action], [data-view], [data-hand]")?.dataset ?? {};
      if (action) this.actions[action]();
      else if (hand) this.seek(this.indexOf(Number(hand), 0));
      else if (view !== undefined) this.setView(view ? Number(view) : null);
    }

    onKey(event) {
      const action = KEYS[(event.shiftKey ? "shift " : "") + event.key?.toLowerCase()];
      if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
      if (event.target.closest(":is(input, select, textarea):not([data-replay-keys])")) return;
      if (action === "play" && event.target.closest("button, select, summary")) return;
      event.preventDefault();
      this.actions[action]();
    }

    // A hand or move that is out of range gives the nearest one.
    indexOf(number, move) {
      const hand = this.story.hands[clamp(number, 1, this.story.hands.length) - 1];
      return this.steps.findIndex((step) => step.hand === hand) + clamp(move, 0, hand.positions.length - 1);
    }

    readAddress() {
      const address = new URLSearchParams(location.hash.slice(1));
      const place = address.has("hand") ? address : new URLSearchParams(this.dataset.start);
      const [hand, move] = ["hand", "move"].map((name) => parseInt(place.get(name) ?? address.get(name), 10) || 0);
      this.view = ["0", "1"].includes(address.get("seat")) ? Number(address.get("seat")) : null;
      this.index = this.indexOf(hand, move);
      clearTimeout(this.addressTimer);
      this.setPlaying(false);
      this.draw();
    }

    writeAddress() {
      const address = new URLSearchParams(location.hash.slice(1));
      address.set("hand", this.step.number);
      address.set("move", this.step.move);
      if (this.view === null) address.delete("seat");
      else address.set("seat", this.view);
      // In full, since in a notebook's frame a bare fragment would mean the notebook's address.
      history.replaceState(null, "", new URL(`#${address}`, location.href));
    }

    setSpeed(speed) {
      this.speed = speed;
      this.button("speed").textContent = `Speed ${speed}×`;
    }

    setView(view) {
      this.view = view;
      this.go(this.index);
    }

    setPlaying(playing) {
      const label = playing ? "Pause" : "Play";
      this.playing = playing;
      this.button("play").setAttribute("aria-label", label);
      this.button("play").title = `${label} (Space)`;
      this.button("play").querySelector("path").setAttribute("d", ICONS[label]);
      this.part("caption").setAttribute("aria-live", playing ? "off" : "polite");
      clearTimeout(this.playTimer);
      if (!playing) return;
      this.playTimer = setTimeout(() => {
        this.go(this.index + 1);
        this.setPlaying(!this.atEnd);
      }, (this.step.spread ? SHOWDOWN_MS : MOVE_MS) / this.speed);
    }

    seek(index) {
      this.setPlaying(false);
      this.go(index);
    }

    go(index) {
      const [from, fromIndex] = [this.step, this.index];
      this.index = clamp(index, 0, this.steps.length - 1);
      const adjacent = from.hand === this.step.hand && Math.abs(this.index - fromIndex) === 1;
      if (adjacent) glide(this, this.step, this.speed, () => this.draw());
      else this.draw();
      // Browsers refuse a burst of address changes, which scrubbing would make.
      clearTimeout(this.addressTimer);
      // A page that starts a game by itself may show another game when it is loaded again.
      if (!("autoplay" in this.dataset)) this.addressTimer = setTimeout(() => this.writeAddress(), 300);
      this.dispatchEvent(new Event("replay-moved", { bubbles: true }));
    }

    draw() {
      const { story, step, view } = this;
      const near = view ?? 0;
      for (const [side, seat] of [["near", near], ["far", 1 - near]]) {
        const place = this.part(side);
        place.dataset.seat = seat;
        place.setAttribute("aria-label", `Cards of ${story.players[seat]}`);
        place.replaceChildren(plate(story.players, step, seat), fan(lotsOf(step, seat, view)));
      }
      const where = whereabouts(story, step, this.spoilers);
      const [said, detail] = words(story, step, view);
      this.part("piles").replaceChildren(...piles(step));
      this.part("discards").replaceChildren(...split(step.pile).slice(0, -1).map(chip));
      this.part("caption").replaceChildren(
        element("p", { class: "eyebrow" }, where),
        element("p", { class: "replay-said" }, ...said),
        element("p", { class: "replay-detail" }, ...detail));
      this.part("printed")?.replaceChildren(...printout(story, step, view));
      this.drawControls(where);
      this.analysis?.draw();
      this.drawSheet(); // last, because it scrolls within the height that the analysis leaves it
    }

    drawControls(where) {
      this.part("scrub").value = this.index;
      this.part("scrub").setAttribute("aria-valuetext", where);
      [...this.part("track").children].forEach((stretch, index) => stretch.classList.toggle("reached", index < this.step.number));
      for (const action of ["back", "previousHand"]) this.button(action).setAttribute("aria-disabled", this.index === 0);
      for (const action of ["forward", "nextHand", "showdown"]) this.button(action).setAttribute("aria-disabled", this.atEnd);
      for (const button of this.querySelectorAll("[data-view]")) {
        button.setAttribute("aria-pressed", button.dataset.view === String(this.view ?? ""));
      }
      this.button("link").textContent = "Copy link";
    }

    // Only lines that have changed are replaced, so that one which has the focus keeps it.
    drawUnspoiledLines() {
      const body = this.part("lines");
      const lines = unspoiledHands(this.story, this.step).map(sheetLine);
      while (body.children.length > lines.length) body.lastChild.remove();
      lines.forEach((line, index) => {
        const old = body.children[index];
        if (!old) body.append(line);
        else if (old.textContent !== line.textContent) old.replaceWith(line);
      });
    }

    drawSheet() {
      const { number, spread } = this.step;
      if (!this.spoilers) this.drawUnspoiledLines();
      const [scroll, lines] = [this.part("scroll"), [...this.part("lines").children]];
      lines.forEach((line, index) => {
        line.setAttribute("aria-current", index + 1 === number);
        line.classList.toggle("ahead", index + 1 > (spread ? number : number - 1));
      });
      this.part("totals").replaceChildren(...sheetTotals(this.step));
      // Not scrollIntoView, which on a phone would drag the whole page away from the table.
      const { offsetTop, offsetHeight } = lines[number - 1];
      const margin = 2.5 * offsetHeight;
      scroll.scrollTop = clamp(scroll.scrollTop, offsetTop + margin - scroll.clientHeight, offsetTop - margin);
    }
  }

  customElements.define("gin-replay", GinReplay);
})();
