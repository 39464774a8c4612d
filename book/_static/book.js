// Fits tables, equations and figures to the screen. Without it they scroll or shrink.
(() => {
  const all = (selector, parent = document) => [...parent.querySelectorAll(selector)];
  const overflows = (box) => box.scrollWidth > box.clientWidth + 1;
  const SMALLEST_EQUATION = 0.7;
  const WIDEST_PHONE = 767;
  const MOST_STACKED_COLUMNS = 9; // a row with more is easier to read by scrolling
  const LEGIBLE_SCALE = 0.65; // a figure's 10-point labels are then 13 pixels high

  // Each cell gets its column's name, so that the table can do without its header.
  function nameCells(table) {
    const headers = all("thead tr", table);
    for (const cell of all("tbody td:not(:first-child)", table)) {
      const names = headers.map((row) => row.cells[cell.cellIndex]?.textContent.trim());
      const name = names.filter(Boolean).join(", ");
      if (name) cell.dataset.column = name;
    }
  }

  // The layouts to try, in turn, on a table that is too wide. book.css explains each.
  function layoutsFor(table) {
    if (table.matches(".claims table, table.table")) return ["stacked"];
    if (innerWidth > WIDEST_PHONE) return ["tight"];
    const hasFewColumns = table.rows[0].cells.length <= MOST_STACKED_COLUMNS;
    return hasFewColumns ? ["snug", "tiled"] : ["snug"];
  }

  function fitTable(table) {
    const box = table.parentElement;
    const fits = () => !overflows(box) && !overflows(table);
    delete table.dataset.layout;
    box.classList.remove("fits");
    for (const layout of layoutsFor(table)) {
      if (fits()) break;
      table.dataset.layout = layout;
    }
    box.classList.toggle("fits", fits());
  }

  function fitEquation(box) {
    box.style.fontSize = "";
    const share = box.clientWidth / (box.querySelector("mjx-math")?.offsetWidth + 8);
    if (share < 1) box.style.fontSize = `${Math.max(share, SMALLEST_EQUATION)}em`;
  }

  // The figure covers the screen until the next click, or Escape.
  function enlarge(figure) {
    const copy = Object.assign(new Image(), { src: figure.src, alt: figure.alt });
    copy.style.minWidth = `${LEGIBLE_SCALE * figure.naturalWidth}px`;
    copy.style.minHeight = `${LEGIBLE_SCALE * figure.naturalHeight}px`;
    const dialog = Object.assign(document.createElement("dialog"), { className: "enlarged" });
    const close = Object.assign(document.createElement("button"), { textContent: "Close" });
    dialog.append(close, copy);
    dialog.onclick = () => dialog.close();
    dialog.onclose = () => dialog.remove();
    document.body.append(dialog);
    dialog.showModal();
  }

  function makeZoomable(figure) {
    const frame = Object.assign(document.createElement("button"), { className: "zoomable" });
    frame.title = "Enlarge";
    frame.onclick = () => enlarge(figure);
    figure.replaceWith(frame);
    frame.append(figure);
  }

  const tables = (parent) => all("article :is(.result table, table.table)", parent);

  function fit(parent = document) {
    tables(parent).forEach(fitTable);
    all("article div.math", parent).forEach(fitEquation);
  }

  // Fitting moves what the browser has jumped to. A reader who has moved on stays put.
  let hasMovedOn = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
  for (const kind of ["wheel", "touchmove", "keydown", "mousedown"]) {
    addEventListener(kind, () => (hasMovedOn = true), { once: true, passive: true });
  }

  addEventListener("resize", () => fit());
  addEventListener("toggle", ({ target }) => fit(target), { capture: true });
  addEventListener("load", async () => {
    all(".cell_output > img, .overview img").forEach(makeZoomable);
    tables().forEach(nameCells);
    await window.MathJax?.startup?.promise;
    await document.fonts.ready;
    fit();
    if (!hasMovedOn) document.querySelector(":target")?.scrollIntoView({ behavior: "instant" });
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
