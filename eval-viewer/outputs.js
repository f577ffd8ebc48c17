// The Outputs tab: the list of evals, and one eval's run beside the baseline's or the previous iteration's.

// No configuration has these names, because a configuration is a folder.
const PREVIOUS = "/previous";
const NOTHING = "/nothing";

function besideOptions(task) {
  const others = review.configurations.filter((name) => name !== review.candidate).map((name) => [name, name]);
  return [...others, ...(task.previous.length ? [[PREVIOUS, review.previous]] : []), [NOTHING, word("nothing")]];
}

/** The choice stays as it is from eval to eval, where that eval has it. */
function shownBeside(task, state) {
  const values = besideOptions(task).map(([value]) => value);
  return values.includes(state.beside) ? state.beside : values[0];
}

const runNumbers = (task) => [...new Set(task.runs.map((run) => run.number))].sort((a, b) => a - b);
const dots = (runs) => el("span.dots", runs.map((run) => el(`i.${toneOfRun(run)}`, { title: scoreOfRun(run) })));

/** A difference in pass rate, in points. Whoever shows one also shows what it is measured against. */
const gainLabel = (gain) => gain != null && el(`span.gain.${toneOfGain(gain)}`, number(gain * 100, 0, true));

/** The eval's change since last time and its gain over the baseline. Only that against what stands beside it is coloured. */
function gainsOf(task, index, state) {
  const beside = shownBeside(task, state);
  const line = (gain, name, shown) =>
    gain != null && el(shown ? "span.against" : "span.against.aside", gainLabel(gain), " ", word("against", name));
  return [
    line(task.since?.change, review.previous, beside === PREVIOUS),
    line(review.benchmark?.evals[index].gain, review.baseline, beside === review.baseline),
  ];
}

function evalList(state, go) {
  return review.evals.map((task, index) =>
    el(
      state.seen.has(seenAs(task)) ? "button" : "button.unseen",
      { ariaCurrent: String(index === state.eval), onclick: () => go({ eval: index }) },
      el("span.name", task.name),
      el("span.excerpt", task.prompt.slice(0, 200)),
      gainsOf(task, index, state),
      dots(runsOf(task, review.candidate)),
      task.runs.some(hasComment) && el("span.commented", { title: word("hasComment") }, "✎"),
    ),
  );
}

function outputsView(state, go) {
  const task = review.evals[state.eval];
  const beside = shownBeside(task, state);
  const numbered = (runs) => runs.find((run) => run.number === state.run);
  const ours = numbered(runsOf(task, review.candidate));
  const columns = [runColumn(ours, review.candidate, word("candidate"), state, feedbackBox)];
  if (beside === PREVIOUS) {
    const run = numbered(task.previous) ?? task.previous[0];
    columns.push(runColumn(run, review.previous, word("previous"), state, () => earlierFeedback(task)));
  } else if (beside !== NOTHING) {
    const role = beside === review.baseline && word("baseline");
    columns.push(runColumn(numbered(runsOf(task, beside)), beside, role, state, feedbackBox));
  }
  const runs = runNumbers(task).map((n) => [n, String(n)]);
  const controls = [
    runs.length > 1 && choice(word("run"), runs, state.run, (run) => go({ run })),
    besideOptions(task).length > 1 && choice(word("beside"), besideOptions(task), beside, (value) => go({ beside: value })),
  ];
  return [
    el("div.heading", el("h2", task.name), controls),
    promptCard(task),
    review.previousFault && el("p.note.mixed.fault", el("b", word("previousFault")), " ", review.previousFault),
    beside !== PREVIOUS && task.previous.some((run) => run.comment) && earlierFeedback(task),
    task.comparisons.map(comparisonNote),
    el("div.columns", columns),
  ];
}

function promptCard(task) {
  const inputs = task.inputs.map((file) => fileCard(file));
  return el(
    "section.card.prompt",
    task.prompt ? el("p.request", task.prompt) : el("p.dim", word("noPrompt")),
    task.expected && el("p.expected", el("b", word("expected")), " ", task.expected),
    inputs.length > 0 && el("details.inputs", el("summary", `${word("inputs")} (${inputs.length})`), inputs),
  );
}

function comparisonNote({ winner, sides, reasoning }) {
  const legend = sides.A && sides.B ? word("sides", sides.A, sides.B) : winner && word("sidesUnknown");
  const outcome = winner === "TIE" ? word("tie") : winner && word("wins", sides[winner] ?? winner);
  return el("p.note.blind", el("b", word("blind")), " ", [legend, outcome, reasoning].filter(Boolean).join(" "));
}

/** A column has four rows, which line up with those of the column beside it. */
function runColumn(run, name, role, state, footer) {
  const title = el("h3", name, role && el("span.role", role));
  if (!run) return el("section.run", el("header", title), el("p.empty", word("noRun")));
  const costs = [
    run.seconds != null && FORMATS.time_seconds(run.seconds),
    run.tokens != null && `${FORMATS.tokens(run.tokens)} tokens`,
  ];
  const score = el(`span.score.${toneOfRun(run)}`, scoreOfRun(run));
  const files = [
    fileCards(run.files),
    !run.files.length && !run.error && el("p.empty", word("noFiles")),
    run.unlisted && el("p.empty", word("moreFiles", run.unlisted)),
    run.transcript && fileCard(run.transcript, { label: word("transcript") }),
  ];
  return el(
    "section.run",
    el("header", title, el("span.dim", costs.filter(Boolean).join(" · ")), score),
    el("div.stack", gradesOf(run, state)),
    el("div.stack", files),
    el("footer", footer(run)),
  );
}

function gradesOf(run, state) {
  const verdicts = (run.grades?.expectations ?? []).map(({ text, passed, evidence }) => {
    const [tone, sign] = passed === null ? ["neutral", "?"] : passed ? ["good", "✓"] : ["bad", "✕"];
    const label = word(`passed ${passed}`);
    const mark = el(`span.mark.${tone}`, { role: "img", title: label, ariaLabel: label }, sign);
    return el("li", mark, el("div", el("p", text), el("p.evidence", evidence)));
  });
  return [
    run.error && el("p.note.broken", el("b", word("errorText")), " ", run.error),
    run.denied.length > 0 && el("p.note.mixed", word("denied", run.denied.join(", "))),
    state.grades && verdicts.length > 0 && el("ul.card.grades", verdicts),
    state.grades && run.notes.map((note) => el("p.note", note)),
  ];
}

function earlierFeedback(task) {
  const said = task.previous.map((run) => run.comment).filter(Boolean);
  return said.length > 0 && el("p.note.earlier", el("b", word("earlierFeedback")), " ", said.join("\n"));
}
