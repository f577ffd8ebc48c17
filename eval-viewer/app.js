// What is on screen, and the keys and buttons that change it. The address keeps the place across a reload, and the
// browser's storage what was opened and what stood beside it.

const VIEW_KEY = `wb-view-${review.id}`;
const state = { tab: "outputs", eval: 0, run: 1, beside: PREVIOUS, grades: true, done: false };
Object.assign(state, recall(VIEW_KEY), { seen: new Set(recall(VIEW_KEY)?.seen) });

/** An eval that has been run again counts as not opened. */
const seenAs = (task) => `${task.name} ${task.runs[0].stamp}`;

function go(change) {
  if (state.done) return;
  const before = { ...state };
  Object.assign(state, change);
  state.eval = Math.min(Math.max(state.eval, 0), review.evals.length - 1);
  const numbers = runNumbers(review.evals[state.eval]);
  if (!numbers.includes(state.run) || (state.eval !== before.eval && !change.run)) state.run = numbers[0];
  if (state.tab === "outputs") state.seen.add(seenAs(review.evals[state.eval]));
  remember(VIEW_KEY, { beside: state.beside, grades: state.grades, seen: [...state.seen] });
  history.replaceState(null, "", `#${state.tab}/${state.eval + 1}/${state.run}`);
  draw();
  if (state.eval !== before.eval || state.tab !== before.tab) byId("main").scrollTop = 0;
}

function draw() {
  document.body.dataset.tab = state.tab;
  for (const tab of ["outputs", "benchmark"]) byId(`tab-${tab}`).ariaCurrent = String(tab === state.tab);
  drawList();
  byId("evals").children[state.eval].scrollIntoView({ block: "nearest", inline: "nearest" });
  byId("main").replaceChildren(el("div.view", state.tab === "outputs" ? outputsView(state, go) : benchmarkView(go)));
  byId("main").focus({ preventScroll: true });
}

function drawList() {
  byId("evals").replaceChildren(...evalList(state, go));
  byId("was-finished").hidden = !review.complete;
}

function cycle(values, current, step) {
  return values.at((values.indexOf(current) + step) % values.length);
}

function stepRun(step) {
  go({ tab: "outputs", run: cycle(runNumbers(review.evals[state.eval]), state.run, step) });
}

function stepBeside() {
  const task = review.evals[state.eval];
  go({ tab: "outputs", beside: cycle(besideOptions(task).map(([value]) => value), shownBeside(task, state), 1) });
}

function startWriting() {
  if (state.tab !== "outputs") go({ tab: "outputs" });
  document.querySelector("textarea")?.focus();
}

/** Goes to a comment that changed elsewhere, if there is one. Says whether there was. */
function goToConflict() {
  const run = allRuns.find(({ id }) => conflicts.has(id));
  if (!run) return false;
  const beside = run.configuration === review.candidate ? state.beside : run.configuration;
  go({ tab: "outputs", eval: evalOf(run.id), run: run.number, beside });
  document.getElementsByName(run.id)[0].focus();
  return true;
}

function askToFinish() {
  if (goToConflict()) return;
  const written = allRuns.filter(hasComment).length;
  const unseen = review.evals.filter((task) => !state.seen.has(seenAs(task))).length;
  byId("confirm-text").textContent = `${word("written", written)} ${unseen ? word("unseen", unseen) : ""}`;
  byId("confirm").showModal();
  byId("confirm-finish").focus();
}

async function finish() {
  byId("confirm").close();
  if (isStatic) return downloadFeedback();
  // The server stops once it has this, so nothing may be typed meanwhile.
  byId("main").inert = true;
  const saved = await save(true);
  byId("main").inert = false;
  if (!saved) return goToConflict();
  state.done = true;
  document.body.dataset.tab = "done";
  byId("main").replaceChildren(el("div.notice", el("h2", word("finished")), el("p.dim", word("finishedText"))));
}

const KEYS = [
  ["nextEval", ["j", "ArrowRight"], () => go({ tab: "outputs", eval: state.eval + 1 })],
  ["previousEval", ["k", "ArrowLeft"], () => go({ tab: "outputs", eval: state.eval - 1 })],
  ["nextRun", ["l"], () => stepRun(1)],
  ["previousRun", ["h"], () => stepRun(-1)],
  ["write", ["f"], startWriting],
  ["lastIteration", ["p"], () => go({ tab: "outputs", beside: state.beside === PREVIOUS ? review.baseline : PREVIOUS })],
  ["beside", ["s"], stepBeside],
  ["grades", ["g"], () => go({ grades: !state.grades })],
  ["tab", ["b"], () => go({ tab: state.tab === "outputs" ? "benchmark" : "outputs" })],
  ["finish", ["Ctrl+Enter"], askToFinish],
  ["help", ["?"], () => byId("keys").showModal()],
];

function onKey(event) {
  // While an input method is composing, Escape and Enter are its own.
  if (state.done || event.isComposing || event.altKey || document.querySelector("dialog[open]")) return;
  const command = event.ctrlKey || event.metaKey;
  if (event.target.matches("textarea") && !command) {
    if (event.key === "Escape") byId("main").focus({ preventScroll: true });
    return;
  }
  if (event.key.startsWith("Arrow") && event.target.matches(".scrolls")) return;
  const [, , action] = KEYS.find(([, keys]) => keys.includes(command ? `Ctrl+${event.key}` : event.key)) ?? [];
  if (!action) return;
  event.preventDefault();
  action();
}

/** The feedback boxes stick to the bottom, where they could cover what has just been tabbed to. */
function uncoverFocus() {
  const focused = document.activeElement;
  if (!focused.closest("main .view") || focused.closest("footer")) return;
  const { top, bottom } = focused.getBoundingClientRect();
  const footers = [...document.querySelectorAll("footer:not(:empty)")].map((footer) => footer.getBoundingClientRect());
  const covered = Math.max(0, ...footers.filter((footer) => footer.bottom > top).map((footer) => bottom + 8 - footer.top));
  const room = top - 8 - byId("main").getBoundingClientRect().top;
  if (covered && room > 0) byId("main").scrollBy(0, Math.min(covered, room));
}

function listKeys() {
  const keyCap = (key) => el("kbd", { ArrowRight: "→", ArrowLeft: "←" }[key] ?? key);
  for (const [name, keys] of KEYS) {
    const meaning = el("dd");
    say(meaning, `key ${name}`);
    byId("key-list").append(el("dt", keys.map(keyCap)), meaning);
  }
}

function start() {
  listKeys();
  for (const id of ["finish", "confirm-finish"]) say(byId(id), isStatic ? "downloadFeedback" : "finish");
  addEventListener("wb-language", () => go({}));
  for (const tab of ["outputs", "benchmark"]) byId(`tab-${tab}`).onclick = () => go({ tab });
  for (const button of document.querySelectorAll("[data-close]")) button.onclick = () => button.closest("dialog").close();
  byId("show-keys").onclick = () => byId("keys").showModal();
  byId("finish").onclick = askToFinish;
  byId("confirm-finish").onclick = finish;
  byId("main").addEventListener("input", () => {
    review.complete = false;
    drawList();
  });
  if (review.since) {
    const { before, now, change } = review.since;
    say(byId("since"), "since", review.previous, percent(before), percent(now));
    byId("since").className = `gain ${toneOfGain(change)}`;
  }
  addEventListener("keydown", ({ key }) => key === "Tab" && setTimeout(uncoverFocus));
  addEventListener("focusin", ({ target }) => target.matches(":focus-visible") && setTimeout(uncoverFocus));
  document.addEventListener("keydown", onKey);
  const [tab, position, run] = location.hash.slice(1).split("/");
  go({ tab: tab === "benchmark" ? tab : "outputs", eval: (parseInt(position) || 1) - 1, run: parseInt(run) });
}

start();
