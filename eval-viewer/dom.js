// The page's data, and the small parts and formats that both tabs use.

const review = pageData;
const isStatic = "previews" in review;

/** A box that the keyboard can reach and scroll. The arrow keys are its own while it has the focus. */
const scrolling = (selector, ...children) => el(`${selector}.scrolls`, { tabIndex: 0 }, children);

/** A row of buttons of which one is chosen. Each option is `[value, label]`. */
function choice(label, options, chosen, choose) {
  const buttons = options.map(([value, text]) =>
    el("button", { ariaPressed: String(value === chosen), onclick: () => choose(value) }, text),
  );
  return el("div.choice", { role: "group", ariaLabel: label }, el("span.dim", label), el("div", buttons));
}

function download(name, content) {
  // As plain bytes, so that the browser has nothing to open or run.
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function number(value, digits = 0, signed = false) {
  const style = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  const text = value.toLocaleString("en", { ...style, signDisplay: signed ? "exceptZero" : "auto" }).replace("-", "−");
  return signed && /^\d/.test(text) ? `±${text}` : text;
}

const FORMATS = {
  pass_rate: (value, signed) => `${number(value * 100, 1, signed)}%`,
  time_seconds: (value, signed) => `${number(value, 1, signed)} s`,
  tokens: (value, signed) => number(value, 0, signed),
};

function fileSize(bytes) {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 1024 ** 2 ? `${number(bytes / 1024, 1)} KB` : `${number(bytes / 1024 ** 2, 1)} MB`;
}

const percent = (rate) => `${number(rate * 100)}%`;
const toneOfGain = (gain) => (gain > 0 ? "good" : gain < 0 ? "bad" : "neutral");

function toneOfRun({ error, grades }) {
  if (error) return "broken";
  if (!grades?.total) return "neutral";
  return grades.failed === 0 ? "good" : grades.passed === 0 ? "bad" : "mixed";
}

const scoreOfRun = ({ error, grades }) =>
  error ? word("error") : grades?.total ? `${grades.passed}/${grades.total}` : word("ungraded");
const runsOf = (task, configuration) => task.runs.filter((run) => run.configuration === configuration);
