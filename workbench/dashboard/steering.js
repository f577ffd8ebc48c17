// What can be done with a lesson. A live page does it, and a static one shows the command.

const isServed = pageData.kind === "live";
const SCOPES = ["skill", "project", "me"];
const LOOK_EVERY = 10_000;
// The tokens that undo this page's actions, the latest last.
const undoable = [];
let isBusy = false;
let toastTimer;

const scopeOf = (lesson) => lesson.scope ?? (lesson.project ? "project" : "skill");

/** Each has a `key`, what a live page does, and the `words` of its command. */
function actionsFor(lesson) {
  const { ref, reach } = lesson;
  const pin = { key: "p", does: () => act("remember", { ref, always: !reach }) };
  return [
    concernOf(lesson) && { name: "accept", key: "a", does: () => act("accept", { ref }), words: ["accept", ref] },
    { name: "reword", key: "e", does: (card) => reword(card, lesson), words: ["remember", "--replace", ref, "--", lesson.text] },
    { name: reach ? "unpin" : "pin", ...pin, words: ["remember", "--replace", ref, reach ? "--unpin" : "--always"] },
    { name: "move", key: "m", does: (card) => move(card, lesson) },
    { name: "retract", key: "x", does: () => act("retract", { ref }), words: ["retract", ref] },
  ].filter(Boolean);
}

function commandsFor(lesson) {
  const row = (name, words) => [el("h4", word(name)), command(...words)];
  const scopes = SCOPES.filter((scope) => scope !== scopeOf(lesson) && (lesson.skill || scope !== "skill"));
  const moves = scopes.map((scope) => row(`move ${scope}`, ["remember", "--replace", lesson.ref, "--scope", scope]));
  return el("div.commands", actionsFor(lesson).map(({ name, words }) => (words ? row(name, words) : moves)), row("undo", ["undo"]));
}

function buttonsFor(lesson) {
  const buttons = actionsFor(lesson).map(({ name, key, does }) => {
    const further = ["pin", "unpin", "move"].includes(name) ? ".further" : "";
    const button = el(`button.${name}${further}`, { ariaKeyShortcuts: key }, word(name), el("kbd", { ariaHidden: true }, key));
    button.onclick = () => does(button.closest(".lesson"));
    return button;
  });
  return el("div.buttons", buttons);
}

/** Does to the lesson in focus what the key stands for, and says whether there was such a thing. */
function steerByKey(key) {
  if (!isServed) return false;
  if (key === "u") return Boolean(undo());
  const card = document.activeElement.closest(".lesson");
  const lesson = card && lessonOfCard.get(card);
  const action = lesson && isLive(lesson) && actionsFor(lesson).find((one) => one.key === key);
  action?.does?.(card);
  return Boolean(action);
}

/** Enter saves and Esc cancels. A form stays, with what was typed, if saving fails. */
function openForm(within, fields, save) {
  byId("panel").querySelector("form")?.remove();
  const before = document.activeElement;
  const cancel = el("button", { type: "button" }, word("cancel"));
  const form = el("form", fields, el("div.buttons", el("button.primary", word("save")), cancel));
  cancel.onclick = () => {
    form.remove();
    before.focus();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    save(form.elements);
  };
  form.onkeydown = (event) => {
    event.stopPropagation();
    if (event.isComposing) return;
    if (event.key === "Escape") cancel.click();
    if (event.key === "Enter" && event.target.matches("textarea, [type=radio]")) {
      event.preventDefault();
      form.requestSubmit();
    }
  };
  within.append(form);
  form.scrollIntoView({ block: "nearest" });
  const field = form.querySelector("textarea, :checked");
  field.focus();
  if (field.matches("textarea")) field.selectionStart = field.value.length;
}

const wordingField = (value) => el("textarea", { name: "wording", value, required: true, ariaLabel: word("wording"), placeholder: word("wording") });

function scopeFields(scopes, chosen) {
  const choice = (scope) => el("input", { type: "radio", name: "scope", value: scope, checked: scope === chosen });
  return scopes.map((scope) => el("label", choice(scope), word(`scope ${scope}`, pageData.project)));
}

function reword(card, lesson) {
  openForm(card, wordingField(lesson.text), ({ wording }) => act("remember", { ref: lesson.ref, text: wording.value }));
}

function move(card, lesson) {
  const about = el("input", { name: "about", value: lesson.skill?.id ?? lesson.about ?? "", placeholder: word("anySkill"), autocomplete: "off" });
  about.setAttribute("list", "skill-ids");
  const fields = [scopeFields(SCOPES, scopeOf(lesson)), el("label", word("about"), about)];
  openForm(card, fields, ({ scope }) => act("remember", { ref: lesson.ref, scope: scope.value, skill: about.value.trim() }));
}

/** For a new lesson about `skill`, or about none. */
function addButton(skill) {
  const button = el("button.link.more.add", word("add"));
  const save = ({ wording, scope }) => act("remember", { text: wording.value, scope: scope.value, skill: skill?.id });
  const fields = () => [wordingField(""), skill ? scopeFields(SCOPES, "skill") : scopeFields(["project", "me"], "me")];
  button.onclick = () => openForm(button.parentNode, fields(), save);
  return isServed && button;
}

/** A failure and an offer to undo stay until the next message. */
function announce(text, { failed = false, canUndo = false } = {}) {
  const toast = byId("toast");
  clearTimeout(toastTimer);
  toast.classList.toggle("bad", failed);
  toast.replaceChildren(el("span", markdown(text)));
  if (canUndo) toast.append(el("button", { onclick: undo }, word("undo"), el("kbd", { ariaHidden: true }, "u")));
  if (!failed && !canUndo) toastTimer = setTimeout(() => toast.replaceChildren(), 4000);
}

function askForChanges(route, fields) {
  const versions = Object.fromEntries([...library.wikis.values()].map(({ id, version }) => [id, version]));
  return ask(route, { ...fields, versions });
}

/** One at a time, so that a key pressed twice does not reach the next lesson unseen. */
async function act(route, fields) {
  if (isBusy) return;
  isBusy = true;
  try {
    const answer = await askForChanges(route, fields);
    if (route === "undo") undoable.pop();
    if (answer.undo) undoable.push(answer.undo);
    if (opened.has(fields.ref) && answer.ref) opened.add(answer.ref);
    fileLessons(library, answer.pages);
    showAgain(answer.ref, fields.ref);
    announce([word(`done ${answer.action}`), ...answer.remarks].join(" "), { canUndo: Boolean(answer.undo) });
  } catch (error) {
    if (route === "undo" && error.message !== word("serverGone")) undoable.pop();
    announce(word("notDone", error.message), { failed: true });
  } finally {
    isBusy = false;
  }
}

async function undo() {
  if (undoable.length) await act("undo", { token: undoable.at(-1) });
  else announce(word("nothingToUndo"));
}

/** Shows what has been run, learned or edited elsewhere, but never while the user is filling in a form. */
async function lookForChanges() {
  const isOccupied = () => isBusy || document.hidden || byId("panel").querySelector("form");
  if (isOccupied()) return;
  const before = library.lessons;
  const answer = await askForChanges("changes", { activity: library.version }).catch(() => null);
  const changed = answer?.pages.filter((page) => JSON.stringify(page) !== library.wikis.get(page.id)?.sent);
  if (!(changed?.length || answer?.activity) || isOccupied() || library.lessons !== before) return;
  if (answer.activity) {
    // Other skills need a new map. A reload would lose what `u` can undo, so it is then left to the user.
    if (answer.activity.skills !== pageData.activity.skills && !undoable.length) return location.reload();
    fileActivity(library, answer.activity);
    showTrendBand();
  }
  fileLessons(library, changed);
  showAgain();
}

if (isServed) {
  byId("skill-ids").append(...pageData.skills.map(({ id }) => el("option", { value: id })));
  addEventListener("focus", lookForChanges);
  setInterval(lookForChanges, LOOK_EVERY);
}
