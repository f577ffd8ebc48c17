// Feedback, saved as it is typed. Until the server has it, and always on a static page, the browser keeps a draft.
// A text replaces only the comment that it was written over. If that has changed since, the person chooses.

const SAVE_AFTER_MS = 250;
const RETRY_AFTER_MS = 2000;

const allRuns = review.evals.flatMap((task) => task.runs);
const stamps = new Map(allRuns.map((run) => [run.id, run.stamp]));
// By run id: what feedback.json held when this tab last heard, and what this tab has that it does not.
const stored = new Map(Object.entries(review.comments));
const drafts = new Map();
const conflicts = new Set();
let saveTimer;
let lastSave = Promise.resolve();

const storedComment = (id) => stored.get(id) ?? "";
const commentOn = (id) => drafts.get(id)?.text ?? storedComment(id);
const hasComment = (run) => Boolean(commentOn(run.id).trim());
const draftKey = (id) => `wb-draft-${review.id}-${id}`;
const sendable = () => [...drafts].filter(([id]) => !conflicts.has(id));
const evalOf = (id) => review.evals.findIndex((task) => task.runs.some((run) => run.id === id));

function loadDraft(id) {
  const draft = recall(draftKey(id));
  drafts.delete(id);
  conflicts.delete(id);
  if (!draft || draft.text.trim() === storedComment(id).trim()) return remember(draftKey(id), null);
  drafts.set(id, draft);
  if (draft.over.trim() !== storedComment(id).trim() || draft.stamp !== stamps.get(id)) conflicts.add(id);
}

function dropDraft(id) {
  // Another tab may have put its own there.
  if (recall(draftKey(id))?.text === drafts.get(id).text) remember(draftKey(id), null);
  drafts.delete(id);
}

/** An open conflict outranks any other news. */
function showSaving(tone, name, ...values) {
  const [unsettled] = conflicts;
  if (unsettled) say(byId("saving"), "conflictIn", review.evals[evalOf(unsettled)].name);
  else say(byId("saving"), name, ...values);
  byId("saving").className = unsettled ? "bad" : tone;
}

function setComment(id, text) {
  const draft = conflicts.has(id) ? { ...drafts.get(id), text } : { text, over: storedComment(id), stamp: stamps.get(id) };
  drafts.set(id, draft);
  const kept = remember(draftKey(id), draft);
  if (isStatic) return showSaving(kept ? "neutral" : "bad", kept ? "keptHere" : "notKept");
  showSaving("neutral", "saving");
  saveTimer ??= setTimeout(save, SAVE_AFTER_MS);
}

/** Saves go one at a time, so that an older text cannot overtake a newer. Resolves to whether all is saved. */
function save(complete = false) {
  clearTimeout(saveTimer);
  saveTimer = undefined;
  lastSave = lastSave.then(() => (sendable().length || complete) && send(complete));
  return lastSave;
}

async function send(complete) {
  complete &&= !conflicts.size;
  const sent = new Map(sendable());
  const byRun = (ids, value) => Object.fromEntries([...ids].map((id) => [id, value(id)]));
  let answer;
  try {
    answer = await ask("feedback", {
      comments: byRun(sent.keys(), commentOn),
      over: byRun(sent.keys(), storedComment),
      stamps: byRun((complete ? stamps : sent).keys(), (id) => stamps.get(id)),
      complete,
    });
  } catch (error) {
    showSaving("bad", "notSaved", error.message);
    if (!error.final) saveTimer ??= setTimeout(save, RETRY_AFTER_MS);
    return false;
  }
  for (const [id, { text }] of sent) {
    const refused = Object.hasOwn(answer.conflicts, id);
    stored.set(id, refused ? answer.conflicts[id] : text);
    if (refused) conflicts.add(id);
    else if (commentOn(id) === text) dropDraft(id);
    else setComment(id, commentOn(id));
  }
  showConflicts();
  showSaving("neutral", drafts.size ? "saving" : "saved");
  return !drafts.size;
}

function feedbackBox(run) {
  const box = el("textarea", { name: run.id, value: commentOn(run.id), placeholder: word("feedbackHint"), rows: 2 });
  box.addEventListener("input", () => setComment(run.id, box.value));
  return [el("label", el("b", word("feedback")), box), conflicts.has(run.id) && conflictNote(box)];
}

/** Adds the notes that are missing, without disturbing whoever is typing. */
function showConflicts() {
  for (const box of document.querySelectorAll("textarea")) {
    if (conflicts.has(box.name) && !box.parentNode.nextSibling) box.parentNode.after(conflictNote(box));
  }
}

function conflictNote(box) {
  const theirs = storedComment(box.name);
  const settle = (name, text) => {
    const onclick = () => {
      box.value = text();
      conflicts.delete(box.name);
      note.remove();
      box.focus();
      box.dispatchEvent(new Event("input", { bubbles: true }));
    };
    return el("button", { onclick }, word(name));
  };
  const choices = [
    theirs && settle("keepBoth", () => `${theirs}\n\n${box.value}`),
    settle("keepMine", () => box.value),
    settle("dropMine", () => theirs),
  ];
  const note = el("div.note.bad.conflict", el("p", el("b", word(theirs ? "conflict" : "outdated")), theirs), el("div", choices));
  return note;
}

function downloadFeedback() {
  const timestamp = new Date().toISOString();
  const ids = new Set([...stamps.keys(), ...stored.keys()]);
  const reviews = [...ids].map((id) => ({ run_id: id, feedback: commentOn(id), timestamp }));
  download("feedback.json", `${JSON.stringify({ reviews, status: "complete" }, null, 2)}\n`);
  showSaving("neutral", "downloaded", review.iteration);
}

/** A static page has no server between its tabs, so each follows the others' drafts. */
function followOtherTab({ key }) {
  const id = [...stamps.keys()].find((one) => draftKey(one) === key);
  if (!id) return;
  loadDraft(id);
  for (const box of document.getElementsByName(id)) box.value = commentOn(id);
}

for (const id of stamps.keys()) loadDraft(id);
if (drafts.size) showSaving("neutral", isStatic ? "keptHere" : "saving");
if (isStatic) {
  addEventListener("storage", followOtherTab);
} else {
  save();
  addEventListener("pagehide", () => {
    for (const [id, draft] of drafts) remember(draftKey(id), draft);
    save();
  });
}
