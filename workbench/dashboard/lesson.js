// A lesson's card. It opens to its evidence, and to what can be done with it.

const CONCERN_TONES = { contradicted: "bad", held: "broken", ignored: "mixed", unconfirmed: "mixed" };
// The refs of the open cards, which stay open when the panel is drawn again.
const opened = new Set();
const lessonOfCard = new WeakMap();

function addressOfLesson({ skill, ref }) {
  return `${skill ? addressOf(skill) : "#list=general"}&lesson=${encodeURIComponent(ref)}`;
}

function topicOf(id) {
  if (!id.includes("/")) return id.slice(11);
  return id.slice(18).replace(/-?\w+$/, "") || `${id.slice(11, 13)}:${id.slice(13, 15)}`;
}

/** The run's skill is named unless it is `implied`. */
function runRow({ id, outcome, topic, skill }, implied) {
  const tone = ["success", "failure"].includes(outcome) ? `.${outcome}` : "";
  const named = skill && skill !== implied && link(addressOf(skill), "a", skill.label);
  return el("div.run", { title: id }, el("time", id.slice(0, 10)), named, el("span", topic || topicOf(id)), el(`span.outcome${tone}`, word(outcome)));
}

function factsOf(lesson, named) {
  const { skill, runs, injected, project, scope, state, reach, source, learned } = lesson;
  const concern = concernOf(lesson);
  return [
    concern ? el("span.tag", word(concern)) : isNew(lesson) && el("span.tag.good", word("new")),
    reach && el("span.tag.pinned", word(`reach ${reach}`)),
    named && link(addressOfLesson(lesson), "a", skill?.label ?? word("anySkill")),
    learned && el("span", learned),
    el("span", runs.length ? word("seen", runs.length) : word(source ? `source ${source}` : "byHand")),
    injected && el("span.given", { title: word("means injections") }, word("injected", injected)),
    project && el("span", word("only", project)),
    scope === "me" && el("span", word("mine")),
    state !== "live" && el("span", word(state)),
  ];
}

/** A live page also asks for the `history`: what each run was asked, the runs against it, and the wordings before and after. */
function evidenceOf(lesson, history = { requests: {}, against: [], earlier: [], later: [] }) {
  const { followed = 0, ignored = 0, wrong = 0, source } = lesson;
  const withRequest = (run) => [runRow(run, lesson.skill), history.requests[run.cited] && el("q", history.requests[run.cited])];
  const runs = lesson.runs.map((cited) => citedRun(cited, lesson)).reverse();
  const wordings = (name) => history[name].length && [el("h4", word(name)), history[name].map((text) => el("p", markdown(text)))];
  const record = followed + ignored + wrong ? word("record", followed, ignored, wrong) : !lesson.injected && word("notInjected");
  return el(
    "div.evidence",
    el("h4", word("evidence"), source && ` · ${word(`source ${source}`)}`),
    runs.length ? listOf(runs, 5, withRequest) : el("div.dim", word("noEvidence")),
    history.against.length && [el("h4", word("against")), history.against.map((cited) => withRequest(citedRun(cited, lesson)))],
    wordings("earlier"),
    wordings("later"),
    concernOf(lesson) && el("p", word(`why ${concernOf(lesson)}`)),
    el("p.dim", el("code", lesson.ref), " ", record),
    !isServed && isLive(lesson) && commandsFor(lesson),
  );
}

function lessonCard(lesson, named) {
  const text = el("div.text", markdown(lesson.text));
  const details = el("details", el("summary", text, el("div.facts", factsOf(lesson, named))));
  const fill = async () => {
    if (details.querySelector(".evidence")) return;
    details.append(evidenceOf(lesson));
    const history = isServed && (await ask("evidence", { ref: lesson.ref }).catch(() => null));
    if (history) details.querySelector(".evidence").replaceWith(evidenceOf(lesson, history));
  };
  details.ontoggle = () => {
    opened[details.open ? "add" : "delete"](lesson.ref);
    if (details.open) fill();
  };
  details.open = opened.has(lesson.ref);
  if (details.open) fill();
  const card = el(`div.lesson.${lesson.state}`, details, isServed && isLive(lesson) && buttonsFor(lesson));
  if (concernOf(lesson)) card.classList.add("concern", CONCERN_TONES[concernOf(lesson)]);
  lessonOfCard.set(card, lesson);
  return card;
}

const shownCards = () => [...byId("panel").querySelectorAll(".lesson")];
const cardOf = (ref) => shownCards().find((card) => lessonOfCard.get(card).ref === ref);
const focusOn = (card) => card?.querySelector("summary").focus();

/** Moves the focus to the next lesson, or with -1 to the one before. */
function stepThroughLessons(step) {
  const cards = shownCards();
  const at = cards.indexOf(document.activeElement.closest(".lesson"));
  focusOn(cards[at < 0 ? 0 : at + step]);
}

/** The lesson that the address names is among those shown at first, wherever it ranks. */
function lessonList(lessons, first, named) {
  const wanted = lessons.findIndex(({ ref }) => ref === asked().get("lesson"));
  const ordered = wanted < first ? lessons : [lessons[wanted], ...lessons.toSpliced(wanted, 1)];
  return listOf(ordered, first, (lesson) => lessonCard(lesson, named));
}
