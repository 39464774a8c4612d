// The labelling round: fills the menus, keeps the answers in the browser, and saves them as CSV.
document.querySelectorAll(".round:not([data-ready])").forEach((round) => {
  round.dataset.ready = "yes";
  const menus = [...round.querySelectorAll("select")];
  const button = round.querySelector(".save");
  const next = round.querySelector(".next");
  const classes = [...round.querySelector("template").content.children].map((o) => o.value);
  let isKept = true;
  let lastVisited = -1;

  // A browser may refuse to keep anything, and the round must still work.
  function withStorage(use) {
    try {
      return use(localStorage);
    } catch {
      isKept = false;
    }
  }

  function report() {
    const open = menus.filter((menu) => !menu.value);
    const random = open.filter((menu) => menu.dataset.why === "random").length;
    menus.forEach((menu) => menu.classList.toggle("open", !menu.value));
    next.disabled = !open.length;
    round.querySelector("output").textContent = [
      `${menus.length - open.length} of ${menus.length} answered.`,
      random ? `The random sample lacks ${random}.` : "",
      isKept ? "" : "This browser forgets them on a reload.",
    ].join(" ");
  }

  // Goes on from the menu that was last used. The random sample's gaps come first.
  function goToUnanswered() {
    const inTurn = [...menus.slice(lastVisited + 1), ...menus];
    const isOpen = (menu) => !menu.value;
    const isRandom = (menu) => menu.dataset.why === "random";
    const menu = inTurn.filter(isRandom).find(isOpen) ?? inTurn.find(isOpen);
    menu.focus({ preventScroll: true });
    menu.parentElement.scrollIntoView({ block: "center" });
  }

  function keep(menu) {
    withStorage((store) => store.setItem(`mcl-label-${menu.dataset.key}`, menu.value));
    report();
  }

  // Returns the class, as it is spelt already if it is known.
  function addClass(name) {
    const known = classes.includes(name)
      ? name
      : classes.find((each) => each.toLowerCase() === name.toLowerCase());
    if (known) return known;
    classes.push(name);
    menus.forEach((menu) => menu.add(new Option(name, name), menu.length - 1));
    return name;
  }

  // The last item opens a field for a name, and takes no focus: arrow keys pass over it.
  function offerField(menu) {
    menu.nextElementSibling?.remove();
    if (menu.selectedIndex < menu.length - 1) return;
    const field = document.createElement("input");
    field.placeholder = field.ariaLabel = "The new class";
    field.addEventListener("change", () => {
      if (!field.value.trim()) return;
      menu.value = addClass(field.value.trim());
      keep(menu);
    });
    menu.after(field);
  }

  // A cell that starts like a formula gets an apostrophe, which mcl takes off again.
  const cell = (text) => `"${text.replace(/^[=+\-@]/, "'$&").replaceAll('"', '""')}"`;

  function save() {
    const rows = menus.map((menu) => [menu.dataset.file, menu.dataset.why, menu.value].map(cell));
    const text = ["file,why,label", ...rows, ""].join("\r\n");
    const link = document.createElement("a");
    // The byte order mark tells a spreadsheet that this is UTF-8.
    link.href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
    link.download = button.dataset.name;
    link.click();
  }

  for (const menu of menus) {
    menu.autocomplete = "off";
    const options = classes.map((name) => new Option(name, name));
    menu.append(new Option("", ""), ...options, new Option("+ a new class", ""));
  }
  menus.forEach((menu, number) => {
    const kept = withStorage((store) => store.getItem(`mcl-label-${menu.dataset.key}`));
    if (kept) menu.value = addClass(kept);
    menu.addEventListener("focus", () => (lastVisited = number));
    menu.addEventListener("change", () => {
      offerField(menu);
      keep(menu);
    });
    menu.parentElement.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      const field = event.target === menu && !menu.value && menu.nextElementSibling;
      (field || menus[number + 1] || button).focus();
    });
  });
  button.addEventListener("click", save);
  next.addEventListener("click", goToUnanswered);
  report();
});
