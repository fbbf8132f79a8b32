// A phone shows no scroll bar, so say when a table, a figure, a formula or code goes on beyond the edge.
addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  const boxes = ".lc-table, .lc-picture, .pst-scrollable-table-container, main > table, .lc-display, div.math > mjx-container, pre";
  for (const box of document.querySelectorAll(boxes)) {
    const sign = Object.assign(document.createElement("span"), { className: "lc-sideways" });
    (box.closest(".highlight")?.parentNode ?? box.closest("div.math") ?? box).before(sign);
    const watch = new ResizeObserver(() => {
      sign.textContent = box.scrollWidth > box.clientWidth + 2 ? "Scroll sideways for the rest →" : "";
      box.classList.toggle("lc-loose", box.querySelector("td")?.offsetWidth > 0.7 * box.clientWidth);
    });
    for (const part of [box, ...box.children]) watch.observe(part);
  }
});

// Paper cannot be unfolded.
addEventListener("beforeprint", () => document.querySelectorAll(".lc-claim details, .lc-model details").forEach((each) => (each.open = true)));
