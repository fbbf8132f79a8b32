// Typeset only what we marked as maths, so that a user's text is never read as TeX.
window.MathJax = {
  startup: { elements: [".math"] },
  options: { enableMenu: false, processHtmlClass: "math" },
  svg: { fontCache: "global" },
};
