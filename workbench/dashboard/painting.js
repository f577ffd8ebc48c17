// One frame of the graph. Names are written in order of importance, each only where it covers no other.

const DASHES = { flow: [], declared: [], linked: [6, 4], similar: [2, 3.5] };
const NAMES_FROM_ZOOM = 1.05;
const MAX_LINES = 7000;

class Painting {
  constructor(map) {
    const style = getComputedStyle(map.canvas);
    const colours = ["page", "card", "ink", "dim", "edge", "flow", "ring", "bad", "line", "lightness"];
    this.colours = Object.fromEntries(colours.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]));
    Object.assign(this, { map, pen: map.pen, font: style.fontFamily, taken: new Grid(60), zoom: map.view.zoom });
    this.focus = map.chosen ?? map.pointed;
    this.near = new Set(this.focus?.near.map(({ skill }) => skill));
  }

  paint() {
    const { map, pen } = this;
    pen.setTransform(map.canvas.width / map.width, 0, 0, map.canvas.height / map.height, 0, 0);
    pen.clearRect(0, 0, map.width, map.height);
    Object.assign(pen, { lineCap: "round", lineJoin: "round", textAlign: "center", textBaseline: "middle" });
    const skills = map.byWeight.filter((skill) => this.inView(skill.spot));
    const islands = map.diagram ? [] : map.groups.filter((group) => this.inView(group.spot));
    islands.forEach((group) => this.island(group));
    const [behind, own] = this.edges();
    behind.forEach((edge) => this.edge(edge, false));
    skills.filter((skill) => !this.isLit(skill)).forEach((skill) => this.skill(skill));
    if (map.orbit.size) this.veil();
    own.forEach((edge) => this.edge(edge, true));
    skills.filter((skill) => this.isLit(skill)).forEach((skill) => this.skill(skill));
    pen.globalAlpha = 1;
    const arrows = [...own, ...(map.diagram ? behind : [])].filter((edge) => edge.flow);
    this.names(skills, map.orbit.size ? [] : islands, map.diagram || map.orbit.size || this.zoom > 2 ? arrows : []);
  }

  inView({ x, y, radius }) {
    return x > -radius && y > -radius && x < this.map.width + radius && y < this.map.height + radius;
  }

  isLit(skill) {
    return !this.map.lit || this.map.lit.has(skill) || skill === this.focus || this.near.has(skill);
  }

  colourOf(group, lightness = this.colours.lightness) {
    return `oklch(${lightness} ${group.chroma} ${group.hue})`;
  }

  circle({ x, y }, radius) {
    this.pen.beginPath();
    this.pen.arc(x, y, radius, 0, 2 * Math.PI);
  }

  island(group) {
    const { pen } = this;
    this.circle(group.spot, group.spot.radius);
    Object.assign(pen, { fillStyle: this.colourOf(group), strokeStyle: this.colourOf(group), lineWidth: 1 });
    pen.globalAlpha = this.map.lit ? 0.05 : 0.1;
    pen.fill();
    pen.globalAlpha *= 2.6;
    pen.stroke();
  }

  veil() {
    Object.assign(this.pen, { globalAlpha: 0.6, fillStyle: this.colours.page });
    this.pen.fillRect(0, 0, this.map.width, this.map.height);
  }

  /** The lines in the background, unless there are too many to tell apart, and those of the skill in focus. */
  edges() {
    const { map, focus } = this;
    const shown = (edge) => !map.hiddenKinds.has(edge.kind);
    const own = focus?.edges.filter((edge) => shown(edge) && (this.near.has(edge.from) || this.near.has(edge.to))) ?? [];
    const isBehind = (edge) => edge.drawn && shown(edge) && edge.from !== focus && edge.to !== focus;
    const behind = map.edges.filter((edge) => isBehind(edge) && (this.inView(edge.from.spot) || this.inView(edge.to.spot)));
    return [behind.length > MAX_LINES ? [] : behind, own];
  }

  edge(edge, strong) {
    const { pen, map, colours } = this;
    const { from, to, kind } = edge;
    const inland = !map.diagram && from.group === to.group;
    const faded = !strong && !(this.isLit(from) && this.isLit(to) && (map.diagram || !map.chosen));
    const usual = map.diagram ? (edge.flow ? 0.85 : kind === "declared" ? 0.6 : 0.9) : edge.flow ? (inland ? 0.55 : 0.25) : inland ? 0.45 : 0.16;
    pen.globalAlpha = strong ? 0.95 : faded ? usual * 0.35 : usual;
    pen.strokeStyle = pen.fillStyle = edge.flow ? colours.flow : inland && !strong ? this.colourOf(from.group) : colours.edge;
    const width = edge.flow ? 2.1 : 1.1 + Math.min(edge.score, 12) / 9;
    pen.lineWidth = map.diagram || strong ? width : Math.min(1.2, 0.35 + this.zoom / 2);
    pen.setLineDash(map.diagram || strong || this.zoom > 1.4 ? DASHES[kind] : []);
    const [start, bend, end] = curve(edge, edge.bow ?? (edge.both ? 0.14 : inland || (strong && map.orbit.size) ? 0.04 : 0.12));
    pen.beginPath();
    pen.moveTo(start.x, start.y);
    pen.quadraticCurveTo(bend.x, bend.y, end.x, end.y);
    pen.stroke();
    pen.setLineDash([]);
    edge.middle = { x: (start.x + 2 * bend.x + end.x) / 4, y: (start.y + 2 * bend.y + end.y) / 4 };
    if (edge.flow) this.arrowhead(end, Math.atan2(end.y - bend.y, end.x - bend.x), 2 + 4 * pen.lineWidth);
  }

  arrowhead({ x, y }, angle, size) {
    const { pen } = this;
    const [tipX, tipY] = [x + (size / 3) * Math.cos(angle), y + (size / 3) * Math.sin(angle)];
    pen.beginPath();
    pen.moveTo(tipX, tipY);
    for (const turn of [-0.45, 0.45]) pen.lineTo(tipX - size * Math.cos(angle + turn), tipY - size * Math.sin(angle + turn));
    pen.fill();
  }

  skill(skill) {
    const { pen, colours } = this;
    const { spot } = skill;
    const gap = Math.min(4, spot.radius / 2.5);
    pen.fillStyle = this.colourOf(skill.group);
    if (skill === this.map.chosen || skill === this.map.pointed) {
      pen.globalAlpha = 0.22;
      this.circle(spot, spot.radius + 7 + gap);
      pen.fill();
    }
    pen.globalAlpha = this.isLit(skill) ? 1 : this.map.diagram ? 0.4 : 0.2;
    this.circle(spot, spot.radius);
    pen.fill();
    if (skill.live) {
      this.circle(spot, spot.radius + gap);
      Object.assign(pen, { strokeStyle: colours.ring, lineWidth: gap / 2 });
      pen.stroke();
    }
    if (skill.concerns) this.flag(spot, gap);
  }

  /** Marks a skill that has a lesson which needs attention. */
  flag({ x, y, radius }, gap) {
    const { pen, colours } = this;
    const reach = (radius + gap) * Math.SQRT1_2;
    this.circle({ x: x + reach, y: y - reach }, Math.min(6, 1.5 + radius / 3));
    Object.assign(pen, { fillStyle: colours.bad, strokeStyle: colours.page, lineWidth: gap });
    pen.stroke();
    pen.fill();
  }

  names(skills, islands, arrows) {
    const { map, focus } = this;
    const close = map.diagram || this.zoom >= NAMES_FROM_ZOOM;
    const few = map.lit && (map.chosen || map.lit.size <= 40);
    const wanted = skills.filter((skill) => skill !== focus && this.isLit(skill));
    if (close || few) for (const { spot } of wanted) this.claim(spot.x, spot.y, 2 * spot.radius, 2 * spot.radius, true);
    if (focus) this.name(focus);
    if (close || few) wanted.forEach((skill) => this.name(skill));
    for (const group of islands) this.islandName(group, close || few);
    arrows.forEach((edge) => this.arrowName(edge));
    if (close) skills.filter((skill) => map.diagram && !this.isLit(skill)).forEach((skill) => this.name(skill));
  }

  /** Takes a box on the screen if it is free, or in any case. */
  claim(x, y, width, height, anyway = false) {
    const box = [x - width / 2, y - height / 2, x + width / 2, y + height / 2];
    const meets = (other) => box[0] < other[2] && other[0] < box[2] && box[1] < other[3] && other[1] < box[3];
    const free = anyway || (box[0] > 0 && box[2] < this.map.width && !this.taken.some(...box, meets));
    if (free) this.taken.add(...box, box);
    return free;
  }

  measure(text, weight, size, limit) {
    const cut = excerpt(text, limit);
    this.pen.font = `${weight} ${size}px ${this.font}`;
    return [cut, this.pen.measureText(cut).width];
  }

  name(skill) {
    const { pen, map, colours } = this;
    const strong = skill === this.focus;
    const large = map.diagram ? this.zoom > 0.7 : map.orbit.size;
    const size = large ? 14 : strong ? 13 : 11.5;
    const [text, width] = this.measure(skill.label, strong ? 700 : map.diagram ? 600 : 400, size, strong ? 60 : 28);
    const { x, y, radius } = skill.spot;
    const [down, aside] = [radius + size / 2 + (large ? 11 : 4), radius + width / 2 + (large ? 12 : 8)];
    const spots = [[x, y + down], [x, y - down], [x + aside, y], [x - aside, y]];
    if (map.orbit.has(skill)) spots.unshift([x + Math.sign(Math.cos(map.orbit.get(skill))) * aside, y]);
    const spot = spots.find((at) => this.claim(...at, width + 6, size + 3)) ?? (strong && spots[0]);
    if (!spot) return;
    if (strong) this.claim(...spot, width + 6, size + 3, true);
    Object.assign(pen, { strokeStyle: colours.page, lineWidth: 4, fillStyle: this.isLit(skill) ? colours.ink : colours.dim });
    pen.strokeText(text, ...spot);
    pen.fillText(text, ...spot);
  }

  islandName(group, atTop) {
    const { x, y, radius } = group.spot;
    if (radius < 9) return;
    const [text, width] = this.measure(group.name ?? word("alone"), 600, radius > 55 ? 12 : 11, 26);
    const colour = this.colourOf(group, this.colours.lightness > 0.7 ? 0.82 : 0.46);
    this.pen.globalAlpha = atTop && !this.map.lit?.has(group.skills[0]) ? 0.7 : 1;
    const spot = [[x, y - radius - 4], [x, y + radius + 4]].find((at) => this.claim(...at, width + 16, 21));
    if (spot) this.pill(text, width, ...spot, colour);
    this.pen.globalAlpha = 1;
  }

  arrowName({ from, to, flow, middle }) {
    const [text, width] = this.measure(flow, 400, 12, 24);
    const colour = this.isLit(from) && this.isLit(to) ? this.colours.ink : this.colours.dim;
    for (const shift of [0, 0.13, -0.13]) {
      const [x, y] = [middle.x + (to.spot.x - from.spot.x) * shift, middle.y + (to.spot.y - from.spot.y) * shift];
      if (this.claim(x, y, width + 18, 22)) return this.pill(text, width, x, y, colour);
    }
  }

  pill(text, width, x, y, colour) {
    const { pen } = this;
    pen.beginPath();
    pen.roundRect(x - width / 2 - 8, y - 10, width + 16, 20, 10);
    Object.assign(pen, { fillStyle: this.colours.card, strokeStyle: this.colours.line, lineWidth: 1 });
    pen.fill();
    pen.stroke();
    pen.fillStyle = colour;
    pen.fillText(text, x, y);
  }
}

/** The start, control point and end of an edge's line, which stops short of both skills. */
function curve({ from: { spot: from }, to: { spot: to }, flow }, bow) {
  const bend = { x: (from.x + to.x) / 2 + (to.y - from.y) * bow, y: (from.y + to.y) / 2 - (to.x - from.x) * bow };
  const rim = ({ x, y, radius }, gap) => {
    const share = (radius + gap * Math.min(1, radius / 12)) / (Math.hypot(bend.x - x, bend.y - y) || 1);
    return { x: x + (bend.x - x) * share, y: y + (bend.y - y) * share };
  };
  return [rim(from, 7), bend, rim(to, flow ? 12 : 7)];
}
