// The page's data, and the helpers that turn it into elements. Strings always become text, never markup.

const byId = (id) => document.getElementById(id);
const review = JSON.parse(byId("data").textContent);
const isStatic = "previews" in review;

/** `el("p.quiet", { title }, "text", child)`. The properties are optional, and empty children are dropped. */
function el(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  if (rest[0]?.constructor === Object) Object.assign(node, rest.shift());
  node.append(...rest.flat(Infinity).filter(Boolean));
  return node;
}

/** A row of buttons of which one is chosen. Each option is `[value, label]`. */
function choice(label, options, chosen, choose) {
  const buttons = options.map(([value, text]) =>
    el("button", { ariaPressed: String(value === chosen), onclick: () => choose(value) }, text),
  );
  return el("div.choice", { role: "group", ariaLabel: label }, el("span.quiet", label), el("div", buttons));
}

function download(name, content) {
  // As plain bytes, so that the browser has nothing to open or run.
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** The server's JSON answer. A failure is thrown with a message fit to show. */
async function ask(path, options) {
  const response = await fetch(path, options).catch(() => Promise.reject(new Error(words.serverGone)));
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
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

const toneOfGain = (gain) => (gain > 0 ? "good" : gain < 0 ? "bad" : "neutral");

function toneOfRun({ error, grades }) {
  if (error) return "broken";
  if (!grades?.total) return "neutral";
  return grades.failed === 0 ? "good" : grades.passed === 0 ? "bad" : "mixed";
}

const scoreOfRun = ({ error, grades }) =>
  error ? words.error : grades?.total ? `${grades.passed}/${grades.total}` : words.ungraded;
const runsOf = (task, configuration) => task.runs.filter((run) => run.configuration === configuration);
