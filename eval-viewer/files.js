// Showing output files. HTML goes in a frame that may not run or load anything, and SVG in an image.

const OPEN_AT_FIRST = 8;
const previews = new Map();

function previewOf({ key }) {
  if (isStatic) return Promise.resolve(review.previews[key]);
  if (!previews.has(key)) {
    const failed = (error) => {
      previews.delete(key);
      return { kind: "none", reason: error.message };
    };
    previews.set(key, ask(`preview?key=${key}`).catch(failed));
  }
  return previews.get(key);
}

const bytesOf = ({ data }) => Uint8Array.from(atob(data), (character) => character.charCodeAt(0));
const imageSource = ({ type, data }) => `data:${type};base64,${data}`;

const VIEWS = {
  none: (preview) => el("p.empty", preview.reason),
  text: (preview) => el("pre", preview.text),
  image: (preview, file) => el("div.picture", el("img", { src: imageSource(preview), alt: file.name })),
  html: (preview, file) => framed("page", { sandbox: "", srcdoc: preview.text, title: file.name }),
  pdf: pdfView,
  markdown: markdownView,
  sheets: (preview) => el("div", preview.sheets.map(sheetView)),
};

/** A frame is inert until it is pointed at, because a document that took the focus would swallow the page's keys. */
function framed(kind, properties) {
  const frame = el(`iframe.${kind}`, { inert: true, ...properties });
  return el("div", { onpointerenter: () => (frame.inert = false) }, frame);
}

// Chromium's PDF viewer takes the focus even so, when it has an error to show.
let lastFocused;
addEventListener("focusin", (event) => (lastFocused = event.target));
addEventListener("blur", () => {
  if (document.activeElement.inert) setTimeout(() => lastFocused?.focus({ preventScroll: true }));
});

function pdfView(preview, file) {
  preview.url ??= URL.createObjectURL(new Blob([bytesOf(preview)], { type: "application/pdf" }));
  return framed("pdf", { src: `${preview.url}#navpanes=0&view=FitH`, title: file.name });
}

function markdownView(preview, file, siblings) {
  // wb rendered this with raw HTML turned off. In a template, nothing loads before it has been looked over.
  const { content } = el("template", { innerHTML: preview.html });
  for (const link of content.querySelectorAll("a")) {
    if (/^(https?|mailto):/i.test(link.getAttribute("href"))) Object.assign(link, { target: "_blank", rel: "noreferrer" });
    else link.removeAttribute("href");
  }
  for (const image of content.querySelectorAll("img:not([src^='data:'])")) {
    const wanted = addressOf(image.getAttribute("src"), file);
    const sibling = siblings.find((other) => wanted && addressOf(other.name) === wanted);
    image.removeAttribute("src");
    if (sibling) previewOf(sibling).then((found) => found.kind === "image" && (image.src = imageSource(found)));
  }
  return el("div.markdown", content);
}

/** A path among the outputs, as seen from `file`, in a form that can be compared. */
const addressOf = (path, file) => URL.parse(path, `https://outputs.invalid/${file?.name ?? ""}`)?.href;

function sheetView({ name, rows, cut }) {
  const isNumber = (text) => /^[-+]?[\d,.]+%?$/.test(text);
  const width = Math.max(0, ...rows.map((row) => row.length));
  const cells = (row) => Array.from({ length: width }, (_, column) => row[column] ?? "");
  const lines = rows.map((row, index) =>
    el("tr", el("th", String(index + 1)), cells(row).map((text) => el(isNumber(text) ? "td.figure" : "td", text))),
  );
  return [name && el("h4.sheet-name", name), el("div.sheet", el("table", lines)), cut && el("p.empty", word("cut"))];
}

/** A folding card for one file, which is fetched when the card is first opened. */
function fileCard(file, { open = false, siblings = [], label = file.name } = {}) {
  const tools = el("span.tools");
  const body = el("div.contents");
  const heading = el("summary", el("span.name", label), el("span.dim", fileSize(file.size)), tools);
  const card = el("details.card.file", { open }, heading, body);

  async function load() {
    const preview = await previewOf(file);
    const show = (kind) => body.replaceChildren(VIEWS[kind](preview, file, siblings));
    show(preview.kind);
    if (preview.text && preview.kind !== "text") {
      const toggle = el("button.plain", { ariaPressed: "false" }, word("source"));
      toggle.onclick = () => {
        toggle.ariaPressed = String(toggle.ariaPressed === "false");
        show(toggle.ariaPressed === "true" ? "text" : preview.kind);
      };
      tools.append(toggle);
    }
    const save = () => download(file.name.split("/").pop(), bytesOf(preview));
    if ("data" in preview) tools.append(el("button.plain", { onclick: save }, word("download")));
  }

  card.addEventListener("toggle", load, { once: true });
  return card;
}

const fileCards = (files) => files.map((file, index) => fileCard(file, { open: index < OPEN_AT_FIRST, siblings: files }));
