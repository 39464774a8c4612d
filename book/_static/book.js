// Fits tables, equations and figures to the screen. Without it they scroll or shrink.
(() => {
  const all = (selector, parent = document) => [...parent.querySelectorAll(selector)];
  const overflows = (box) => box.scrollWidth > box.clientWidth + 1;
  const SMALLEST_EQUATION = 0.7;
  // Figures have 150 dots an inch, so at this scale a label of 10 points is 10 pixels high.
  const LEGIBLE_SCALE = 72 / 150;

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

  function fit() {
    all("article :is(.result table, table.table)").forEach(fitTable);
    all("article div.math").forEach(fitEquation);
  }

  addEventListener("resize", fit);
  addEventListener("load", async () => {
    for (const figure of all(".cell_output > img")) {
      figure.style.setProperty("--legible-width", `${figure.naturalWidth * LEGIBLE_SCALE}px`);
      figure.addEventListener("click", () => figure.classList.toggle("whole"));
    }
    await window.MathJax?.startup?.promise;
    await document.fonts.ready;
    fit();
    document.documentElement.dataset.fitted = "";
  });

  // The theme leaves its drawer of contents over the section that was chosen.
  addEventListener("click", ({ target }) => {
    if (target.closest(".bd-sidebar-secondary a")) {
      all("input.sidebar-toggle").forEach((toggle) => (toggle.checked = false));
    }
  });
})();
