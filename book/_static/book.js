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
    table.classList.remove("stacked", "tight", "snug");
    if (!overflows(table.parentElement) && !overflows(table)) return;
    if (table.matches(".claims table, table.table")) stack(table);
    else if (innerWidth >= 768) table.classList.add("tight");
    else {
      table.classList.add("snug");
      table.classList.toggle("snug", !overflows(table.parentElement));
    }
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

  // While a drawer covers the page, Tab goes round its links and Escape closes it.
  addEventListener("keydown", (event) => {
    const side = ["primary", "secondary"].find((name) => all(`.overlay-${name}`)[0]?.offsetWidth);
    if (!side) return;
    if (event.key === "Escape") {
      closeDrawers();
      all(`.${side}-toggle`).find((button) => button.offsetWidth)?.focus();
    } else if (event.key === "Tab") {
      const stops = all(`.bd-sidebar-${side} :is(a[href], button)`).filter((e) => e.offsetWidth);
      const now = stops.indexOf(document.activeElement);
      stops.at(event.shiftKey ? Math.max(now, 0) - 1 : (now + 1) % stops.length).focus();
      event.preventDefault();
    }
  });

  // A search's snippets quote the article's prose: no buttons, contents, code cells or LaTeX.
  addEventListener("DOMContentLoaded", () => {
    if (typeof Search === "undefined") return;
    Search.htmlToText = (html, anchor) => {
      const article = new DOMParser().parseFromString(html, "text/html").querySelector("article");
      const leftOut = ".headerlink, script, style, .cell_input, details.hide, .explorer, .downloads";
      all(leftOut, article).forEach((element) => element.remove());
      all(".math", article).forEach((formula) => formula.replaceWith("…"));
      all("td, th, p", article).forEach((block) => block.append(" "));
      const section = anchor && article.querySelector(`[id="${CSS.escape(anchor.slice(1))}"]`);
      return (section || article).textContent;
    };
  });
})();
