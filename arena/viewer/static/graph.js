// The graph of the chance of winning. It draws the points and marks that it is given.
(() => {
  "use strict";
  const { element, shape } = ginViewer;

  // Shapes tell the marks apart, so that colour need not. A mistake points the way that it cost.
  const SHAPES = {
    luck: "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0z",
    down: "M-5.5-4.5h11L0 5.5z",
    up: "M-5.5 4.5h11L0-5.5z",
  };

  // `chances` are by step, and `width` is the number of steps that would fill the graph.
  function graph(chances, marks, deals, width) {
    const x = (index) => (100 * index) / width;
    const y = (index) => 100 * (1 - chances[index]);
    const line = chances.map((_, index) => `${x(index).toFixed(2)} ${y(index).toFixed(1)}`).join("L");
    const stretched = shape("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
      shape("path", { class: "area", d: `M0 50L${line}V50z` }),
      shape("path", { class: "grid", d: `M0 50H100${deals.map((index) => `M${x(index)} 0V100`).join("")}` }),
      shape("path", { class: "line", d: `M${line}` }));
    const marked = marks.map(({ index, kind, size, seat, title }) => {
      const scale = Math.min(0.6 + 1.8 * Math.sqrt(size), 1.4);
      const attributes = { x: `${x(index)}%`, y: `${y(index)}%`, class: kind === "luck" ? "luck" : "mistake", "data-index": index };
      return shape("svg", { ...attributes, "data-seat": seat ?? "" },
        shape("path", { d: SHAPES[kind], transform: `scale(${scale.toFixed(2)})` }, shape("title", {}, title)));
    });
    return [shape("svg", { "aria-hidden": true }, stretched, ...marked), element("span", { class: "replay-cursor" })];
  }

  Object.assign(ginViewer, { graph });
})();
