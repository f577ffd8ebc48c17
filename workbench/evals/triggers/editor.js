// The case editor. Cards are kept from one drawing to the next, so that typing in one is never disturbed.

const PAUSE = 300;
const find = (selector, within = document) => within.querySelector(selector);
const side = (shouldTrigger) => find(shouldTrigger ? "#yes" : "#no");
const written = () => cases.filter((item) => item.query.trim());

let cases = [];
let revision = "";
// A query that the saved set has on both sides, as the server compares them.
let contradicted = null;
let edits = 0;
let savedEdits = 0;
let saving = Promise.resolve();
let timer;
const deleted = [];
const cards = new Map();

function tell(tone, name, ...values) {
  say(byId("status"), name, ...values);
  byId("status").className = tone;
}

function tellSaved(name = "saved") {
  if (contradicted) tell("bad", "bothSides", contradicted.slice(0, 60));
  else if (!written().length) tell("mixed", "noCases");
  else tell("good", name);
}

/** The first click of two moves the cards, so the second would land on another case. */
function ignoreSecondClick(event) {
  if (event.detail < 2 || !event.target.closest("button, label")) return;
  event.preventDefault();
  event.stopPropagation();
}

// One save at a time, because each has to name the revision that the last one made.
function save() {
  clearTimeout(timer);
  saving = saving.then(async () => {
    const sending = edits;
    if (sending === savedEdits) return;
    try {
      ({ revision, contradicted } = await ask("cases", { revision, cases: written() }));
      savedEdits = sending;
      if (edits === sending) tellSaved();
    } catch (error) {
      tell("bad", "notSaved", error.message);
    }
  });
  return saving;
}

function changed() {
  edits += 1;
  tell("neutral", "saving");
  showCounts();
  clearTimeout(timer);
  timer = setTimeout(save, PAUSE);
}

function showCounts() {
  const key = (item) => item.query.normalize("NFKC").toLowerCase().trim().replace(/\s+/g, " ");
  const uses = new Map();
  for (const item of written()) uses.set(key(item), (uses.get(key(item)) ?? 0) + 1);
  for (const item of cases) find(".repeat", cards.get(item)).hidden = !(uses.get(key(item)) > 1);
  for (const label of [true, false]) {
    find(".count", side(label)).textContent = written().filter((item) => item.should_trigger === label).length;
  }
  find("#undo").disabled = !deleted.length;
}

function makeCard(item) {
  const card = find("#case").content.firstElementChild.cloneNode(true);
  const text = Object.assign(find("textarea", card), { value: item.query });
  const box = Object.assign(find("input", card), { checked: item.private });
  text.oninput = () => {
    item.query = text.value;
    changed();
  };
  box.onchange = () => {
    item.private = box.checked;
    changed();
  };
  find(".flip", card).onclick = () => {
    item.should_trigger = !item.should_trigger;
    rearranged(find(".flip", card));
  };
  find(".delete", card).onclick = () => {
    deleted.push([cases.indexOf(item), item]);
    cases = cases.filter((other) => other !== item);
    rearranged(find("textarea", card.nextElementSibling ?? card.previousElementSibling ?? card));
  };
  return card;
}

function showCases() {
  for (const item of cases) if (!cards.has(item)) cards.set(item, makeCard(item));
  for (const label of [true, false]) {
    const shown = cases.filter((item) => item.should_trigger === label).map((item) => cards.get(item));
    find(".cases", side(label)).replaceChildren(...shown);
  }
  translate(find("main"));
  showCounts();
}

function rearranged(focus) {
  showCases();
  focus.focus();
  changed();
}

function add(shouldTrigger) {
  const item = { query: "", should_trigger: shouldTrigger, private: false, more: "{}" };
  cases.push(item);
  showCases();
  find("textarea", cards.get(item)).focus();
}

function undo() {
  const [position, item] = deleted.pop();
  cases.splice(position, 0, item);
  rearranged(find("textarea", cards.get(item)));
}

async function finish() {
  await save();
  if (edits !== savedEdits) return;
  if (contradicted) return find(".repeat:not([hidden])")?.closest(".case").querySelector("textarea").focus();
  for (const control of document.querySelectorAll("button:not(.tool), textarea, input")) control.disabled = true;
  await ask("done", {}).catch(() => {}); // All is saved, so it does not matter if wb has gone already.
  tellSaved("closed");
}

async function start() {
  ({ cases, revision, contradicted } = await ask("cases"));
  showCases();
  tellSaved();
  for (const label of [true, false]) find(".add", side(label)).onclick = () => add(label);
  addEventListener("click", ignoreSecondClick, true);
  find("#undo").onclick = undo;
  find("#done").onclick = finish;
  addEventListener("beforeunload", (event) => {
    if (edits === savedEdits) return;
    save();
    event.preventDefault();
  });
}

start().catch((error) => tell("bad", error.message));
