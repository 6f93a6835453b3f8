// <gin-play> shows the states that `arena play --human` sends, and sends back what the person does.
// It knows no rules. It shows the bot's moves one at a time, and offers nothing until it has caught up.
(() => {
  "use strict";
  const { split, element, chip, withChips, lotsOf, fan, plate, piles, glide, unspoiledHands, sheetTotals } = ginViewer;
  const { told, spoken, caption, prompt, buttons, offerCards, knockQuestion, plainSheetLine } = ginViewer;

  const KEYS = { t: "take", s: "stock", p: "pass", d: "discard", k: "knock", n: "next", arrowleft: "left", arrowright: "right" };
  const MOVE_MS = 900;
  const QUICK_MOVE_MS = 150;
  const POLL_MS = { waiting: 100, idle: 1000 }; // while idle, only another tab can change anything
  const NO_OFFER = { actions: [], deadwood_after: {}, prompts: [] };
  const BOTS_TURN = [["It is the bot’s turn.", []]];
  const STALE = "That was not played, because the game had moved on, perhaps in another tab. This is how it stands now.";
  const CLOSED = "The table is closed, because the command has stopped. The terminal says where your games are saved.";

  class GinPlay extends HTMLElement {
    state = null;
    shown = 0; // the position on the table, among those of the last hand
    chosen = null; // the card to discard
    sending = false;
    closed = false;

    commands = {
      choose: (card) => this.choose(card),
      left: () => this.chooseNeighbour(-1),
      right: () => this.chooseNeighbour(1),
      discard: () => this.send(this.chosen),
      knock: () => {
        const action = `knock ${this.chosen}`;
        if (this.offer.actions.includes(action)) this.ask(action, ...knockQuestion(this.chosen, this.offer.deadwood_after[this.chosen]));
      },
      resign: () => this.ask("resign", "Resign this game?", "The bot wins it, and what has been played is saved.", "Resign"),
      confirm: () => {
        this.part("confirm").close();
        this.send(this.asked);
      },
      help: () => this.part("help").showModal(),
      close: () => this.querySelector("dialog[open]").close(),
    };

    get hand() { return this.state.hands.at(-1); }
    get caughtUp() { return this.shown === this.hand.positions.length - 1; }
    get offer() { return this.state && this.caughtUp && !this.closed ? this.state : NO_OFFER; }
    part(name) { return this.querySelector(`[data-part="${name}"]`); }

    connectedCallback() {
      this.players = ["You", this.dataset.bot];
      this.addEventListener("click", (event) => this.onClick(event));
      addEventListener("keydown", (event) => this.onKey(event));
      this.part("quick").checked = sessionStorage.quick === "true";
      this.part("quick").addEventListener("change", ({ target }) => { sessionStorage.quick = target.checked; });
      this.poll();
    }

    run(command, card) {
      if (command in this.commands) this.commands[command](card);
      else this.send(command);
    }

    // The second half of a double click may land on a button that the first half brought up.
    onClick({ target, detail }) {
      const { command, card } = target.closest("[data-command]")?.dataset ?? {};
      if (command && (detail < 2 || command === "choose")) this.run(command, card);
    }

    onKey(event) {
      const presses = ["Enter", " "].includes(event.key);
      if (presses && event.repeat) return event.preventDefault();
      if (event.altKey || event.ctrlKey || event.metaKey || this.querySelector("dialog[open]")) return;
      const { command, card } = presses && event.target.matches(".playing-card") ? event.target.dataset : { command: KEYS[event.key?.toLowerCase()] };
      if (!command) return;
      event.preventDefault();
      if (!event.repeat || event.key.startsWith("Arrow")) this.run(command, card);
    }

    choose(card) {
      this.chosen = card;
      this.draw();
      this.querySelector(`.near [data-card="${card}"]`).focus({ preventScroll: true });
    }

    chooseNeighbour(direction) {
      const cards = Array.from(this.querySelectorAll('[data-command="choose"]'), (node) => node.dataset.card);
      // The first press of either key gives the last card, which is the highest deadwood.
      const place = this.chosen ? cards.indexOf(this.chosen) + direction : -1;
      if (cards.length) this.choose(cards.at(place % cards.length));
    }

    ask(action, question, consequence, yes) {
      this.asked = action;
      this.part("question").replaceChildren(...withChips(question));
      this.part("consequence").textContent = consequence;
      this.part("yes").textContent = yes;
      this.part("confirm").showModal();
    }

    async send(action) {
      const { actions } = action === "resign" ? this.state : this.offer;
      if (this.sending || !actions.includes(action)) return;
      const body = JSON.stringify({ game: this.state.game, version: this.state.version, action });
      this.sending = true;
      const status = await this.request("action", { method: "POST", headers: { "Content-Type": "application/json" }, body });
      this.sending = false;
      if (status) this.part("notice").textContent = status === 409 ? STALE : "";
      this.schedulePoll();
    }

    async poll() {
      await this.request(`state?after=${this.state?.version ?? 0}`);
      this.schedulePoll();
    }

    schedulePoll() {
      const isIdle = this.state?.actions.some((action) => action !== "resign");
      clearTimeout(this.pollTimer);
      if (!this.closed && !this.state?.finished) this.pollTimer = setTimeout(() => this.poll(), isIdle ? POLL_MS.idle : POLL_MS.waiting);
    }

    // Gives the response's status, or nothing if the command has stopped.
    async request(path, options) {
      let response, state;
      try {
        response = await fetch(path, options);
        state = response.status === 204 ? null : await response.json();
      } catch {
        this.closed = true;
        if (!this.state?.finished) this.part("notice").textContent = CLOSED;
        if (this.state) this.draw();
        return null;
      }
      if (state?.version > (this.state?.version ?? 0)) this.receive(state);
      return response.status;
    }

    receive(state) {
      const old = this.state;
      this.state = state;
      this.chosen = null;
      if (this.asked !== "resign" || !state.actions.includes("resign") || old.game !== state.game) this.part("confirm").close();
      if (old?.game === state.game && old.hands.length === state.hands.length) return this.advance();
      // A page that has just been loaded goes straight to the present.
      clearTimeout(this.moveTimer);
      this.moveTimer = null;
      this.shown = old ? 0 : this.hand.positions.length - 1;
      this.announce(told(this.players, this.step()));
      this.advance();
    }

    // The person's own move shows at once. Anything else comes after a pause, in which to read the last.
    advance() {
      if (this.moveTimer) return;
      if (!this.caughtUp && this.step(this.shown + 1).seat === 0) return this.showNext();
      this.draw();
      this.announceOffer();
      if (!this.caughtUp) this.pauseThenShowNext();
    }

    pauseThenShowNext() {
      this.moveTimer = setTimeout(() => {
        this.moveTimer = null;
        this.showNext();
      }, this.part("quick").checked ? QUICK_MOVE_MS : MOVE_MS);
    }

    showNext() {
      this.shown += 1;
      glide(this.part("stage"), this.step(), 1, () => this.draw());
      this.announce(told(this.players, this.step()));
      this.announceOffer();
      if (!this.caughtUp) this.pauseThenShowNext();
    }

    announce(parts) {
      const log = this.part("spoken");
      log.append(element("p", {}, spoken(parts)));
      if (log.children.length > 20) log.firstChild.remove();
    }

    // Not while the bot is to move, since its moves speak for themselves.
    announceOffer() {
      if (this.offer.actions.join() === "resign") return;
      for (const [headline, sentences] of this.offer.prompts) this.announce(withChips([headline, ...sentences].join(" ")));
    }

    step(index = this.shown) {
      const { hand, state: { hands } } = this;
      const spread = hand.positions[index].kind === "showdown";
      return { ...hand.positions[index], hand, number: hands.length, spread, scored: spread ? hand : hands.at(-2) };
    }

    draw() {
      const { players, offer, chosen, state } = this;
      const steps = Array.from({ length: this.shown + 1 }, (_, index) => this.step(index));
      const step = steps.at(-1);
      const hadFocus = this.part("stage").contains(document.activeElement);
      const fill = (name, children) => this.part(name).replaceChildren(...children);
      for (const [seat, side] of ["near", "far"].entries()) fill(side, [plate(players, step, seat), fan(lotsOf(step, seat, 0))]);
      fill("piles", piles(step));
      fill("discards", split(step.pile).slice(0, -1).map(chip));
      fill("caption", caption(players, step, steps.at(-2)));
      fill("prompt", (!this.caughtUp && this.step(this.shown + 1).seat === 1 ? BOTS_TURN : offer.prompts).flatMap(prompt));
      fill("buttons", buttons(offer, chosen));
      fill("moves", steps.map((each) => element("li", {}, ...told(players, each))).reverse());
      fill("lines", unspoiledHands(state, step).map(plainSheetLine));
      fill("totals", sheetTotals(step));
      offerCards(this, offer, chosen);
      this.part("scroll").scrollTop = this.part("scroll").scrollHeight;
      this.part("turn").hidden = this.closed && !state.finished;
      this.part("resign").hidden = this.closed || !state.actions.includes("resign");
      // Never on a button, where a second press of Enter would make another move.
      if (hadFocus) this.part("turn").focus({ preventScroll: true });
    }
  }

  customElements.define("gin-play", GinPlay);
})();
