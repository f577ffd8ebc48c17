// What the side panel shows.

const GLOSSARY = ["injections", "pin", "colour", "size", "ring", "flag", "flow", "declared", "scoreName", "linked", "observed", "similar", "keys"];

const addressOf = (thing) => (thing.skills ? `#cluster=${thing.number}` : `#skill=${encodeURIComponent(thing.id)}`);
const backLink = () => link("#", "a.back", word("back"));

function dot(group) {
  const node = el("span.dot");
  node.style.cssText = `--hue: ${group.hue}; --chroma: ${group.chroma}`;
  return node;
}

function tiles(runs, lessons, skills) {
  const injections = lessons.reduce((sum, lesson) => sum + lesson.injected, 0);
  const counts = { ...(skills && { skills: skills.length }), runs: runs.length, lessons: lessons.filter(isLive).length, injections };
  const tile = ([name, count]) => el("div.tile", { title: name === "injections" ? word("means injections") : "" }, el("b", count.toLocaleString()), word(name));
  return el("div.tiles", Object.entries(counts).map(tile));
}

function activity(runs, lessons) {
  return section("overTime", timeline(runs, lessons.filter(isLive)), !runs.length && [hint(word("noRuns")), command("connect")]);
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
  const title = word(`means ${score ? "scoreName" : basis}`);
  const badge = el(`span.badge.${basis}`, { title }, score ? word("score", score) : word(basis));
  return skillRow(skill, badge, ties.map(([, kind, what]) => word(`tie ${kind}`, what)).join(" · "));
}

/** What needs attention, then what is new, then the most used. */
function inReadingOrder(lessons) {
  const rest = lessons.filter((lesson) => !concernOf(lesson));
  return [...needingAttention(lessons), ...rest.sort((a, b) => isNew(b) - isNew(a) || byUse(a, b))];
}

function skillPanel(skill) {
  const chips = Object.entries(skill.terms).flatMap(([field, terms]) =>
    terms.map((term) => el("span.chip", el("span.dim", word(`field ${field}`)), term)),
  );
  const none = skill.runs.length ? [hint(word("compile")), command("compile-wiki", skill.id)] : hint(word("noLessons"));
  const further = skill.near.length ? ["nearest", "discover", skill.id, "--all"] : ["noNeighbours", "init", skill.id];
  return [
    backLink(),
    el("h2", dot(skill.group), skill.label),
    skill.id !== skill.label && el("p.dim.small", skill.id),
    el("p.dim", markdown(skill.description)),
    chips.length && el("div.chips", chips),
    tiles(skill.runs, skill.lessons),
    section(
      "lessons",
      skill.lessons.length ? lessonList(inReadingOrder(skill.lessons), 5, false) : !skill.withheld && none,
      skill.withheld && hint(word("withheld", skill.withheld)),
      addButton(skill),
    ),
    activity(skill.runs, skill.lessons),
    section("neighbours", listOf(skill.near, 10, neighbourRow), hint(word(further[0])), command(...further.slice(1))),
    skill.runs.length && section("latest", listOf(runsOf(skill).reverse(), 6, (run) => runRow(run, skill))),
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

function groupPanel({ name, skills }) {
  const [runs, lessons] = [skills.flatMap((skill) => skill.runs), skills.flatMap((skill) => skill.lessons)];
  const used = lessons.filter(isLive).sort(byUse);
  return [
    backLink(),
    el("h2", dot(skills[0].group), name ?? word("alone")),
    tiles(runs, lessons, skills),
    activity(runs, lessons),
    used.length && section("mostUsed", lessonList(used, 3, true)),
    skillList(skills, 40),
  ];
}

// The lists of lessons that the overview starts, and that each have a panel of their own.
const LISTS = new Map([
  ["attention", () => needingAttention(library.lessons)],
  ["recent", () => library.lessons.filter((lesson) => lesson.learned && !concernOf(lesson)).sort(byDate)],
  ["general", () => inReadingOrder(library.general)],
  ["mostUsed", () => library.lessons.filter((lesson) => lesson.injected && isLive(lesson) && !concernOf(lesson)).sort(byUse)],
]);

function startOfList(name, first) {
  const lessons = LISTS.get(name)();
  const all = lessons.length > first && link(`#list=${name}`, "a.all", word("seeAll", lessons.length));
  const add = name === "general" && addButton();
  return (lessons.length || add) && section(name, lessonList(lessons.slice(0, first), first, name !== "general"), all && el("div", all), add);
}

function listPanel(name, lessons) {
  const list = lessons.length ? lessonList(lessons, 30, name !== "general") : hint(word(name === "attention" ? "calm" : "noLessons"));
  return [backLink(), el("h2", word(name)), el("p"), el("section", list, name === "general" && addButton())];
}

function headline(lessons) {
  const [waiting, fresh] = [lessons.filter(concernOf).length, lessons.filter(isNew).length];
  return el(
    "p.lead",
    waiting ? link("#list=attention", "a.count.bad", word("waiting", waiting)) : el("span.count.good", word("calm")),
    " ",
    word(fresh ? "fresh" : "notFresh", fresh),
  );
}

function libraryPanel({ skills, lessons, groups, made, leftOut, looked, trend }) {
  if (!skills.length) {
    const folders = el("ul", looked.map((folder) => el("li", el("code", folder))));
    return [el("p", word("empty")), folders, hint(word("tryDemo")), lessons.length && startOfList("general", 5)];
  }
  const runs = skills.flatMap((skill) => skill.runs);
  const lists = [skillList(skills, 12), section("clusters", listOf(groups, 12, groupRow))];
  return [
    el("h2", word("overview")),
    headline(lessons),
    startOfList("attention", 3),
    startOfList("recent", 3),
    runs.length && !isRoomy.matches && trendSection(trend),
    section("wholeLibrary", tiles(runs, lessons, skills)),
    activity(runs, lessons),
    startOfList("general", 3),
    startOfList("mostUsed", 3),
    ...(skills.length > DIAGRAM_SKILLS ? lists.reverse() : lists),
    ...leftOut.map(hint),
    el("p", link("#help", "a.all", word("helpTitle"))),
    !isServed && el("div", hint(word("made", made)), command("dashboard", "--live")),
  ];
}

function helpPanel() {
  const entry = (name) => [el("dt", word(name)), el("dd", markdown(word(`means ${name}`)))];
  return [backLink(), el("h2", word("helpTitle")), el("dl.glossary", GLOSSARY.map(entry), isServed && entry("liveKeys"))];
}

function resultsPanel({ skills, lessons, runs }) {
  const described = (skill) => skillRow(skill, null, markdown(excerpt(skill.description, 110)));
  return [
    el("h2", word("results")),
    !skills.length && !lessons.length && !runs.length && hint(word("nothing")),
    skills.length && section("skills", listOf(skills, 12, described)),
    lessons.length && section("lessons", lessonList(lessons, 12, true)),
    runs.length && section("runs", listOf(runs, 8, runRow)),
  ];
}
