// What is on screen, and the keys and buttons that change it. The address keeps the place across a reload.

const state = { tab: "outputs", eval: 0, run: 1, beside: PREVIOUS, grades: true, seen: new Set(), done: false };

function go(change) {
  if (state.done) return;
  const before = { ...state };
  Object.assign(state, change);
  state.eval = Math.min(Math.max(state.eval, 0), review.evals.length - 1);
  const numbers = runNumbers(review.evals[state.eval]);
  if (!numbers.includes(state.run) || (state.eval !== before.eval && !change.run)) state.run = numbers[0];
  if (state.tab === "outputs") state.seen.add(state.eval);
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

function askToFinish() {
  const written = review.evals.flatMap((task) => task.runs).filter(hasComment).length;
  const unseen = review.evals.length - state.seen.size;
  byId("confirm-text").textContent = `${word("written", written)} ${unseen ? word("unseen", unseen) : ""}`;
  byId("confirm").showModal();
  byId("confirm-finish").focus();
}

async function finish() {
  byId("confirm").close();
  if (isStatic) return downloadFeedback();
  if (!(await save(true))) return;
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
  const [, , action] = KEYS.find(([, keys]) => keys.includes(command ? `Ctrl+${event.key}` : event.key)) ?? [];
  if (!action) return;
  event.preventDefault();
  action();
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
  byId("main").addEventListener("input", drawList);
  document.addEventListener("keydown", onKey);
  const [tab, position, run] = location.hash.slice(1).split("/");
  go({ tab: tab === "benchmark" ? tab : "outputs", eval: (parseInt(position) || 1) - 1, run: parseInt(run) });
}

start();
