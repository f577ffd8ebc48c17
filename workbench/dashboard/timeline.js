// Runs as bars and the growing number of lessons as a line. A lesson dates from its first run; one written by hand
// has no date, and is there from the start.

const DAY = 86400000;
const CHART = { width: 436, height: 106, top: 24, bottom: 88 };

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const chartText = (x, y, anchor, content, kind = "") => shape("text", { x, y, "text-anchor": anchor, class: kind }, content);
const dayOf = (run) => Date.parse(run.slice(0, 10)) / DAY;
const dateOf = (day) => new Date(day * DAY).toISOString().slice(0, 10);

/** At most about 40 periods of whole days or weeks, or nothing if there are no dates. */
function periods(runs, lessons) {
  const ran = runs.map(([id, outcome]) => [dayOf(id), outcome]).filter(([day]) => !Number.isNaN(day));
  const learned = lessons.map((lesson) => dayOf(lesson.runs[0] ?? lesson.learned));
  const days = [...ran.map(([day]) => day), ...learned.filter((day) => !Number.isNaN(day))];
  if (!days.length) return null;
  const last = days.reduce((a, b) => Math.max(a, b));
  const span = Math.max(12, last + 1 - days.reduce((a, b) => Math.min(a, b)));
  const step = span <= 21 ? 1 : 7 * Math.ceil(span / 280);
  const count = Math.ceil(span / step) + 1; // The first stays empty, so that the line is seen to start.
  const first = last + 1 - count * step;
  const bins = Array.from({ length: count }, (_, at) => ({ day: first + at * step, runs: 0, failed: 0, lessons: 0 }));
  const binOf = (day) => bins[Math.floor((day - first) / step) || 0];
  for (const [day, outcome] of ran) {
    binOf(day).runs += 1;
    binOf(day).failed += outcome === "failure";
  }
  const dated = learned.filter((day) => !Number.isNaN(day));
  for (const day of dated) binOf(day).lessons += 1;
  bins.reduce((sum, bin) => (bin.known = sum + bin.lessons), learned.length - dated.length);
  return { bins, step, last };
}

function timeline(runs, lessons) {
  const found = periods(runs, lessons);
  if (!found) return null;
  const { bins, step, last } = found;
  const { width, height, top, bottom } = CHART;
  const most = Math.max(2, ...bins.map((bin) => bin.runs));
  const left = 8 + 7 * String(most).length;
  const slot = (width - left) / bins.length;
  const yOf = (count, all) => bottom - ((bottom - top) * count) / (all || 1);
  const bar = (kind, count, at) => {
    const size = Math.min(slot - 2, 22);
    const box = { x: left + (at + 0.5) * slot - size / 2, y: yOf(count, most), width: size, height: bottom - yOf(count, most) };
    return shape("rect", { class: kind, rx: 2, ...box });
  };
  const bars = bins.map((bin, at) => {
    const title = shape("title", {}, word("bar", dateOf(bin.day), bin.runs, bin.failed, bin.lessons, bin.known));
    const column = shape("rect", { class: "column", x: left + at * slot, y: top, width: slot, height: bottom - top });
    return shape("g", {}, title, column, bar("runs", bin.runs, at), bar("failed", bin.failed, at));
  });
  const steps = bins.map((bin, at) => `L${left + (at + 0.5) * slot} ${yOf(bin.known, lessons.length)}`);
  const line = `M${left} ${yOf(bins[0].known, lessons.length)}${steps.join("")}H${width}`;
  return shape(
    "svg",
    { class: "timeline", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": word("overTime") },
    shape("path", { class: "axis", d: `M${left} ${top}H${width}M${left} ${bottom}H${width}` }),
    shape("path", { class: "area", d: `${line}V${bottom}H${left}z` }),
    ...bars,
    shape("path", { class: "lessons", d: line }),
    chartText(0, top + 4, "start", most, "of-runs"),
    chartText(0, bottom + 3, "start", 0),
    chartText(left, 11, "start", word({ 1: "perDay", 7: "perWeek" }[step] ?? "perDays", step), "of-runs"),
    bins.some((bin) => bin.failed) ? chartText(width / 2, 11, "middle", word("failedKey"), "of-failed") : "",
    chartText(width, 11, "end", word("known", lessons.length), "of-lessons"),
    chartText(left, height - 3, "start", dateOf(bins[0].day)),
    chartText(width, height - 3, "end", dateOf(last)),
  );
}
