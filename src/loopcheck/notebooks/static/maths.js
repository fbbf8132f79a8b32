// Typeset only what we marked as maths, so that a user's text is never read as TeX.
window.MathJax = {
  startup: { elements: [".math"] },
  options: { enableMenu: false, processHtmlClass: "math" },
  svg: { fontCache: "global" },
};

// A word joiner keeps a bracket or a full stop on the same line as its formula.
for (const { previousSibling: before, nextSibling: after } of document.querySelectorAll("span.math")) {
  if (before?.data?.endsWith("(")) before.data += "\u2060";
  if (/^[.,;:)?]/.test(after?.data)) after.data = `\u2060${after.data}`;
}
