// Joins the data, the map and the panel. What is chosen or searched for lives in the address, so that Back, reload and
// bookmarks work.

const library = readLibrary(pageData);
const [search, panel, main] = [byId("search"), byId("panel"), document.querySelector("main")];
showTrendBand(); // Before the map measures its room.
const map = new SkillMap(byId("map"), library, (thing) => go(thing ? addressOf(thing) : "#"), showTip);
// How each entry of the browser's history was left, by its depth: the map's view and the panel's scroll.
const left = [];
let depth = history.state?.depth ?? 0;

const asked = () => new URLSearchParams(location.hash.slice(1));

function leave() {
  left[depth] = { view: map.settledView, scroll: panel.scrollTop };
}

function go(address) {
  if (address === (location.hash || "#")) return show({ view: map.settledView, scroll: panel.scrollTop });
  leave();
  left.length = ++depth;
  history.pushState({ depth }, "", address);
  show();
}

function goBack() {
  if (depth) history.back();
  else go("#");
}

/** A search is one entry of the history, however long it gets. */
function searchFor(query) {
  const address = `#${new URLSearchParams({ q: query })}`;
  if (!asked().has("q")) return go(address);
  history.replaceState({ depth }, "", address);
  show();
}

/** The panel's `parts` for the address, the skill that is `chosen`, and those that are `lit`. */
function scene() {
  const wanted = asked();
  const skill = library.named.get(wanted.get("skill"));
  const group = library.groups.find(({ number }) => String(number) === wanted.get("cluster"));
  const skillsOf = (things) => things.flatMap((thing) => thing.skill ?? []);
  if (wanted.get("q")?.trim()) {
    const found = find(wanted.get("q"));
    return { parts: resultsPanel(found), lit: [...found.skills, ...skillsOf(found.lessons), ...skillsOf(found.runs)] };
  }
  if (skill) return { parts: skillPanel(skill), chosen: skill, lit: [skill, ...skill.near.map((near) => near.skill)] };
  if (group) return { parts: groupPanel(group), lit: group.skills };
  if (wanted.has("help")) return { parts: helpPanel() };
  const lessons = LISTS.get(wanted.get("list"))?.();
  return { parts: lessons ? listPanel(wanted.get("list"), lessons) : libraryPanel(library) };
}

function show({ view, scroll } = {}) {
  const [query, lesson] = [asked().get("q") ?? "", asked().get("lesson")];
  if (search.value !== query) search.value = query;
  opened.clear();
  if (lesson) opened.add(lesson);
  const { parts, chosen, lit } = scene();
  map.show(chosen ?? null, lit, view);
  panel.replaceChildren(...parts.filter(Boolean));
  panel.scrollTop = scroll ?? 0;
  flip(false);
  if (lesson && cardOf(lesson)) focusOn(cardOf(lesson));
  else if (!asked().has("q") && document.activeElement.matches("body, #search, a")) panel.focus();
}

/** After the lessons have changed. The focus goes to the lesson `ref`, or else to what stands where `actedOn` stood. */
function showAgain(ref, actedOn) {
  const cards = shownCards();
  const focused = document.activeElement.closest(".lesson") ?? cardOf(actedOn);
  const [at, scroll] = [cards.indexOf(focused), panel.scrollTop];
  const wasWaiting = actedOn && focused?.matches(".concern") && !asked().has("skill");
  const wanted = ref ?? (focused && lessonOfCard.get(focused).ref);
  if (ref && asked().get("lesson") === actedOn) {
    history.replaceState({ depth }, "", `#${new URLSearchParams({ ...Object.fromEntries(asked()), lesson: ref })}`);
  }
  panel.replaceChildren(...scene().parts.filter(Boolean));
  const more = () => panel.querySelector(".lesson ~ .more");
  while (more() && shownCards().length < cards.length - 1) more().click();
  panel.scrollTop = scroll;
  // Whoever works through what needs attention wants the next of those. A change from elsewhere moves no focus.
  const next = actedOn && shownCards()[Math.min(at, shownCards().length - 1)];
  const same = shownCards()[at] && lessonOfCard.get(shownCards()[at]).ref === wanted ? shownCards()[at] : cardOf(wanted);
  focusOn(wasWaiting && next?.matches(".concern") ? next : same || next || undefined);
  map.redraw();
}

/** Only a narrow screen has to choose between the map and the panel. */
function flip(toMap) {
  main.classList.toggle("mapping", toMap);
  say(byId("flip"), toMap ? "showPanel" : "showMap");
}

function showTip(skill) {
  const tip = byId("tip");
  tip.hidden = !skill;
  if (!skill) return;
  tip.replaceChildren(el("b", skill.label), el("p", markdown(excerpt(skill.description, 150))));
  const { x, y, radius } = skill.spot;
  const above = y - radius - tip.offsetHeight - 16;
  tip.style.left = `${Math.max(8, Math.min(x - tip.offsetWidth / 2, map.width - tip.offsetWidth - 8))}px`;
  tip.style.top = `${above > 8 ? above : y + radius + 30}px`;
}

function showLegend() {
  const entry = (tag, kind) => el(tag, { title: word(`means ${kind}`) }, el(`span.key.${kind}`), word(kind));
  const kinds = Object.keys(DASHES).filter((kind) => library.edges.some((edge) => edge.kind === kind));
  const switches = kinds.map((kind) => {
    const button = entry("button", kind);
    const mark = () => button.setAttribute("aria-pressed", !map.hiddenKinds.has(kind));
    button.onclick = () => {
      if (!map.hiddenKinds.delete(kind)) map.hiddenKinds.add(kind);
      mark();
      map.redraw();
    };
    mark();
    return button;
  });
  const keys = ["colour", "size", "ring", "flag"].map((kind) => entry("span", kind));
  byId("legend").replaceChildren(...switches, ...keys, link("#help", "a", word("help")));
  byId("legend").hidden = !library.skills.length;
}

function startSearching() {
  search.focus();
  search.select();
}

function onSearchKey(event) {
  const isAllChosen = search.selectionEnd - search.selectionStart === search.value.length;
  if (event.key === "Enter" && search.value) panel.querySelector("a.row, .facts a, .run a")?.click();
  else if (event.key === "ArrowDown") panel.querySelector("a, summary")?.focus();
  else if (event.key !== "/" || !isAllChosen) return;
  event.preventDefault();
}

/** Says whether the key meant something. */
function onPageKey({ key, repeat }) {
  if (key === "/") startSearching();
  else if (key === "j" || key === "k") stepThroughLessons(key === "j" ? 1 : -1);
  else if (key === "?") go("#help");
  else return !repeat && steerByKey(key);
  return true;
}

addEventListener("keydown", (event) => {
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape") {
    event.preventDefault();
    goBack();
  } else if (event.target === search) onSearchKey(event);
  else if (onPageKey(event)) event.preventDefault();
});
addEventListener("click", (event) => {
  const address = event.target.closest("a[href^='#']")?.getAttribute("href");
  if (!address || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(address);
});
addEventListener("popstate", ({ state }) => {
  leave();
  if (state) depth = state.depth;
  else left.length = ++depth; // The address was typed.
  history.replaceState({ depth }, "");
  show(left[depth]);
});
addEventListener("wb-language", () => {
  showLegend();
  showTrendBand();
  showAgain();
});
isRoomy.onchange = () => {
  showTrendBand();
  showAgain();
};
addEventListener("wb-theme", () => map.redraw());
byId("zoom-in").onclick = () => map.flyTo(map.zoomed(1.7));
byId("zoom-out").onclick = () => map.flyTo(map.zoomed(1 / 1.7));
byId("zoom-fit").onclick = () => map.flyTo(map.viewOf(library.skills));
byId("flip").onclick = () => flip(!main.matches(".mapping"));
search.oninput = () => searchFor(search.value);
history.replaceState({ depth }, "");
showLegend();
show();
