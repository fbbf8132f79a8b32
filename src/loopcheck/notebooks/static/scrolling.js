// A phone shows no scroll bar, so say when a table or a figure goes on beyond the edge.
addEventListener("DOMContentLoaded", () => {
  const boxes = ".lc-table, .lc-picture, .pst-scrollable-table-container, main > table";
  for (const box of document.querySelectorAll(boxes)) {
    const sign = Object.assign(document.createElement("p"), { className: "lc-sideways", hidden: true });
    sign.textContent = "Scroll sideways for the rest →";
    box.before(sign);
    const watch = new ResizeObserver(() => (sign.hidden = box.scrollWidth <= box.clientWidth + 2));
    for (const part of [box, ...box.children]) watch.observe(part);
  }
});
