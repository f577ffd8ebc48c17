// Feedback, saved as it is typed. Until the server has it, and always on a static page, the browser keeps a copy.

const SAVE_AFTER_MS = 250;
const RETRY_AFTER_MS = 2000;
const DRAFTS = `wb-review-${review.id}`;

const unsaved = new Map(storedDrafts());
const comments = new Map([...Object.entries(review.comments), ...unsaved]);
let saveTimer;
let lastSave = Promise.resolve();

function storedDrafts() {
  try {
    return JSON.parse(localStorage.getItem(DRAFTS)) ?? [];
  } catch {
    return [];
  }
}

/** Says whether it worked: a browser may refuse storage. */
function storeDrafts() {
  try {
    if (unsaved.size) localStorage.setItem(DRAFTS, JSON.stringify([...unsaved]));
    else localStorage.removeItem(DRAFTS);
    return true;
  } catch {
    return false;
  }
}

function showSaving(text, failed = false) {
  byId("saving").textContent = text;
  byId("saving").classList.toggle("bad", failed);
}

const hasComment = (run) => Boolean(comments.get(run.id)?.trim());

function setComment(run, text) {
  comments.set(run.id, text);
  unsaved.set(run.id, text);
  const kept = storeDrafts();
  if (isStatic) return showSaving(kept ? word("keptHere") : word("notSaved", word("downloadFeedback")), !kept);
  showSaving(word("saving"));
  saveTimer ??= setTimeout(save, SAVE_AFTER_MS);
}

/** Saves go one at a time, so that an older text cannot overtake a newer. Resolves to whether this one worked. */
function save(complete = false) {
  clearTimeout(saveTimer);
  saveTimer = undefined;
  lastSave = lastSave.then(() => (unsaved.size || complete ? send(complete) : true));
  return lastSave;
}

async function send(complete) {
  const sent = new Map(unsaved);
  try {
    await ask("feedback", { comments: Object.fromEntries(sent), complete });
  } catch (error) {
    showSaving(word("notSaved", error.message), true);
    saveTimer ??= setTimeout(save, RETRY_AFTER_MS);
    return false;
  }
  for (const [id, text] of sent) if (unsaved.get(id) === text) unsaved.delete(id);
  storeDrafts();
  if (!unsaved.size) showSaving(word("saved"));
  return true;
}

function downloadFeedback() {
  const timestamp = new Date().toISOString();
  const ids = new Set([...review.evals.flatMap((task) => task.runs.map((run) => run.id)), ...comments.keys()]);
  const reviews = [...ids].map((id) => ({ run_id: id, feedback: comments.get(id) ?? "", timestamp }));
  download("feedback.json", `${JSON.stringify({ reviews, status: "complete" }, null, 2)}\n`);
  showSaving(word("downloaded", review.iteration));
}

if (!isStatic) {
  save();
  addEventListener("pagehide", () => save());
}
