// Whether it helps, as `wb stats` answers: a sentence, and each week's compiled runs with the corrected ones among them.

const isRoomy = matchMedia("(min-width: 1200px) and (min-height: 640px)");
const TREND_WEEKS = 12;
const TREND_TONES = { fewer: "good", more: "bad" };

function trendChart(weeks) {
  const latest = Object.keys(weeks).filter((monday) => weeks[monday][0]).at(-1);
  if (!latest) return null;
  const mondays = Array.from({ length: TREND_WEEKS }, (_, at) => dateOf(dayOf(latest) - 7 * (TREND_WEEKS - 1 - at)));
  const counts = mondays.map((monday) => weeks[monday] ?? [0, 0]);
  const { width, height, top, bottom } = CHART;
  const [most, slot] = [Math.max(2, ...counts.map(([runs]) => runs)), width / TREND_WEEKS];
  const bar = (kind, count, at) => {
    const size = ((bottom - top) * count) / most;
    return shape("rect", { class: kind, rx: 2, x: at * slot + 5, y: bottom - size, width: slot - 10, height: size });
  };
  const bars = counts.map(([runs, corrected], at) => {
    const title = shape("title", {}, word("trendBar", mondays[at], runs, corrected));
    return shape("g", {}, title, bar("column", most, at), bar("runs", runs, at), bar("corrected", corrected, at));
  });
  return shape(
    "svg",
    { class: "timeline trend", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": word("trend") },
    shape("path", { class: "axis", d: `M0 ${bottom}H${width}` }),
    ...bars,
    chartText(0, 11, "start", word("compiledKey"), "of-runs"),
    chartText(width, 11, "end", word("correctedKey"), "of-lessons"),
    chartText(0, height - 3, "start", mondays[0]),
    chartText(width, height - 3, "end", latest),
  );
}

function trendSection({ direction, answer, weeks }) {
  const sentence = answer[Number(document.documentElement.lang !== "en")];
  const note = el(`p.note.${TREND_TONES[direction] ?? "neutral"}`, sentence);
  const caveat = el("p.dim.small", word("observation"), " ", command("stats"));
  return el("section", el("div.trend-words", el("h3", word("trend")), note, caveat), trendChart(weeks));
}

/** A large window has it under the map, and a small one in the overview. */
function showTrendBand() {
  byId("band").hidden = !isRoomy.matches || !Object.keys(library.trend.weeks).length;
  byId("band").replaceChildren(byId("band").hidden ? "" : trendSection(library.trend));
}
