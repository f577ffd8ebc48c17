// The Benchmark tab. Every figure comes from wb; this file only lays them out.

function benchmarkView(go) {
  const { benchmark } = review;
  if (!benchmark) return el("div.notice", el("h2", word("noBenchmark")), el("p.dim", review.problem));
  const sides = [review.candidate, review.baseline].filter(Boolean);
  const list = (title, items) => items.length > 0 && [el("h3", title), el("ul.card.findings", items.map((text) => el("li", text)))];
  return el(
    "div.benchmark",
    review.since && sinceCard(review.since),
    review.baseline ? verdictCard(benchmark) : el("h2", word("alone", review.candidate)),
    summaryTable(benchmark, sides),
    el("p.dim.caption", word("spreadNote")),
    list(word("notes"), benchmark.notes),
    el("h3", word("byEval")),
    evalTable(benchmark, sides, go),
    list(word("observations"), benchmark.observations),
  );
}

function sinceCard({ before, now, change, evals }) {
  return el(
    `section.card.since.${toneOfGain(change)}`,
    el("h2", word("since", review.previous, percent(before), percent(now))),
    el("p", el("strong", number(change * 100, 1, true)), " ", word("points", review.previous)),
    el("p.dim", word("sinceNote", evals, review.candidate)),
  );
}

function verdictCard({ verdict, complete, paired: { pass_rate: gain } }) {
  const tone = { better: "good", worse: "bad", unclear: "neutral" }[verdict];
  const points = (value) => number(value * 100, 1, true);
  const certainty = [
    gain.interval && word("interval", word("range", ...gain.interval.map(points)), gain.evals),
    gain.interval && gain.interval[0] === gain.interval[1] && word("noWidth"),
    verdict === "unclear" && gain.mean !== 0 && word("couldBeChance"),
    verdict === "unclear" && gain.evals < 3 && word("fewEvals"),
    !complete && word("incomplete"),
  ];
  return el(
    `section.card.verdict.${tone}`,
    el("h2", word(verdict, review.candidate, review.baseline)),
    el("p", el("strong", points(gain.mean)), " ", word("points", review.baseline)),
    intervalPlot(gain),
    el("p.dim", certainty.filter(Boolean).join(" ")),
  );
}

/** The gain and its interval, on a line from −100 to +100 points. */
function intervalPlot({ mean, interval }) {
  const place = (value) => (value + 1) * 50;
  const at = (value, width = 0) => ({ style: `left: ${place(value)}%` + (width ? `; width: ${width * 50}%` : "") });
  const ticks = [-1, -0.5, 0, 0.5, 1].map((value) => el(value ? "span.tick" : "span.tick.zero", at(value), number(value * 100, 0, true)));
  const band = interval && el("span.band", at(interval[0], interval[1] - interval[0]));
  return el("div.plot", { ariaHidden: "true" }, ticks, band, el("span.point", at(mean)));
}

function dataTable(headings, rows) {
  const head = el("thead", el("tr", headings.filter((text) => text !== null).map((text) => el("th", text))));
  return scrolling("div.card.figures", el("table", head, el("tbody", rows)));
}

function summaryTable({ run_summary: summary, paired }, sides) {
  const spread = ({ n, mean, stddev }, format) => (n ? [format(mean), n > 1 && el("span.dim", ` ± ${format(stddev)}`)] : "–");
  const difference = ({ mean, interval }, format) => {
    const ends = interval && (interval[0] === interval[1] ? word("allAlike") : word("range", ...interval.map((end) => format(end, true))));
    const range = ends && el("span.dim", ` (${ends})`);
    return mean === null ? "–" : [format(mean, true), range];
  };
  const row = (label, cell, last) =>
    el("tr", el("th", label), sides.map((side) => el("td", cell(summary[side]))), review.baseline && el("td", last));
  const runCounts = (side) => ["graded", "ungraded", "errors"].map((kind) => (kind === "graded" || side[kind]) && word(`runs ${kind}`, side[kind]));
  const rows = Object.entries(FORMATS).map(([metric, format]) =>
    row(word(metric), (side) => spread(side[metric], format), difference(paired[metric], format)),
  );
  return dataTable(["", ...sides, review.baseline && word("difference", review.baseline)], [rows, row(word("runs"), runCounts)]);
}

function evalTable(benchmark, sides, go) {
  const rows = benchmark.evals.map((row, index) => {
    const rate = (value, side) =>
      el(
        "td",
        el(
          "div.rate",
          el(side ? "span.meter.other" : "span.meter", el("i", { style: `width: ${(value ?? 0) * 100}%` })),
          el("span.figure", value === null ? "–" : percent(value)),
          dots(runsOf(review.evals[index], sides[side])),
        ),
      );
    return el(
      "tr",
      el("th", el("button.link", { onclick: () => go({ tab: "outputs", eval: index }) }, row.eval_name)),
      [row.candidate, row.baseline].slice(0, sides.length).map(rate),
      review.baseline && el("td", gainLabel(row.gain) || "–"),
      review.since && el("td", gainLabel(review.evals[index].since?.change) || "–"),
    );
  });
  return dataTable(["", ...sides, review.baseline && word("gain", review.baseline), review.since && word("gain", review.previous)], rows);
}
