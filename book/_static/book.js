// Fits tables, equations and figures to the screen. Without it they scroll or shrink.
(() => {
  const all = (selector, parent = document) => [...parent.querySelectorAll(selector)];
  const overflows = (box) => box.scrollWidth > box.clientWidth + 1;
  const SMALLEST_EQUATION = 0.7;

  // A table of sentences becomes a list, so that no column is off the screen.
  function stack(table) {
    const columns = all("thead tr:last-child th", table).map((cell) => cell.textContent.trim());
    for (const cell of all("tbody td:not(:first-child)", table)) {
      if (columns[cell.cellIndex]) cell.dataset.column = columns[cell.cellIndex];
    }
    table.classList.add("stacked");
  }

  function fitTable(table) {
    table.classList.remove("stacked", "tight");
    if (!overflows(table.parentElement) && !overflows(table)) return;
    if (table.matches(".claims table, table.table")) stack(table);
    else if (innerWidth >= 768) table.classList.add("tight");
  }

  function fitEquation(box) {
    box.style.fontSize = "";
    const share = box.clientWidth / (box.querySelector("mjx-math")?.offsetWidth + 8);
    if (share < 1) box.style.fontSize = `${Math.max(share, SMALLEST_EQUATION)}em`;
  }

  // A figure is shown whole. On a phone a tap enlarges it, and it then scrolls.
  function makeZoomable(figure) {
    const frame = Object.assign(document.createElement("button"), { className: "zoomable" });
    frame.ariaPressed = "false";
    frame.onclick = () => (frame.ariaPressed = String(frame.ariaPressed === "false"));
    figure.replaceWith(frame);
    frame.append(figure);
  }

  function fit() {
    all("article :is(.result table, table.table)").forEach(fitTable);
    all("article div.math").forEach(fitEquation);
  }

  addEventListener("resize", fit);
  addEventListener("load", async () => {
    all(".cell_output > img, .overview img").forEach(makeZoomable);
    await window.MathJax?.startup?.promise;
    await document.fonts.ready;
    fit();
    document.documentElement.dataset.fitted = "";
  });

  // The theme leaves a drawer open over the section that was chosen, and after Back.
  const closeDrawers = () => all("input.sidebar-toggle").forEach((box) => (box.checked = false));
  addEventListener("click", ({ target }) => {
    if (target.closest(".bd-sidebar-secondary a, .bd-sidebar-primary a[href]")) closeDrawers();
  });

  addEventListener("DOMContentLoaded", () => {
    if (typeof Search === "undefined") return;
    // A search's snippets leave out the code that the page folds away.
    const asText = Search.htmlToText;
    Search.htmlToText = (html, anchor) =>
      asText(html.replace(/<details class="[^"]*hide[^]*?<\/details>/g, ""), anchor);
  });
})();
