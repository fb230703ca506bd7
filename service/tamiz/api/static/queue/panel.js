// The review queue: a file is read and scored, and then its comments, thresholds and labels stay in step.

import { modelsBehind } from "../catalogue.js";
import { call, keyField } from "../client.js";
import { announce, counted, element, fill } from "../dom.js";
import { download, readFile, scoreParts } from "../files.js";
import { Labels } from "./labels.js";
import { own, Rules } from "./rules.js";
import { Source } from "./source.js";
import * as storage from "./storage.js";
import { connectThresholds } from "./thresholds.js";
import { Worklist } from "./worklist.js";

const byId = (id) => document.getElementById(id);

// What a reload brings back: the file, its options, the policy's name and each policy's moved thresholds.
let file;
let choices = { options: {}, policy: "default", moved: {} };
// The file's rows under one policy. A job that is no longer this one stops at its next step.
let job;
let source, labels, worklist;
let isUnsaved = false;

export async function connectQueue(panel) {
  labels = new Labels(noteUnsaved);
  worklist = new Worklist(labels, showFigures);
  source = new Source(panel, take, () => file && choose({ options: source.options }));
  byId("queue-policy").onchange = ({ target }) => choose({ policy: target.value });
  byId("download-policy").onclick = () => download("policies.toml", job.rules.toToml(job.policies));
  byId("download-labels").onclick = async () => {
    await labels.load();
    download("labels.jsonl", labels.toFile());
  };
  byId("forget").onclick = forget;
  keyField.addEventListener("change", () => file && !job?.rules && start());
  addEventListener("beforeunload", (event) => isUnsaved && labels.size && event.preventDefault());

  const stored = (key) => storage.load("work", key).catch(noteUnsaved);
  const [earlier, chosen] = await Promise.all([stored("file"), stored("choices"), labels.load()]);
  showFigures();
  if (file) return;
  choices = chosen ?? choices;
  if (!earlier) return;
  file = new File([earlier.bytes], earlier.name);
  source.options = choices.options;
  start();
}

function take(chosen) {
  file = chosen;
  storage.remove("work", "file").catch(noteUnsaved);
  choose({ options: {} });
}

function choose(changes) {
  Object.assign(choices, changes);
  storage.save("work", "choices", choices).catch(noteUnsaved);
  start();
}

async function start() {
  const mine = (job = { rows: [], scored: [] });
  byId("worklist").hidden = byId("tuning").hidden = true;
  source.showFile(file.name, "");
  source.showProgress("Reading…");
  try {
    const [read, { policies }] = await Promise.all([
      readFile(file, choices.options),
      call("/v1/policies"),
    ]);
    if (job !== mine) return;
    keepFile();
    const policy = policies.find(({ name }) => name === choices.policy) ?? policies[0];
    Object.assign(job, { policies, policy, rows: read.rows.filter((row) => !row.error) });
    source.showFile(file.name, counted(job.rows.length, "comment"));
    source.showUnread(
      read.rows.filter((row) => row.error),
      read.warnings,
    );
    await score(mine);
  } catch (error) {
    if (job !== mine) return;
    source.hideProgress();
    source.showError(error);
  }
  showFigures();
}

async function keepFile() {
  const { name } = file;
  await file
    .arrayBuffer()
    .then((bytes) => storage.save("work", "file", { name, bytes }))
    // The labels are kept apart, and fit the file when it is dropped again.
    .catch(() => {});
}

/** Score what is left of a job. The list waits, since rows that moved would get the wrong labels. */
async function score(mine) {
  const { rows, scored, policy } = mine;
  let isPaused = false;
  const progress = (button) => {
    const text = `Scored ${scored.length.toLocaleString("en")} of ${counted(rows.length, "comment")}`;
    source.showProgress(text, scored.length, rows.length, button);
  };
  const pause = ["Pause", () => (isPaused = true)];
  byId("worklist").hidden = byId("tuning").hidden = true;
  source.hideError();
  progress(pause);
  try {
    for await (const part of scoreParts(rows.slice(scored.length), { policy: policy.name })) {
      mine.models = await modelsBehind(part);
      if (job !== mine) return;
      scored.push(...part.rows.map((row, index) => ({ ...row, result: part.results[index] })));
      progress(pause);
      if (isPaused) break;
    }
  } catch (error) {
    if (job !== mine) return;
    source.showError(error);
  }
  if (scored.length < rows.length) progress(["Continue", () => score(mine)]);
  else source.hideProgress();
  if (scored.length) open();
}

function open() {
  const { policy, policies, models, scored } = job;
  const moved = own(choices.moved, policy.name) ?? {};
  choices.moved = { ...choices.moved, [policy.name]: moved };
  job.rules = new Rules(policy, models, moved);
  job.showThresholds = connectThresholds(byId("thresholds"), job.rules, labels, move);
  const option = ({ name }) => new Option(name, name, false, name === policy.name);
  fill(byId("queue-policy"), policies.map(option));
  byId("policy-choice").hidden = policies.length < 2;
  byId("worklist").hidden = byId("tuning").hidden = false;
  decide();
  worklist.open(scored, job.rules);
  announce(byId("queue-count").textContent);
}

/** Set an attribute's review threshold. `null` gives it back to the policy. */
function move(name, level) {
  job.rules.moved[name] = level;
  storage.save("work", "choices", choices).catch(noteUnsaved);
  decide();
  worklist.refilter();
}

function decide() {
  for (const row of job.scored) row.decision = job.rules.decide(row.result);
  const count = (action) => job.scored.filter((row) => row.decision.action === action).length;
  const [queued, blocked] = [job.scored.length - count("allow"), count("block")];
  fill(
    byId("queue-count"),
    element("b", queued.toLocaleString("en")),
    ` of ${job.scored.length.toLocaleString("en")} in the queue`,
    blocked > 0 && `, ${blocked.toLocaleString("en")} of them blocked`,
  );
  showFigures();
}

function showFigures() {
  job?.showThresholds?.(job.scored);
  const labelled = (job?.rows ?? []).filter((row) => labels.has(row));
  const elsewhere = labels.size - new Set(labelled.map((row) => row.text)).size;
  const button = byId("download-labels");
  button.textContent = `Download ${counted(labels.size, "label")}`;
  button.disabled = !labels.size;
  button.closest("aside").hidden = !labels.size && !file;
  fill(
    byId("label-note"),
    isUnsaved
      ? element("b", "This browser can’t keep your labels. Download them before you leave.")
      : ["A file for ", element("code", "tamiz train"), "."],
    elsewhere > 0 && ` It includes ${counted(elsewhere, "label")} from other files.`,
  );
}

function noteUnsaved() {
  isUnsaved = true;
  showFigures();
}

async function forget() {
  if (!confirm(`Forget the file, the thresholds and ${counted(labels.size, "label")}?`)) return;
  job = null;
  await Promise.allSettled(["work", "labels"].map(storage.clear));
  isUnsaved = false;
  location.reload();
}
