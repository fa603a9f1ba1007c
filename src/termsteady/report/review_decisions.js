// The user's decisions: keyed by term, kept in the browser, and written as a glossary.

const earlier = new Map(DATA.glossary.map((entry) => [entry.key, entry]));
const decisions = new Map();
// One stored item for each term, so that two open tabs do not overwrite each other's work.
const STORE = `termsteady:${DATA.id}:`;
let unsaved = false;

function loadDecisions() {
  try {
    const names = Object.keys(localStorage).filter((name) => name.startsWith(STORE));
    decisions.clear();
    for (const name of names) decisions.set(name.slice(STORE.length), JSON.parse(localStorage[name]));
  } catch {
    // Storage is switched off. The user hears of it with the first decision.
  }
}

/** What the downloaded glossary will say about the finding's term, if anything. */
function entryFor(finding) {
  return decisions.get(finding.key) ?? earlier.get(finding.key);
}

function choiceFor(finding) {
  return entryFor(finding)?.rendering || finding.choice;
}

function record(finding, decision) {
  if (decision) decisions.set(finding.key, { term: finding.term, ...decision });
  else decisions.delete(finding.key);
  try {
    if (decision) localStorage.setItem(STORE + finding.key, JSON.stringify(decisions.get(finding.key)));
    else localStorage.removeItem(STORE + finding.key);
  } catch {
    unsaved = true;
  }
}

function choose(finding, rendering, variants = entryFor(finding)?.variants ?? []) {
  record(finding, { rendering, variants: variants.filter((text) => text !== rendering), leave: false });
}

function toggleVariant(finding, text) {
  const variants = entryFor(finding)?.variants ?? [];
  const others = variants.filter((variant) => variant !== text);
  choose(finding, choiceFor(finding), variants.includes(text) ? others : [...variants, text]);
}

function leaveAlone(finding) {
  record(finding, { rendering: "", variants: [], leave: true });
}

const [GUARDED, ESCAPED, INVISIBLE, GAP] = ["guarded", "escaped", "invisible", "gap"].map(
  (name) => new RegExp(DATA.csv[name], "g"),
);

function tidy(text) {
  return text.replace(INVISIBLE, "").replace(GAP, " ").trim();
}

function csvCell(text) {
  const cell = tidy(text).replace(GUARDED, "'$&");
  return /[",]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}

function glossaryEntries() {
  const entries = new Map(earlier);
  for (const [key, decision] of decisions) entries.set(key, { note: "", ...earlier.get(key), ...decision });
  return [...entries.values()];
}

function glossaryCsv() {
  const rows = glossaryEntries().map((entry) => {
    const variants = entry.variants.map((variant) => tidy(variant).replace(ESCAPED, "\\$&")).join(" | ");
    const cells = { ...entry, variants, leave: entry.leave ? DATA.csv.leave : "" };
    return DATA.csv.columns.map((column) => csvCell(cells[column]));
  });
  return "\ufeff" + [DATA.csv.columns, ...rows].map((row) => `${row.join(",")}\r\n`).join("");
}
