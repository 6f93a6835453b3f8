// Makes HTML and SVG elements. It comes first, and begins `ginViewer`, which the later scripts share.
// Text only ever goes in as text nodes.
(() => {
  "use strict";

  function build(node, attributes, ...children) {
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children.filter((child) => child !== null && child !== false));
    return node;
  }

  const element = (tag, ...contents) => build(document.createElement(tag), ...contents);
  const shape = (tag, ...contents) => build(document.createElementNS("http://www.w3.org/2000/svg", tag), ...contents);

  window.ginViewer = { element, shape };
})();
