// The page's data, joined up: skills, their clusters and edges, and the lessons of each wiki.

const HUES = [258, 165, 335, 40, 205, 300, 135, 15, 230, 100];
const LINES_PER_SKILL = 3;
const NEW_DAYS = 7;
const LAST_OLD_DAY = new Date(Date.parse(pageData.made) - NEW_DAYS * 86400000).toISOString().slice(0, 10);
const URGENCY = ["contradicted", "held", "ignored", "unconfirmed"];

const isLive = (lesson) => lesson.state !== "retired";
const concernOf = (lesson) => (lesson.held ? "held" : lesson.doubt);
const byUse = (a, b) => isLive(b) - isLive(a) || b.injected - a.injected || b.runs.length - a.runs.length;
const momentOf = (lesson) => lesson.learned + (lesson.time ?? "");
const byDate = (a, b) => (momentOf(b) > momentOf(a)) - (momentOf(b) < momentOf(a));
const isNew = (lesson) => lesson.learned > LAST_OLD_DAY;

function readLibrary(data) {
  const { skills } = data;
  const groups = [...data.groups, null].map((name, number) => {
    const hue = HUES[number % HUES.length] + 11 * Math.floor(number / HUES.length);
    return { name, number, hue, chroma: name === null ? 0 : 0.15, skills: [] };
  });
  for (const skill of skills) {
    skill.group = groups[skill.group];
    skill.group.skills.push(skill);
    skill.near = skill.near.map(([other, score, ties]) => ({ skill: skills[other], score, ties: data.ties[ties] }));
    skill.edges = [];
  }
  const named = new Map(skills.map((skill) => [skill.id, skill]));
  const library = { ...data, named, wikis: new Map(), groups: groups.filter((group) => group.skills.length), edges: edgesOf(skills) };
  fileActivity(library, data.activity);
  fileLessons(library, data.pages);
  return library;
}

function fileActivity(library, { version, runs, injected, trend }) {
  Object.assign(library, { version, trend, injected: new Map(injected) });
  const runsBySkill = new Map(runs);
  for (const skill of library.skills) skill.runs = runsBySkill.get(skill.id) ?? [];
}

/** Takes in the wikis that have changed, and gives each skill its lessons, its own and the private ones about it. */
function fileLessons(library, pages) {
  for (const page of pages) {
    const lessons = page.lessons.map((lesson) => ({
      learned: "",
      ...lesson,
      ref: `${page.id}^${lesson.id}`,
      skill: library.named.get(lesson.scope ? lesson.about : page.id),
    }));
    library.wikis.set(page.id, { ...page, lessons, sent: JSON.stringify(page) });
  }
  const wikis = [...library.wikis.values()];
  library.lessons = wikis.flatMap((wiki) => wiki.lessons);
  for (const lesson of library.lessons) lesson.injected = library.injected.get(lesson.id) ?? 0;
  library.general = library.lessons.filter((lesson) => !lesson.skill);
  for (const skill of library.skills) Object.assign(skill, { lessons: [], live: 0, concerns: 0, withheld: 0 });
  for (const lesson of library.lessons.filter(({ skill }) => skill)) {
    lesson.skill.lessons.push(lesson);
    lesson.skill.live += isLive(lesson);
    lesson.skill.concerns += Boolean(concernOf(lesson));
  }
  for (const skill of wikis.flatMap((wiki) => wiki.withheld).flatMap((id) => library.named.get(id) ?? [])) skill.withheld += 1;
}

function needingAttention(lessons) {
  const urgency = (lesson) => URGENCY.indexOf(concernOf(lesson));
  return lessons.filter(concernOf).sort((a, b) => urgency(a) - urgency(b) || byDate(a, b));
}

/** A run is cited as `RUN`, or as `RUN|skill` if it is another skill's. */
function citedRun(cited, lesson) {
  const [id, other] = cited.split("|");
  const skill = other ? library.named.get(other) : lesson.skill;
  const [, outcome = "elsewhere", topic] = skill?.runs.find(([known]) => known === id) ?? [];
  return { id, cited, skill, outcome, topic };
}

const runsOf = (skill) => skill.runs.map(([id, outcome, topic]) => ({ id, outcome, topic, skill }));

/** A line for each pair, or an arrow for each way that data flows. Weak ones are drawn only for the skill in focus. */
function edgesOf(skills) {
  const numbers = new Map(skills.map((skill, number) => [skill, number]));
  const edges = new Map();
  const put = (from, to, drawn, facts) => {
    const key = numbers.get(from) * skills.length + numbers.get(to);
    if (!edges.has(key)) {
      edges.set(key, { from, to, ...facts });
      for (const end of [from, to]) end.edges.push(edges.get(key));
    }
    edges.get(key).drawn ||= drawn;
  };
  for (const skill of skills) {
    skill.near.forEach(({ skill: other, score, ties }, rank) => {
      const carried = (...kinds) => ties.find(([, kind]) => kinds.includes(kind))?.[2];
      const [out, back] = [carried("data_produces", "wrote"), carried("data_consumes", "read")];
      if (out) put(skill, other, true, { kind: "flow", flow: out, both: Boolean(back), score });
      if (back) put(other, skill, true, { kind: "flow", flow: back, both: Boolean(out), score });
      if (out || back) return;
      const kind = ties[0][0];
      const ends = numbers.get(skill) < numbers.get(other) ? [skill, other] : [other, skill];
      put(...ends, kind === "linked" || rank < LINES_PER_SKILL - (kind === "similar"), { kind, score });
    });
  }
  return [...edges.values()];
}
