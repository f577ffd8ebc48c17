// Text from the library, as elements. It only ever goes into text nodes.

const folded = (text) => text.normalize("NFKC").toLowerCase();

function excerpt(text, limit) {
  const letters = [...text];
  return letters.length > limit ? `${letters.slice(0, limit - 1).join("")}…` : text;
}

// Each kind of inline Markdown, and what it becomes.
const MARKUP = [
  [/``(.+?)``|`([^`]+)`/, (found) => el("code", found[1] ?? found[2])],
  [/\\([\\`*_[\]~])/, (found) => found[1]],
  [/\*\*(?=\S)(.+?)(?<=\S)\*\*/, (found) => el("strong", markdown(found[1]))],
  [/~~(?=\S)(.+?)(?<=\S)~~/, (found) => el("s", markdown(found[1]))],
  [/(?<![\w*/.])\*(?=[\p{L}\p{N}])([^*]+?)(?<=\S)\*(?![\w*])/u, (found) => el("em", markdown(found[1]))],
  [/(?<![\p{L}\p{N}_/.])_(?=[\p{L}\p{N}])([^_]+?)(?<=\S)_(?![\p{L}\p{N}_])/u, (found) => el("em", markdown(found[1]))],
  [/\[\[(?=\S)(?:[^[\]|]+\|)?([^[\]|]+)(?<=\S)\]\]/, (found) => el("span.named", found[1])],
  [/(?<!\w)\[([^[\]]+)\]\(([^\s()]+)\)/, ([, text, target]) => outsideLink(markdown(text), target)],
];

function outsideLink(children, target) {
  if (!/^https?:\/\//.test(target)) return el("span.named", { title: target }, children);
  return el("a.outside", { href: target, title: target, target: "_blank", rel: "noreferrer" }, children);
}

function markdown(text) {
  const parts = [];
  for (;;) {
    const matches = MARKUP.map(([pattern, make]) => ({ found: pattern.exec(text), make })).filter(({ found }) => found);
    if (!matches.length) return [...parts, text];
    const { found, make } = matches.reduce((first, other) => (other.found.index < first.found.index ? other : first));
    parts.push(text.slice(0, found.index), make(found));
    text = text.slice(found.index + found[0].length);
  }
}

const hint = (text) => el("p.dim.small", markdown(text));
const link = (href, name, ...children) => Object.assign(el(name, ...children), { href });
const section = (title, ...children) => el("section", el("h3", word(title)), ...children);
const quoted = (text) => (/^[\p{L}\p{N}_@%+:,./-]+$/u.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

/** A command that reaches the libraries that the page shows. A click selects and copies it. */
function command(...words) {
  const node = el("button.command", { title: word("copy") }, [pageData.wb, ...words.map(quoted)].join(" "));
  node.onclick = async () => {
    getSelection().selectAllChildren(node);
    const copied = await navigator.clipboard?.writeText(node.textContent).then(() => true, () => false);
    if (copied) announce(word("copied"));
  };
  return node;
}

/** The first few items, with a button for more. */
function listOf(items, first, show) {
  const list = el("div", items.slice(0, first).map((item) => show(item)));
  if (items.length > first) {
    const more = el("button.link.more", word("more", items.length - first));
    more.onclick = () => {
      const rest = listOf(items.slice(first), 100, show);
      more.replaceWith(rest);
      rest.querySelector("summary, a")?.focus();
    };
    list.append(more);
  }
  return list;
}
