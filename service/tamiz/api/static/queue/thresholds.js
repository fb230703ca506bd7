// A slider for each attribute, with how many comments it catches and how it fares on the labels.

import { counted, element, fill } from "../dom.js";
import { title } from "../verdicts.js";
import { own } from "./rules.js";

/** Fill `container`, and return the function that shows the figures of some scored rows in it. */
export function connectThresholds(container, rules, labels, onMove) {
  const controls = rules.attributes.map((name) => control(name, rules, labels, onMove));
  fill(
    container,
    controls.map(({ node }) => node),
  );
  return (rows) => {
    const spanish = rows.filter((row) => row.result.language === "es").length;
    const english = rows.filter((row) => row.result.language === "en").length;
    const labelled = rows.filter((row) => labels.has(row));
    for (const { show } of controls) show(rows, labelled, english > spanish ? "en" : "es");
  };
}

function control(name, rules, labels, onMove) {
  const oninput = ({ target }) => {
    if (target.value !== "" && target.validity.valid) onMove(name, target.valueAsNumber);
  };
  const range = { min: 0, max: 1, oninput };
  const label = `${title(name)} threshold`;
  const slider = element("input", { type: "range", step: 0.01, ...range, ariaLabel: label });
  const number = element("input", { type: "number", step: "any", ...range, ariaLabel: label });
  const watch = element("input", { type: "checkbox", onchange: () => onMove(name, watch.checked) });
  const reset = element("button.link", { onclick: () => onMove(name, null) }, "Reset");
  const [caught, detail] = [element("span.figure"), element("span.note")];
  const node = element(
    "div.control",
    element("span", element("label", watch, ` ${title(name)}`), " ", reset),
    caught,
    slider,
    number,
    detail,
  );

  function show(rows, labelled, language) {
    const level = rules.level(name);
    const threshold = rules.threshold(name, language) ?? ownThresholds(name, rules)[0][1];
    watch.checked = level !== false;
    slider.value = threshold;
    // Writing to a field that is being typed in would turn "0." into "0".
    if (document.activeElement !== number) number.value = threshold;
    reset.hidden = own(rules.moved, name) == null;
    node.classList.toggle("off", level === false);
    caught.textContent = rows
      .filter((row) => rules.holds(name, row.result))
      .length.toLocaleString("en");
    const notes = [
      levelNote(name, rules),
      blockNote(name, rules),
      errors(name, labelled, rules, labels),
    ];
    detail.textContent = notes.filter(Boolean).join("\n");
  }
  return { node, show };
}

function ownThresholds(name, rules) {
  const pairs = ["es", "en"].map((code) => [code, rules.threshold(name, code, true)]);
  return pairs.filter(([, threshold]) => threshold != null);
}

function levelNote(name, rules) {
  const [first, second] = ownThresholds(name, rules).map(([, threshold]) => threshold);
  const differs = rules.level(name) === true && second != null && first !== second;
  return differs && `Spanish ${first}, English ${second}`;
}

function blockNote(name, rules) {
  const level = own(rules.policy.block, name);
  return level != null && (level === true ? "Blocks when flagged" : `Blocks from ${level}`);
}

function errors(name, rows, rules, labels) {
  let [labelled, alarms, missed] = [0, 0, 0];
  for (const row of rows) {
    const label = own(labels.of(row), name);
    if (label == null) continue;
    const holds = rules.holds(name, row.result);
    labelled++;
    if (holds && !label) alarms++;
    if (label && !holds) missed++;
  }
  return labelled && `${labelled} labelled: ${counted(alarms, "false alarm")}, ${missed} missed`;
}
