// Draws the views of window.mclExplorer, which mcl_lab/runner/explorers.py computes.
// Native controls and a table of the values shown make it work by keyboard and touch.
(() => {
  const explorer = window.mclExplorer;
  const root = document.querySelector(".explorer");
  const ALL = "all";
  const INK = "#111111";
  const PROTOCOL_STYLES = [
    { color: "#0072B2", symbol: "circle" },
    { color: "#D55E00", symbol: "square" },
    { color: "#009E73", symbol: "diamond" },
  ];
  const DASHES = ["dot", "dot", "solid", "dashdot", "solid", "dash"];

  const add = (parent, tag, properties = {}) =>
    parent.appendChild(Object.assign(document.createElement(tag), properties));
  const asText = (name) => name.replaceAll("&", "&amp;").replaceAll("<", "&lt;"); // for Plotly
  const value = ({ mean, low, high }, i) => {
    if (mean[i] == null) return "–";
    if (low?.[i] == null) return mean[i].toFixed(1);
    return `${mean[i].toFixed(1)} (${low[i].toFixed(1)} to ${high[i].toFixed(1)})`;
  };
  const isOurs = (series) => Boolean(series.low);

  root.replaceChildren();
  const controls = add(root, "div", { className: "explorer-controls", oninput: show });
  const plot = add(root, "div", { className: "explorer-plot", role: "img" });
  const table = add(add(root, "div", { className: "scrolls", ariaLive: "polite" }), "table");

  function labelled(title, tag, properties) {
    const label = add(controls, "label");
    add(label, "span", { textContent: title });
    return add(label, tag, { ariaLabel: title, ...properties });
  }

  function menu(title, options) {
    const select = labelled(title, "select");
    options.forEach((option) => select.add(new Option(option)));
    return select;
  }

  const menus = Object.entries(explorer.controls).map(([title, options]) => menu(title, options));
  const ours = Object.values(explorer.views)[0].series.filter(isOurs);
  const isolated = menu(explorer.isolate, [ALL, ...ours.map((series) => series.name)]);
  const lastRound = ours[0].mean.length - 1;
  const round =
    explorer.kind === "curves" &&
    labelled("Round", "input", { type: "range", max: lastRound, value: lastRound });
  const isChosen = (series) => !isOurs(series) || [ALL, series.name].includes(isolated.value);

  function fillTable(header, rows) {
    table.replaceChildren();
    const head = table.createTHead().insertRow();
    header.forEach((textContent) => add(head, "th", { textContent, scope: "col" }));
    const body = table.createTBody();
    for (const [title, ...cells] of rows) {
      const row = body.insertRow();
      add(row, "th", { textContent: title, scope: "row" });
      cells.forEach((textContent, column) => {
        // A phone hides the header, and shows this name above the cell.
        add(row, "td", { textContent }).dataset.column = header[column + 1];
      });
    }
  }

  function errors(view) {
    const shown = view.series.filter(isChosen);
    const places = explorer.methods.map((_, i) => i);
    fillTable(
      [`${view.axis} (95% interval)`, ...shown.map((series) => series.name)],
      places.map((i) => [explorer.methods[i], ...shown.map((series) => value(series, i))]),
    );
    const traces = shown.map((series, number) => ({
      name: series.name,
      mode: "markers",
      x: series.mean,
      y: places.map((i) => i + 0.25 * (number - (shown.length - 1) / 2)),
      text: places.map((i) => value(series, i)),
      hoverinfo: "text+name",
      error_x: {
        array: series.high?.map((end, i) => end == null ? null : end - series.mean[i]),
        arrayminus: series.low?.map((end, i) => end == null ? null : series.mean[i] - end),
        symmetric: false,
        visible: isOurs(series),
        width: 0,
      },
      marker: {
        size: 9,
        ...(isOurs(series)
          ? PROTOCOL_STYLES[view.series.indexOf(series)]
          : { color: INK, symbol: "circle-open" }),
      },
    }));
    const xaxis = { title: { text: view.axis }, rangemode: "nonnegative" };
    const yaxis = {
      tickvals: places,
      ticktext: explorer.methods.map(asText),
      range: [places.length - 0.5, -0.5],
      zeroline: false,
    };
    return { traces, xaxis, yaxis };
  }

  function band({ low, high, colour }) {
    const bare = { mode: "lines", line: { width: 0 }, hoverinfo: "skip", showlegend: false };
    return [
      { ...bare, y: low },
      { ...bare, y: high, fill: "tonexty", fillcolor: `${colour}33` },
    ];
  }

  function curves(view) {
    const shown = view.series.filter(isChosen);
    fillTable(
      [`${view.axis} (95% interval)`, "round 0", `round ${round.value}`],
      shown.map((series) => [series.name, value(series, 0), value(series, round.value)]),
    );
    const traces = view.series.map((series, number) => ({
      name: series.name,
      mode: "lines",
      y: series.mean,
      opacity: isChosen(series) ? 1 : 0.15,
      line: { color: series.colour, dash: DASHES[number], width: 2.5 },
    }));
    const marker = { type: "line", x0: round.value, x1: round.value, yref: "paper", y0: 0, y1: 1 };
    return {
      traces: shown.length === 1 ? [...band(shown[0]), ...traces] : traces,
      xaxis: { title: { text: "round" }, dtick: lastRound < 10 ? 1 : undefined },
      yaxis: { title: { text: view.axis } },
      shapes: [{ ...marker, line: { color: INK, width: 1 } }],
      hovermode: "x unified",
    };
  }

  function show() {
    // Each menu offers only what was run together with the choices before it.
    const choice = [];
    for (const select of menus) {
      for (const option of select.options) {
        const start = [...choice, option.value, ""].join("|");
        option.disabled = !Object.keys(explorer.views).some((key) => `${key}|`.startsWith(start));
      }
      if (select.selectedOptions[0].disabled) select.querySelector(":enabled").selected = true;
      choice.push(select.value);
    }
    const view = explorer.views[choice.join("|")];
    const { traces, xaxis, yaxis, ...rest } = { errors, curves }[explorer.kind](view);
    // Fixed axes leave a finger free to scroll the page.
    const axis = { fixedrange: true, automargin: true };
    const layout = {
      ...rest,
      xaxis: { ...xaxis, ...axis },
      yaxis: { ...yaxis, ...axis },
      font: { size: 13, color: INK },
      margin: { l: 10, r: 15, t: 10, b: 10 },
      showlegend: true,
      legend: { orientation: "h", y: 1, yanchor: "bottom", itemclick: false, itemdoubleclick: false },
    };
    plot.ariaLabel = `A plot of the table below: ${choice.join(", ")}`;
    Plotly.react(plot, traces, layout, { displayModeBar: false, responsive: true });
  }

  show();
  // After Back, the browser restores the menus without an event, and only once the page is shown.
  addEventListener("pageshow", () => setTimeout(show));
})();
