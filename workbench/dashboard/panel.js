// What the side panel shows. Text from the library only ever goes into text nodes.

function excerpt(text, limit) {
  const letters = [...text];
  return letters.length > limit ? `${letters.slice(0, limit - 1).join("")}…` : text;
}

const withCode = (text) => text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? el("code", part) : part));
const hint = (text) => el("p.dim.small", withCode(text));
const link = (href, name, ...children) => Object.assign(el(name, ...children), { href });
const section = (title, ...children) => el("section", el("h3", word(title)), ...children);
const addressOf = (thing) => (thing.skills ? `#cluster=${thing.number}` : `#skill=${encodeURIComponent(thing.id)}`);
const isLive = (lesson) => lesson.state !== "retired";
const byUse = (a, b) => isLive(b) - isLive(a) || b.injected - a.injected || b.runs.length - a.runs.length;

function dot(group) {
  const node = el("span.dot");
  node.style.cssText = `--hue: ${group.hue}; --chroma: ${group.chroma}`;
  return node;
}

/** The first few items, with a button for more. */
function listOf(items, first, show) {
  const list = el("div", items.slice(0, first).map(show));
  if (items.length > first) {
    const more = el("button.link.more", word("more", items.length - first));
    more.onclick = () => more.replaceWith(listOf(items.slice(first), 100, show));
    list.append(more);
  }
  return list;
}

function tiles(runs, lessons, skills) {
  const injections = lessons.reduce((sum, lesson) => sum + lesson.injected, 0);
  const counts = { ...(skills && { skills: skills.length }), runs: runs.length, lessons: lessons.filter(isLive).length, injections };
  return el("div.tiles", Object.entries(counts).map(([name, n]) => el("div.tile", el("b", n.toLocaleString()), word(name))));
}

function activity(runs, lessons) {
  return section("overTime", timeline(runs, lessons.filter(isLive)) ?? hint(word("noRuns")));
}

function skillRow(skill, badge, why) {
  return link(addressOf(skill), "a.row", dot(skill.group), el("b", skill.label), badge ?? el("span"), why && el("span.why", why));
}

function countedRow(skill) {
  const counts = `${word("runs")} ${skill.runs.length} · ${word("lessons")} ${skill.live}`;
  return skillRow(skill, skill.runs.length + skill.live ? el("span.dim.small", counts) : null);
}

function neighbourRow({ skill, score, ties }) {
  const basis = ties[0][0];
  const badge = el(`span.badge.${basis}`, score ? word("score", score) : word(basis));
  return skillRow(skill, badge, ties.map(([, kind, what]) => word(`tie ${kind}`, what)).join(" · "));
}

function runRow([id, outcome]) {
  const topic = id.includes("/") ? id.slice(18).replace(/-?\w+$/, "") || `${id.slice(11, 13)}:${id.slice(13, 15)}` : id.slice(11);
  const kind = ["success", "failure"].includes(outcome) ? `.${outcome}` : "";
  const row = el("div.run", el("time", id.slice(0, 10)), el("span", topic), el(`span.outcome${kind}`, word(outcome)));
  return Object.assign(row, { title: id });
}

function lessonCard(lesson, named) {
  const { skill, runs, injected, project, scope, state } = lesson;
  const facts = [
    named && skill && link(addressOf(skill), "a", skill.label),
    el("span", word(runs.length ? "seen" : "byHand", runs.length)),
    injected ? el("span.given", word("injected", injected)) : isLive(lesson) && el("span", word("notInjected")),
    project && el("span", word("only", project)),
    scope === "me" && el("span", word("mine")),
    state !== "live" && el("span", word(state)),
  ];
  const details = runs.length ? el("details", el("summary", facts)) : el("div.facts", facts);
  details.addEventListener("toggle", () => {
    const outcomes = new Map(skill?.runs);
    const evidence = runs.map((id) => [id, outcomes.get(id) ?? "elsewhere"]).reverse();
    details.append(listOf(evidence, 8, runRow), el("div.dim.small", `^${lesson.id}`));
  }, { once: true });
  return el(`div.lesson.${state}`, el("div.text", withCode(lesson.text)), details);
}

function skillPanel(skill) {
  const chips = Object.entries(skill.terms).flatMap(([field, terms]) =>
    terms.map((term) => el("span.chip", el("span.dim", word(`field ${field}`)), term)),
  );
  const lessons = [...skill.lessons].sort(byUse);
  return [
    link("#", "a.back", word("back")),
    el("h2", dot(skill.group), skill.label),
    skill.id !== skill.label && el("p.dim.small", skill.id),
    el("p.dim", skill.description),
    chips.length && el("div.chips", chips),
    tiles(skill.runs, lessons),
    activity(skill.runs, lessons),
    section(
      "lessons",
      lessons.length ? listOf(lessons, 5, (lesson) => lessonCard(lesson, false)) : !skill.withheld && hint(word("noLessons")),
      skill.withheld && hint(word("withheld", skill.withheld)),
    ),
    section("neighbours", listOf(skill.near, 10, neighbourRow), hint(word(skill.near.length ? "nearest" : "noNeighbours"))),
    skill.runs.length && section("latest", listOf([...skill.runs].reverse(), 6, runRow)),
  ];
}

/** What a set of skills has done and learned. */
function totals(skills) {
  const runs = skills.flatMap((skill) => skill.runs);
  const lessons = skills.flatMap((skill) => skill.lessons);
  const used = lessons.filter(isLive).sort(byUse);
  return [
    tiles(runs, lessons, skills),
    activity(runs, lessons),
    used.length && section("mostUsed", listOf(used, 3, (lesson) => lessonCard(lesson, true))),
  ];
}

function skillList(skills, first) {
  const ranked = [...skills].sort((a, b) => b.runs.length - a.runs.length || b.edges.length - a.edges.length);
  return section("skills", listOf(ranked, first, countedRow));
}

function groupRow(group) {
  const size = el("span.dim.small", group.skills.length.toLocaleString());
  return link(addressOf(group), "a.row", dot(group), el("b", group.name ?? word("alone")), size);
}

function groupPanel(group) {
  const title = el("h2", dot(group), group.name ?? word("alone"));
  return [link("#", "a.back", word("back")), title, ...totals(group.skills), skillList(group.skills, 40)];
}

function libraryPanel({ skills, general, groups, made, leftOut }) {
  if (!skills.length) return [hint(word("empty"))];
  const lists = [skillList(skills, 12), section("clusters", listOf(groups, 12, groupRow))];
  return [
    el("h2", word("overview")),
    hint(word("made", made)),
    ...totals(skills),
    general.length && section("general", listOf([...general].sort(byUse), 5, (lesson) => lessonCard(lesson, false))),
    ...(skills.length > DIAGRAM_SKILLS ? lists.reverse() : lists),
    ...leftOut.map(hint),
  ];
}

function resultsPanel(skills, lessons) {
  const described = (skill) => skillRow(skill, null, excerpt(skill.description, 110));
  return [
    el("h2", word("results")),
    !skills.length && !lessons.length && hint(word("nothing")),
    skills.length && section("skills", listOf(skills, 12, described)),
    lessons.length && section("lessons", listOf(lessons, 12, (lesson) => lessonCard(lesson, true))),
  ];
}
