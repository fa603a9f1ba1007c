// Draws one finding. Controls name their action in data-action; review.js carries it out.

const [SOURCE, TARGET] = DATA.languages;
const COLOURS = 6;
const MENTIONS_AT_FIRST = 3;

/** Children that are strings become text nodes, so nothing from the book is ever parsed as markup. */
function element(tag, attributes, ...children) {
  const node = ["svg", "path"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

function words(text, lang) {
  return element("bdi", { lang }, text);
}

function counted(number, noun, plural = `${noun}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;
}

function percent(finding) {
  return `${Math.round(finding.confidence * 100)}%`;
}

/** Where in the book the renderings occur. Rarer ones come later, and so are drawn on top. */
function strip(finding, renderings) {
  const paths = renderings.map((rendering) =>
    element("path", {
      class: `colour-${finding.renderings.indexOf(rendering) % COLOURS}`,
      d: rendering.strip.map((cell) => `M${cell} 0h1v1h-1z`).join(""),
    }),
  );
  const frame = { viewBox: `0 0 ${DATA.stripCells} 1`, preserveAspectRatio: "none" };
  const label = "Where it occurs, from the start of the text to the end";
  return element("svg", { class: "strip", role: "img", "aria-label": label, ...frame }, paths);
}

function badge(finding) {
  const decision = decisions.get(finding.key);
  if (!decision) return earlier.has(finding.key) && element("span", { class: "badge" }, "In glossary");
  if (decision.leave) return element("span", { class: "badge rejected" }, "Left alone");
  const label = decision.rendering === finding.choice ? "Accepted" : "Changed";
  return element("span", { class: "badge accepted" }, label);
}

/** What becomes of a mention under the present decision: the text that goes, the text that comes, and why. */
function outcome(finding, rendering, mention) {
  const [, lead, text, trail] = mention.target;
  const entry = entryFor(finding);
  const choice = choiceFor(finding);
  if (entry?.leave || entry?.variants.includes(rendering.text)) return {};
  if (choice === finding.choice && "fix" in mention) return { old: lead + text + trail, fix: mention.fix };
  if (rendering.text === choice) return {};
  if (mention.locked) return { remark: "kept: the segment is locked" };
  if (decisions.has(finding.key)) return { old: text, fix: choice, remark: "preview" };
  return { remark: mention.held ? `kept: ${mention.held}` : "kept" };
}

function mentionView(finding, rendering, mention) {
  const [before, lead, text, trail, after] = mention.target;
  const { old, fix, remark } = outcome(finding, rendering, mention);
  const hit = fix === undefined ? [element("mark", {}, text)] : [element("del", {}, old), element("ins", {}, fix)];
  const target = old === lead + text + trail ? [before, ...hit, after] : [before + lead, ...hit, trail + after];
  const [left, term, right] = mention.source;
  return element(
    "li",
    { class: "mention" },
    element("p", { class: "source", lang: SOURCE, dir: "auto" }, left, element("mark", {}, term), right),
    element("p", { class: "target", lang: TARGET, dir: "auto" }, target),
    element("p", { class: "place" }, [mention.place, remark].filter(Boolean).join(" · ")),
  );
}

function renderingView(finding, rendering, index, expanded) {
  const entry = entryFor(finding);
  const chosen = !entry?.leave && rendering.text === choiceFor(finding);
  const allowed = Boolean(entry?.variants.includes(rendering.text));
  // The proposed rendering's mentions do not change, and must not push those that do out of sight.
  const few = rendering.text === finding.choice ? 1 : MENTIONS_AT_FIRST;
  const shown = expanded.has(index) ? rendering.mentions : rendering.mentions.slice(0, few);
  const control = (action, pressed) => ({ "data-action": action, "data-index": index, "aria-pressed": `${pressed}` });
  const more = rendering.mentions.length - shown.length;
  return element(
    "article",
    { class: chosen ? "rendering chosen" : "rendering" },
    element(
      "div",
      { class: "bar" },
      element(
        "button",
        { class: "pick", title: "Use this rendering everywhere", ...control("pick", chosen) },
        index < 9 && element("kbd", {}, `${index + 1}`),
        words(rendering.text, TARGET),
      ),
      element("span", { class: "count" }, `×${rendering.count.toLocaleString("en")}`),
      rendering.text === finding.choice && element("span", { class: "badge" }, "Proposed"),
      rendering.text !== choiceFor(finding) &&
        element("button", { class: "allow", ...control("allow", allowed) }, allowed ? "Allowed" : "Allow too"),
      strip(finding, [rendering]),
    ),
    element("ul", {}, shown.map((mention) => mentionView(finding, rendering, mention))),
    more > 0
      ? element("button", { class: "more", "data-action": "more", "data-index": index }, `Show ${more} more`)
      : rendering.count > shown.length &&
          element("p", { class: "more" }, `${shown.length} of ${counted(rendering.count, "mention")} shown`),
  );
}

function findingView(finding, isSteady, expanded) {
  const entry = entryFor(finding);
  const facts = [
    !isSteady && `${percent(finding)} confidence`,
    finding.document && `in ${finding.document}`,
    ...finding.evidence,
    entry?.variants.length && `also allowed: ${entry.variants.join(", ")}`,
    earlier.get(finding.key)?.note,
  ];
  const verdict = entry?.leave ? [] : [element("span", { class: "arrow" }, "→"), words(choiceFor(finding), TARGET)];
  const action = (name, label, attributes = {}) => element("button", { "data-action": name, ...attributes }, label);
  return [
    element(
      "div",
      { class: "top" },
      element("h2", {}, words(finding.term, SOURCE), verdict, badge(finding)),
      element("p", { class: "facts" }, facts.filter(Boolean).join(" · ")),
      element(
        "div",
        { class: "actions" },
        action("accept", "Accept", { class: "primary" }),
        action("reject", "Reject", { title: "Leave this term alone" }),
        action("undo", "Undo", { disabled: !decisions.has(finding.key) }),
        element(
          "form",
          {},
          element("input", {
            id: "typed",
            lang: TARGET,
            dir: "auto",
            autocomplete: "off",
            placeholder: "Type another rendering",
            "aria-label": "Another rendering",
          }),
          element("button", {}, "Use"),
        ),
      ),
    ),
    ...finding.renderings.map((rendering, index) => renderingView(finding, rendering, index, expanded)),
  ];
}

function notesView(notes) {
  const items = notes.map((note) =>
    element("li", {}, element("span", { class: "badge" }, note.kind), element("span", {}, note.message)),
  );
  return [
    element("div", { class: "top" }, element("h2", {}, "Passages that no edit can mend")),
    element("ul", { class: "notes" }, items),
  ];
}
