// Where each skill goes. A small library is one diagram, with data flowing from left to right. A large one is a map
// with an island for each cluster. The same library always gets the same picture.

const DIAGRAM_SKILLS = 30;
const DIAGRAM_SPACING = 215;
const ISLAND_SPACING = 34;
const ISLAND_GAP = 44;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** Gives each skill `x`, `y` and `radius`, and each group of a large library `x`, `y` and `radius`. */
function layOut(skills, groups, edges) {
  const diagram = skills.length <= DIAGRAM_SKILLS;
  const most = skills.reduce((most, skill) => Math.max(most, skill.runs.length), 3);
  for (const skill of skills) {
    const share = (skill.runs.length / most) ** (most < 10 ? 1 : 0.5);
    skill.radius = diagram ? 12 + 20 * share : 6.5 + 7 * share;
  }
  if (diagram) {
    layOutDiagram(skills, edges);
  } else {
    const within = groups.map(() => []);
    for (const edge of edges) if (edge.from.group === edge.to.group) within[edge.from.group.number].push(edge);
    groups.forEach((group) => layOutIsland(group, within[group.number]));
    packIslands(groups, edges);
  }
  return diagram;
}

function seededRandom() {
  let state = 7;
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}

/** Tries several starts, and keeps the one in which the fewest lines cross or touch a skill. */
function layOutDiagram(skills, edges) {
  const random = seededRandom();
  const firm = edges.filter((edge) => edge.drawn);
  const columns = skills.filter((skill) => skill.stage !== null);
  let best = { cost: Infinity };
  for (let attempt = 0; attempt < 40; attempt++) {
    for (const skill of skills) Object.assign(skill, { x: random() * 600, y: random() * 600 });
    relax(skills, firm, DIAGRAM_SPACING, random, () => {
      for (const skill of columns) skill.x += (skill.stage * DIAGRAM_SPACING * 1.4 - skill.x) * 0.8;
    });
    separate(skills, DIAGRAM_SPACING * 0.72, 30);
    const cost = clutter(skills, firm);
    if (cost < best.cost) best = { cost, spots: skills.map(({ x, y }) => ({ x, y })) };
  }
  skills.forEach((skill, at) => Object.assign(skill, best.spots[at]));
  for (const edge of edges) if (!edge.both) edge.bow = clearestBow(edge, skills);
}

/** How far a line bends: as little as it takes to pass other skills and their names. */
function clearestBow({ from, to }, skills) {
  const clearance = (bow) => {
    const gaps = [0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8].flatMap((share) => {
      const aside = 2 * share * (1 - share) * bow;
      const x = from.x + (to.x - from.x) * share + (to.y - from.y) * aside;
      const y = from.y + (to.y - from.y) * share - (to.x - from.x) * aside;
      return skills.map((skill) => (skill === from || skill === to ? Infinity : Math.hypot((skill.x - x) * 0.7, skill.y + 14 - y)));
    });
    return Math.min(58, ...gaps);
  };
  return [0.04, -0.04, 0.15, -0.15, 0.3, -0.3, 0.55, -0.55].reduce((best, bow) => (clearance(bow) > clearance(best) ? bow : best));
}

function clutter(skills, edges) {
  const side = (a, b, c) => (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
  let cost = 0;
  for (const { from, to, flow } of edges) {
    const length = Math.hypot(to.x - from.x, to.y - from.y);
    for (const other of edges) {
      const splits = side(from, to, other.from) * side(from, to, other.to) < 0;
      if (splits && side(other.from, other.to, from) * side(other.from, other.to, to) < 0) cost += flow ? 1 : 0.3;
    }
    for (const skill of skills) {
      const along = ((skill.x - from.x) * (to.x - from.x) + (skill.y - from.y) * (to.y - from.y)) / length ** 2;
      if (along > 0.05 && along < 0.95 && Math.abs(side(from, to, skill)) / length < 55) cost += flow ? 6 : 3;
    }
    cost += length / DIAGRAM_SPACING / 4;
  }
  return cost;
}

/** The best-connected skills start in the middle of a sunflower. In a very large island they stay there. */
function layOutIsland(group, edges) {
  const skills = [...group.skills].sort((a, b) => b.edges.length - a.edges.length);
  const reach = ISLAND_SPACING * 0.56 * Math.sqrt(skills.length);
  skills.forEach((skill, at) => {
    const distance = skills.length > 1 ? reach * Math.sqrt((at + 0.5) / skills.length) : 0;
    Object.assign(skill, { x: distance * Math.cos(at * GOLDEN_ANGLE), y: distance * Math.sin(at * GOLDEN_ANGLE) });
  });
  if (skills.length > 3 && skills.length <= 130 && edges.length) {
    relax(skills, edges, ISLAND_SPACING * 1.5, seededRandom());
    roundOff(skills, reach);
    separate(skills, ISLAND_SPACING * 0.95, 14);
    centre(skills);
  }
  group.radius = skills.reduce((most, { x, y }) => Math.max(most, Math.hypot(x, y)), 0) + ISLAND_SPACING * 0.6;
}

/** Stress layout by stochastic descent: each pair is nudged toward the length of the shortest path between them. */
function relax(skills, edges, spacing, random, constrain = () => {}) {
  const pairs = pathLengths(skills, edges);
  for (let at = pairs.length - 1; at > 0; at--) {
    const other = Math.floor(random() * (at + 1));
    [pairs[at], pairs[other]] = [pairs[other], pairs[at]];
  }
  for (let rate = 9; rate > 0.04; rate *= 0.78) {
    for (const [a, b, hops] of pairs) nudge(a, b, hops * spacing, Math.min(rate / hops ** 2, 1));
    constrain();
  }
}

function pathLengths(skills, edges) {
  const around = new Map(skills.map((skill) => [skill, []]));
  for (const { from, to } of edges) {
    around.get(from).push(to);
    around.get(to).push(from);
  }
  const apart = Math.max(2, Math.sqrt(skills.length) * 0.7);
  return skills.flatMap((start, at) => {
    const hops = new Map([[start, 0]]);
    for (const [skill, count] of hops) for (const next of around.get(skill)) if (!hops.has(next)) hops.set(next, count + 1);
    return skills.slice(at + 1).map((end) => [start, end, Math.min(hops.get(end) ?? apart, apart + 1)]);
  });
}

function nudge(a, b, wanted, share) {
  const dx = b.x - a.x || 0.01;
  const dy = b.y - a.y;
  const move = ((1 - wanted / Math.sqrt(dx * dx + dy * dy)) * share) / 2;
  a.x += dx * move;
  a.y += dy * move;
  b.x -= dx * move;
  b.y -= dy * move;
}

function centre(skills) {
  for (const axis of ["x", "y"]) {
    const values = skills.map((skill) => skill[axis]);
    const middle = (Math.min(...values) + Math.max(...values)) / 2;
    for (const skill of skills) skill[axis] -= middle;
  }
}

function separate(skills, least, rounds) {
  for (let round = 0; round < rounds; round++) {
    for (let at = 0; at < skills.length; at++) {
      for (let other = 0; other < at; other++) {
        const a = skills[at];
        const b = skills[other];
        if ((a.x - b.x) ** 2 + (a.y - b.y) ** 2 < least ** 2) nudge(a, b, least, 1);
      }
    }
  }
}

/** Spreads skills evenly over a disc, keeping each one's direction from the middle and their order outward. */
function roundOff(skills, reach) {
  const [x, y] = ["x", "y"].map((axis) => skills.reduce((sum, skill) => sum + skill[axis], 0) / skills.length);
  const outward = [...skills].sort((a, b) => Math.hypot(a.x - x, a.y - y) - Math.hypot(b.x - x, b.y - y));
  outward.forEach((skill, at) => {
    const angle = Math.atan2(skill.y - y, skill.x - x);
    const distance = reach * 0.92 * Math.sqrt((at + 0.5) / skills.length);
    Object.assign(skill, { x: distance * Math.cos(angle), y: distance * Math.sin(angle) });
  });
}

/** Largest first, each island takes a free spot on the coast that is near the middle and near those it is tied to. */
function packIslands(groups, edges) {
  const ties = groups.map(() => new Map());
  for (const { from, to } of edges) {
    for (const [one, other] of [[from.group, to.group], [to.group, from.group]]) {
      if (one !== other) ties[one.number].set(other, (ties[one.number].get(other) ?? 0) + 1);
    }
  }
  const placed = new Set();
  const grid = new Grid(240);
  let coast = [];
  for (const group of [...groups].sort((a, b) => b.radius - a.radius)) {
    const friends = [...ties[group.number]].filter(([other]) => placed.has(other));
    const total = friends.reduce((sum, [, count]) => sum + count, 0);
    const cost = ({ x, y }) =>
      friends.reduce((sum, [to, count]) => sum + (0.3 * count * Math.hypot(to.x - x, to.y - y)) / total, Math.hypot(x, y * 1.2));
    const reach = group.radius + ISLAND_GAP - 1;
    const isFree = ({ x, y }) =>
      !grid.some(x - reach, y - reach, x + reach, y + reach, (to) => Math.hypot(to.x - x, to.y - y) < to.radius + reach);
    const offers = coast.map((host) => ({ host, spots: spotsAround(host, reach + 1).filter(isFree) }));
    // An island that has no room for this one may have some for a smaller, but looking again is slow among hundreds.
    if (coast.length > 60) coast = offers.filter(({ spots }) => spots.length).map(({ host }) => host);
    const spots = offers.flatMap(({ spots }) => spots.map((spot) => ({ ...spot, cost: cost(spot) })));
    const { x, y } = spots.reduce((best, spot) => (spot.cost < best.cost ? spot : best), { x: 0, y: 0, cost: Infinity });
    Object.assign(group, { x, y });
    for (const skill of group.skills) Object.assign(skill, { x: skill.x + x, y: skill.y + y });
    grid.add(x - group.radius, y - group.radius, x + group.radius, y + group.radius, group);
    placed.add(group);
    coast.push(group);
  }
}

function spotsAround(host, gap) {
  const count = Math.min(72, Math.ceil((host.radius + gap) / 8));
  return Array.from({ length: count }, (_, at) => ({
    x: host.x + (host.radius + gap) * Math.cos((2 * Math.PI * at) / count),
    y: host.y + (host.radius + gap) * Math.sin((2 * Math.PI * at) / count),
  }));
}

/** Things filed by the cells that their boxes touch, to find what is near without looking at everything. */
class Grid {
  constructor(size) {
    this.size = size;
    this.cells = new Map();
  }

  keys(left, top, right, bottom) {
    const keys = [];
    for (let x = Math.floor(left / this.size); x <= right / this.size; x++) {
      for (let y = Math.floor(top / this.size); y <= bottom / this.size; y++) keys.push(x * 8192 + y);
    }
    return keys;
  }

  add(left, top, right, bottom, thing) {
    for (const key of this.keys(left, top, right, bottom)) this.cells.get(key)?.push(thing) ?? this.cells.set(key, [thing]);
  }

  some(left, top, right, bottom, test) {
    return this.keys(left, top, right, bottom).some((key) => this.cells.get(key)?.some(test));
  }
}

/** The angle of each neighbour round a skill: sources of data on the left, its users on the right, clusters together. */
function orbitOf(skill) {
  const feeds = (from, to) => skill.edges.some((edge) => edge.flow && edge.from === from && edge.to === to);
  const near = skill.near.map((one) => one.skill).sort((a, b) => a.group.number - b.group.number);
  const left = near.filter((other) => feeds(other, skill));
  const right = near.filter((other) => !left.includes(other) && feeds(skill, other));
  for (const other of near.filter((other) => !left.includes(other) && !right.includes(other))) {
    (right.length < near.length / 2 ? right : left).push(other);
  }
  // Even steps in height, not in angle, give every name a line of its own.
  const angle = (at, side) => Math.asin((2 * at + 1) / side.length - 1);
  return new Map([...right.map((one, at) => [one, angle(at, right)]), ...left.map((one, at) => [one, Math.PI - angle(at, left)])]);
}
