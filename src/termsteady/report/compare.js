const STORE = `termsteady-compare-${DATA.comparison}`;
const KEYS = { 1: "first", 2: "second", 0: "equal", "=": "equal", e: "equal" };
const element = (id) => document.getElementById(id);
const choices = document.querySelectorAll("[data-answer]");
const size = DATA.groups.length;
let state = { judge: "", position: 0, answers: Array(size).fill(null) };
let remembered = true;

function restore() {
  try {
    const stored = JSON.parse(localStorage.getItem(STORE));
    if (stored?.answers?.length === size) state = stored;
  } catch {
    remembered = false;
  }
  element("judge").value = state.judge;
  show();
}

function change(values) {
  Object.assign(state, values);
  try {
    localStorage.setItem(STORE, JSON.stringify(state));
  } catch {
    remembered = false;
  }
  show();
}

function cell(pieces, language) {
  const td = Object.assign(document.createElement("td"), { lang: language, dir: "auto" });
  pieces.forEach((text, index) => {
    const differs = index % 2 === 1;
    td.append(differs ? Object.assign(document.createElement("mark"), { textContent: text }) : text);
  });
  return td;
}

function show() {
  const [from, to] = DATA.languages;
  const rows = DATA.groups[state.position].map(([source, first, second]) => {
    const row = document.createElement("tr");
    row.append(cell([source], from), cell(first, to), cell(second, to));
    return row;
  });
  element("rows").replaceChildren(...rows);
  const answered = state.answers.filter(Boolean).length;
  element("position").textContent = `Group ${state.position + 1} of ${size}`;
  element("answered").textContent = `${answered} answered`;
  Object.assign(element("progress"), { max: size, value: answered });
  element("back").disabled = state.position === 0;
  element("next").disabled = state.position === size - 1;
  for (const button of choices) {
    button.setAttribute("aria-pressed", button.dataset.answer === state.answers[state.position]);
  }
  let notice = remembered ? "" : "This browser cannot keep your progress. Save your answers before you leave.";
  if (answered === size) notice = "All groups are answered. Press “Save answers” and send the file back.";
  element("notice").textContent = notice;
}

function move(position) {
  change({ position: Math.max(0, Math.min(position, size - 1)) });
  scrollTo(0, 0);
}

function answer(choice) {
  state.answers[state.position] = choice;
  // After the last group, return to any that was skipped.
  const skipped = state.answers.indexOf(null);
  move(state.position === size - 1 && skipped >= 0 ? skipped : state.position + 1);
}

function save() {
  const judge = state.judge.trim();
  const text = JSON.stringify({ comparison: DATA.comparison, judge, answers: state.answers }, null, 1);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  link.download = `answers-${judge.replace(/[^\p{L}\p{N}]+/gu, "-") || DATA.comparison.slice(0, 6)}.json`;
  link.click();
}

for (const button of choices) button.addEventListener("click", () => answer(button.dataset.answer));
element("back").addEventListener("click", () => move(state.position - 1));
element("next").addEventListener("click", () => move(state.position + 1));
element("save").addEventListener("click", save);
element("judge").addEventListener("input", (event) => change({ judge: event.target.value }));
// Otherwise a second tab would write its stale answers over the newer ones.
addEventListener("storage", (event) => event.key === STORE && restore());
addEventListener("keydown", (event) => {
  if (event.target === element("judge")) {
    if (event.key === "Enter" && !event.isComposing) event.target.blur();
  } else if (!(event.ctrlKey || event.metaKey || event.altKey)) {
    // A key that is held down would answer groups that nobody has read.
    if (Object.hasOwn(KEYS, event.key) && !event.repeat) answer(KEYS[event.key]);
    else if (event.key === "ArrowLeft") move(state.position - 1);
    else if (event.key === "ArrowRight") move(state.position + 1);
  }
});
restore();
