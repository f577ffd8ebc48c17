// Joins the data, the map and the panel. What is chosen lives in the address, so Back and bookmarks work.

const HUES = [258, 165, 335, 40, 205, 300, 135, 15, 230, 100];
const LINES_PER_SKILL = 3;

const folded = (text) => text.normalize("NFKC").toLowerCase();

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
    skill.live = skill.lessons.filter(isLive).length;
    skill.edges = [];
    for (const lesson of skill.lessons) lesson.skill = skill;
  }
  return { ...data, groups: groups.filter((group) => group.skills.length), edges: edgesOf(skills) };
}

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

const library = readLibrary(pageData);
const search = byId("search");
const map = new SkillMap(byId("map"), library, choose, showTip);

function choose(thing) {
  search.value = "";
  const address = thing ? addressOf(thing) : "";
  if (location.hash === address) show();
  else location.hash = address;
}

function find(query) {
  const words = folded(query).split(/\s+/).filter(Boolean);
  const fits = (text) => words.every((one) => text.includes(one));
  const textOf = (skill) => folded([skill.id, skill.description, ...Object.values(skill.terms).flat()].join(" "));
  const rank = ({ label }) => (fits(folded(label)) ? label.length : 1000);
  const skills = library.skills.filter((skill) => fits((skill.text ??= textOf(skill)))).sort((a, b) => rank(a) - rank(b));
  const lessons = [...library.skills.flatMap((skill) => skill.lessons), ...library.general].filter((lesson) => fits(folded(lesson.text))).sort(byUse);
  return { skills, lessons };
}

function show() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const skill = library.skills.find(({ id }) => id === asked.get("skill"));
  const group = library.groups[asked.get("cluster") ?? -1];
  let parts;
  if (search.value.trim()) {
    const { skills, lessons } = find(search.value);
    map.show(null, [...skills, ...lessons.flatMap((lesson) => lesson.skill ?? [])]);
    parts = resultsPanel(skills, lessons);
  } else if (skill) {
    map.show(skill, [skill, ...skill.near.map((near) => near.skill)]);
    parts = skillPanel(skill);
  } else {
    map.show(null, group?.skills);
    parts = group?.skills ? groupPanel(group) : libraryPanel(library);
  }
  byId("panel").replaceChildren(...parts.filter(Boolean));
  byId("panel").scrollTop = 0;
}

function showTip(skill) {
  const tip = byId("tip");
  tip.hidden = !skill;
  if (!skill) return;
  tip.replaceChildren(el("b", skill.label), el("p", excerpt(skill.description, 150)));
  const { x, y, radius } = skill.spot;
  const above = y - radius - tip.offsetHeight - 16;
  tip.style.left = `${Math.max(8, Math.min(x - tip.offsetWidth / 2, map.width - tip.offsetWidth - 8))}px`;
  tip.style.top = `${above > 8 ? above : y + radius + 30}px`;
}

function showLegend() {
  const kinds = Object.keys(DASHES).filter((kind) => library.edges.some((edge) => edge.kind === kind));
  const switches = kinds.map((kind) => {
    const button = el("button", el(`span.key.${kind}`), word(kind));
    const mark = () => button.setAttribute("aria-pressed", !map.hiddenKinds.has(kind));
    button.onclick = () => {
      if (!map.hiddenKinds.delete(kind)) map.hiddenKinds.add(kind);
      mark();
      map.redraw();
    };
    mark();
    return button;
  });
  const keys = ["size", "ring"].map((kind) => el("span", el(`span.key.${kind}`), word(kind)));
  byId("legend").replaceChildren(...switches, ...keys);
}

function showAll() {
  showLegend();
  show();
}

addEventListener("wb-language", showAll);
addEventListener("wb-theme", () => map.redraw());
byId("zoom-in").onclick = () => map.flyTo(map.zoomed(1.7));
byId("zoom-out").onclick = () => map.flyTo(map.zoomed(1 / 1.7));
byId("zoom-fit").onclick = () => map.flyTo(map.viewOf(library.skills));
search.oninput = show;
search.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.isComposing && search.value) byId("panel").querySelector("a")?.click();
});
addEventListener("hashchange", show);
addEventListener("click", ({ target }) => {
  const followed = target.closest("a");
  if (followed) search.value = "";
  if (followed?.hash === location.hash) setTimeout(show);
});
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.isComposing) choose(null);
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
  }
});
showAll();
