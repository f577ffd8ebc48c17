// The view of the graph: panning, zooming and pointing.

const MAX_ZOOM = 4;
const ORBIT_ZOOM = 0.9;

class SkillMap {
  /** `onChoose` is given a skill, a group or nothing. `onPoint` is given the skill under the pointer, or nothing. */
  constructor(canvas, { skills, groups, edges }, onChoose, onPoint) {
    Object.assign(this, { skills, groups, edges, canvas, onChoose, onPoint, pen: canvas.getContext("2d") });
    this.diagram = layOut(this.skills, this.groups, this.edges);
    this.byWeight = [...this.skills].sort((a, b) => b.runs.length - a.runs.length || b.edges.length - a.edges.length);
    this.view = { x: 0, y: 0, zoom: 1 };
    this.hiddenKinds = new Set();
    this.chosen = this.pointed = this.lit = null;
    this.framed = this.skills;
    this.orbit = new Map();
    this.gathered = 1;
    this.listen();
    this.resize();
    new ResizeObserver(() => {
      this.resize();
      new Painting(this).paint(); // Resizing clears the canvas, and the next frame would be one too late.
    }).observe(canvas);
  }

  resize() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (width === this.width && height === this.height) return;
    Object.assign(this, { width, height, journey: null, gathered: 1 });
    Object.assign(this.canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    this.view = this.viewOf(this.framed);
    this.project();
    this.redraw();
  }

  /** Lights up some skills, or all, and moves to them or to `view`. On a large map, the chosen one's neighbours gather round it. */
  show(chosen, lit, view) {
    Object.assign(this, { chosen, lit: lit && new Set(lit), framed: lit?.length && !this.diagram ? lit : this.skills });
    this.orbit = chosen && !this.diagram ? orbitOf(chosen) : new Map();
    if (this.orbit.size) this.framed = [chosen];
    for (const skill of this.skills) skill.before = skill.shown;
    this.gathered = 0;
    this.point(null);
    this.flyTo(view ?? this.viewOf(this.framed));
  }

  /** Where the view is, or is on its way to. */
  get settledView() {
    return this.journey?.target ?? this.view;
  }

  viewOf(skills) {
    if (!skills.length) return this.view;
    const whole = skills === this.skills && !this.diagram;
    const [[left, right], [top, bottom]] = ["x", "y"].map((axis) =>
      (whole ? this.groups : skills).reduce(
        ([low, high], thing) => [Math.min(low, thing[axis] - thing.radius), Math.max(high, thing[axis] + thing.radius)],
        [Infinity, -Infinity],
      ),
    );
    const margin = Math.min(this.width / 4, whole ? 80 : 170);
    const fit = Math.min((this.width - margin) / (right - left), (this.height - margin - 40) / (bottom - top));
    const zoom = Math.max(0.01, Math.min(fit, this.diagram ? 1.3 : this.orbit.size && skills.length === 1 ? ORBIT_ZOOM : 2.6));
    return { x: (left + right) / 2, y: (top + bottom) / 2 + 20 / zoom, zoom };
  }

  flyTo(target) {
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.journey = { from: this.view, target, start: performance.now(), time: still ? 0 : 380 };
    this.redraw();
  }

  zoomed(factor, x = this.width / 2, y = this.height / 2) {
    const { view } = this;
    const zoom = Math.min(MAX_ZOOM, Math.max(this.viewOf(this.skills).zoom / 2, view.zoom * factor));
    const shift = 1 / view.zoom - 1 / zoom;
    return { x: view.x + (x - this.width / 2) * shift, y: view.y + (y - this.height / 2) * shift, zoom };
  }

  moveTo(view) {
    Object.assign(this, { view, journey: null, gathered: 1 });
    this.point(null);
    this.redraw();
  }

  listen() {
    const { canvas } = this;
    const fingers = new Map();
    let travelled = 0;
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const rate = event.deltaMode ? 0.05 : event.ctrlKey ? 0.01 : 0.002;
      this.moveTo(this.zoomed(Math.exp(-event.deltaY * rate), event.offsetX, event.offsetY));
    }, { passive: false });
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      fingers.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
      travelled = 0;
    });
    canvas.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
      const last = fingers.get(pointerId);
      if (!last) return this.point(this.skillAt(x, y));
      const other = [...fingers.values()].find((finger) => finger !== last);
      const { view } = this;
      fingers.set(pointerId, { x, y });
      travelled += Math.hypot(x - last.x, y - last.y);
      if (other) {
        const spread = Math.hypot(x - other.x, y - other.y) / (Math.hypot(last.x - other.x, last.y - other.y) || 1);
        this.moveTo(this.zoomed(spread, other.x, other.y));
      } else {
        this.moveTo({ x: view.x - (x - last.x) / view.zoom, y: view.y - (y - last.y) / view.zoom, zoom: view.zoom });
      }
    });
    for (const name of ["pointerup", "pointercancel"]) canvas.addEventListener(name, (event) => fingers.delete(event.pointerId));
    canvas.addEventListener("pointerleave", () => this.point(null));
    canvas.addEventListener("click", ({ offsetX: x, offsetY: y }) => {
      if (travelled < 5) this.onChoose(this.skillAt(x, y) ?? this.groupAt(x, y));
    });
  }

  point(skill) {
    if (skill === this.pointed) return;
    this.pointed = skill;
    this.canvas.classList.toggle("pointing", Boolean(skill));
    this.onPoint(skill);
    this.redraw();
  }

  skillAt(x, y) {
    let best = { skill: null, gap: 7 };
    for (const skill of this.orbit.size ? this.lit : this.skills) {
      const gap = Math.hypot(skill.spot.x - x, skill.spot.y - y) - skill.spot.radius;
      if (gap < best.gap) best = { skill, gap };
    }
    return best.skill;
  }

  groupAt(x, y) {
    const holds = ({ spot }) => Math.hypot(spot.x - x, spot.y - y) < spot.radius;
    return this.diagram || this.orbit.size ? undefined : this.groups.find(holds);
  }

  redraw() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      if (this.journey) this.travel();
      this.project();
      new Painting(this).paint();
    });
  }

  travel() {
    const { from, target, start, time } = this.journey;
    const share = time ? 1 - (1 - Math.min(1, (performance.now() - start) / time)) ** 3 : 1;
    const between = (a, b) => a + (b - a) * share;
    this.view = { x: between(from.x, target.x), y: between(from.y, target.y), zoom: 1 / between(1 / from.zoom, 1 / target.zoom) };
    this.gathered = Math.max(this.gathered, share);
    if (share < 1) this.redraw();
    else this.journey = null;
  }

  /** Gives everything its `spot` on the screen. Skills grow more slowly than the map, to leave room for names. */
  project() {
    const { x, y, zoom } = this.view;
    const spotOf = (at, radius) => ({ x: (at.x - x) * zoom + this.width / 2, y: (at.y - y) * zoom + this.height / 2, radius });
    for (const skill of this.skills) {
      const [from, to] = [skill.before ?? skill, this.destination(skill)];
      const between = (key) => from[key] + (to[key] - from[key]) * this.gathered;
      skill.shown = { x: between("x"), y: between("y"), radius: between("radius") };
      skill.spot = spotOf(skill.shown, Math.max(1.1, skill.shown.radius * Math.min(zoom, zoom ** 0.3)));
    }
    for (const group of this.groups) group.spot = spotOf(group, group.radius * zoom);
  }

  destination(skill) {
    const { chosen, orbit } = this;
    if (orbit.size && skill === chosen) return { x: skill.x, y: skill.y, radius: skill.radius * 1.6 + 9 };
    if (!orbit.has(skill)) return skill;
    const reach = (orbit.size > 8 ? 1 : 0.8) / ORBIT_ZOOM;
    return {
      x: chosen.x + Math.cos(orbit.get(skill)) * reach * this.width * 0.26,
      y: chosen.y + Math.sin(orbit.get(skill)) * reach * (this.height / 2 - 90),
      radius: skill.radius * 1.6,
    };
  }
}
