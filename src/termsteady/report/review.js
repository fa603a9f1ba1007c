// The list, the search and the keys. Only the rows in sight and one finding are ever in the document.

const ROW_HEIGHT = 68;
const SPARE_ROWS = 4;
const byId = (id) => document.getElementById(id);
const [list, rows, detail, search] = ["list", "rows", "detail", "search"].map(byId);

let view = "findings";
let listed = [];
let current = 0;
let lastDecided = null;
const expanded = new Set();
const searchable = new WeakMap();

/** Search ignores letter case, accents and character width. */
function folded(text) {
  return text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
}

function matches(item, query) {
  if (!searchable.has(item)) {
    const texts = item.renderings
      ? [item.term, item.document, item.choice, ...item.renderings.map((rendering) => rendering.text)]
      : [item.kind, item.message];
    searchable.set(item, folded(texts.join("\n")));
  }
  return searchable.get(item).includes(query) || folded(entryFor(item)?.rendering ?? "").includes(query);
}

function filter() {
  const query = folded(search.value.trim());
  const open = (item) => !byId("undecided").checked || !entryFor(item);
  const found = (name) => DATA[name].filter((item) => open(item) && (!query || matches(item, query)));
  for (const button of document.querySelectorAll("[data-view]")) {
    button.setAttribute("aria-pressed", button.dataset.view === view);
    button.lastChild.textContent = found(button.dataset.view).length.toLocaleString("en");
  }
  listed = found(view);
  rows.style.height = view === "notes" ? 0 : `${listed.length * ROW_HEIGHT}px`;
  document.body.dataset.showing = view;
  select(0);
}

function select(index) {
  current = Math.max(0, Math.min(index, listed.length - 1));
  const top = current * ROW_HEIGHT;
  list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + ROW_HEIGHT - list.clientHeight));
  expanded.clear();
  draw();
  detail.scrollTop = 0;
}

function rowView(finding, index) {
  const others = finding.renderings.map(({ text }) => text).filter((text) => text !== choiceFor(finding));
  return element(
    "div",
    {
      id: `row-${index}`,
      role: "option",
      "data-action": "select",
      "data-index": index,
      "aria-selected": `${index === current}`,
      "aria-posinset": index + 1,
      "aria-setsize": listed.length,
      style: `top: ${index * ROW_HEIGHT}px; height: ${ROW_HEIGHT}px`,
    },
    element("strong", {}, words(finding.term, SOURCE)),
    badge(finding) || element("span", { class: "count" }, view === "findings" && percent(finding)),
    element("p", { lang: TARGET }, element("b", {}, choiceFor(finding)), others.map((text) => ` · ${text}`)),
    strip(finding, finding.renderings),
  );
}

function drawRows() {
  const first = Math.max(0, Math.floor(list.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
  const count = view === "notes" ? 0 : Math.ceil(list.clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS;
  rows.replaceChildren(...listed.slice(first, first + count).map((item, i) => rowView(item, first + i)));
  list.setAttribute("aria-activedescendant", `row-${current}`);
}

function emptyMessage() {
  if (DATA[view].length) return search.value.trim() ? "Nothing matches the search." : "Everything is decided.";
  return { findings: "No drift was found.", steady: "No steady terms were found.", notes: "No notes." }[view];
}

function draw() {
  // Drawing replaces the controls, so the focus has to be handed on to keep the keyboard's place.
  const focused = detail.contains(document.activeElement) && document.activeElement.dataset;
  if (!listed.length) detail.replaceChildren(element("p", { class: "empty" }, emptyMessage()));
  else if (view === "notes") detail.replaceChildren(...notesView(listed));
  else detail.replaceChildren(...findingView(listed[current], view === "steady", expanded));
  if (focused) {
    const same = ({ dataset }) => dataset.action === focused.action && dataset.index === focused.index;
    ([...detail.querySelectorAll("[data-action]:enabled")].find(same) ?? list).focus({ preventScroll: true });
  }
  drawRows();
  const decided = DATA.findings.filter(entryFor).length;
  byId("decided").textContent = `${decided.toLocaleString("en")} of ${DATA.findings.length.toLocaleString("en")} decided`;
  Object.assign(byId("progress"), { max: DATA.findings.length || 1, value: decided });
  if (unsaved) notify("This browser cannot keep your decisions. Download the glossary before you close the page.");
}

function notify(...message) {
  byId("notice").replaceChildren(...message);
  byId("notice").hidden = false;
}

function download() {
  const url = URL.createObjectURL(new Blob([glossaryCsv()], { type: "text/csv" }));
  element("a", { href: url, download: "glossary.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
  unsaved = false;
  notify(
    `The glossary has ${counted(glossaryEntries().length, "entry", "entries")}. Run the same command again with `,
    element("code", {}, "--glossary glossary.csv"),
    " to apply it.",
  );
}

/** Makes a change to the decision on the current finding, and moves `step` rows on. */
function decide(change, step = 0) {
  const finding = listed[current];
  if (!finding?.renderings) return;
  change(finding);
  lastDecided = finding;
  if (step) select(current + step);
  else draw();
}

function withRendering(index, change) {
  const rendering = listed[current]?.renderings?.[index];
  if (rendering) decide((finding) => change(finding, rendering.text));
}

function undo() {
  // Accepting and rejecting move on, so the decision to take back is often that of the row before.
  if (!decisions.has(listed[current]?.key) && listed.includes(lastDecided)) select(listed.indexOf(lastDecided));
  decide((finding) => record(finding, null));
}

const ACTIONS = {
  select,
  accept: () => decide((finding) => choose(finding, choiceFor(finding)), 1),
  reject: () => decide(leaveAlone, 1),
  pick: (index) => withRendering(index, choose),
  allow: (index) => withRendering(index, toggleVariant),
  undo,
  more: (index) => {
    expanded.add(index);
    draw();
  },
};

const KEYS = {
  j: () => select(current + 1),
  k: () => select(current - 1),
  a: ACTIONS.accept,
  r: ACTIONS.reject,
  u: undo,
  t: () => byId("typed")?.focus(),
  "/": () => search.select(),
  d: download,
};
const MOVES = { arrowdown: KEYS.j, arrowup: KEYS.k, home: () => select(0), end: () => select(Infinity) };

function commandFor(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return null;
  const name = event.key.toLowerCase();
  if (event.target.matches("input:not([type=checkbox])")) {
    const leaves = name === "escape" || (event.target === search && ["enter", "arrowdown"].includes(name));
    return leaves && (() => list.focus());
  }
  if (KEYS[name]) return KEYS[name];
  // By position, since Shift turns a digit into another character, and Russian letters are not these.
  const [, digit, letter] = event.code.match(/^(?:(?:Digit|Numpad)([1-9])|Key([A-Z]))$/) ?? [];
  if (digit && name.length === 1) return () => ACTIONS[event.shiftKey ? "allow" : "pick"](digit - 1);
  if (letter && !/^[ -~]$/.test(name)) return KEYS[letter.toLowerCase()];
  return view !== "notes" && MOVES[name];
}

document.addEventListener("keydown", (event) => {
  const command = commandFor(event);
  if (!command) return;
  event.preventDefault();
  command();
});

document.addEventListener("click", (event) => {
  const control = event.target.closest("[data-action], [data-view]")?.dataset;
  if (control?.action) ACTIONS[control.action](Number(control.index));
  else if (control) {
    view = control.view;
    filter();
  }
});

detail.addEventListener("submit", (event) => {
  event.preventDefault();
  const text = tidy(byId("typed").value);
  if (text) decide((finding) => choose(finding, text));
});

byId("download").addEventListener("click", download);
byId("undecided").addEventListener("change", filter);
search.addEventListener("input", filter);
list.addEventListener("scroll", drawRows);
addEventListener("resize", drawRows);
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
addEventListener("storage", (event) => {
  if (!event.key?.startsWith(STORE)) return;
  loadDecisions();
  draw();
});

const fixes = DATA.findings.flatMap((finding) => finding.renderings).reduce((sum, { edits }) => sum + edits, 0);
byId("title").textContent = DATA.title;
byId("summary").textContent = [
  `${SOURCE} → ${TARGET}`,
  counted(DATA.findings.length, "finding"),
  counted(fixes, "fix", "fixes"),
  counted(DATA.notes.length, "note"),
].join(" · ");
loadDecisions();
filter();
