// Copy buttons, upload checks, and the parts of a page that keep themselves up to date.
"use strict";
(() => {
  const REFRESH_MS = 3000;

  document.addEventListener("click", async ({ target }) => {
    if (target.matches("[data-back]")) history.back();
    if (!target.matches("[data-copy]")) return;
    const code = target.previousElementSibling;
    getSelection().selectAllChildren(code);
    // Plain HTTP has no navigator.clipboard.
    if (navigator.clipboard) await navigator.clipboard.writeText(code.textContent);
    else document.execCommand("copy");
    target.textContent = "Copied";
    setTimeout(() => (target.textContent = "Copy"), 1500);
  });

  document.addEventListener("change", ({ target }) => {
    if (!target.dataset.largest) return;
    const largest = Number(target.dataset.largest);
    const over = target.files[0]?.size > largest;
    target.setCustomValidity(over ? `This file is over the limit of ${largest >> 20} MB.` : "");
    if (over) target.reportValidity();
  });

  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (form.dataset.confirm && !confirm(form.dataset.confirm)) event.preventDefault();
    if (form.id === "upload") {
      form.action = `/submit/upload?name=${encodeURIComponent(form.elements.name.value)}`;
    }
  });

  function replace(part, fresh) {
    if (fresh.isEqualNode(part)) return;
    const selection = getSelection();
    const selected = !selection.isCollapsed && part.contains(selection.anchorNode);
    if (selected || part.querySelector(":focus-visible")) return;
    const scrollers = (node) => [...node.querySelectorAll(".scroll, .log")];
    const places = scrollers(part).map((node) => [node.scrollLeft, node.scrollTop]);
    part.replaceWith(fresh);
    scrollers(fresh).forEach((node, index) => node.scrollTo(...(places[index] ?? [0, 0])));
  }

  async function refresh() {
    const parts = document.querySelectorAll("[data-live]");
    if (!parts.length) return;
    try {
      const response = document.hidden ? null : await fetch(location.href);
      if (response?.ok) {
        const page = new DOMParser().parseFromString(await response.text(), "text/html");
        for (const part of parts) replace(part, page.getElementById(part.id) ?? part);
      }
    } catch {
      // The arena is out of reach; what is shown stays until it is back.
    }
    setTimeout(refresh, REFRESH_MS);
  }
  setTimeout(refresh, REFRESH_MS);
})();
