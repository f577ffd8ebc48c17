// Showing output files. SVG goes in an image, where it can run nothing.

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
const dataAddress = ({ type = "application/octet-stream", data }) => `data:${type};base64,${data}`;

const VIEWS = {
  none: (preview) => el("p.empty", preview.reason),
  text: (preview) => scrolling("pre", preview.text),
  image: (preview, file) => el("div.picture", el("img", { src: dataAddress(preview), alt: file.name })),
  html: htmlView,
  pdf: pdfView,
  markdown: markdownView,
  sheets: (preview) => el("div", preview.sheets.map(sheetView)),
};

function markdownView(preview, file, siblings) {
  // wb rendered this with raw HTML turned off. In a template, nothing loads before it has been looked over.
  const { content } = el("template", { innerHTML: preview.html });
  for (const link of content.querySelectorAll("a")) {
    if (/^(https?|mailto):/i.test(link.getAttribute("href"))) Object.assign(link, { target: "_blank", rel: "noreferrer" });
    else link.removeAttribute("href");
  }
  for (const image of content.querySelectorAll("img:not([src^='data:'])")) {
    const sibling = siblingAt(image.getAttribute("src"), file, siblings);
    image.removeAttribute("src");
    if (sibling) previewOf(sibling).then((found) => found.kind === "image" && (image.src = dataAddress(found)));
  }
  return scrolling("div.markdown", content);
}

/** A path among the outputs, as seen from `file`, in a form that can be compared. */
function addressOf(path, file) {
  const address = URL.parse(path, `https://outputs.invalid/${file.name.split("/").map(encodeURIComponent).join("/")}`);
  try {
    return address && address.origin + decodeURIComponent(address.pathname);
  } catch {
    return address.origin + address.pathname; // A bare percent sign.
  }
}

function siblingAt(path, file, siblings) {
  const wanted = addressOf(path, file);
  return siblings.find((other) => addressOf("", other) === wanted);
}

function sheetView({ name, rows, cut }) {
  const isNumber = (text) => /^[-+(]?\p{Sc}?[\d,.]+[%)]?$/u.test(text);
  const width = Math.max(0, ...rows.map((row) => row.length));
  const cells = (row) => Array.from({ length: width }, (_, column) => row[column] ?? "");
  const lines = rows.map((row, index) =>
    el("tr", el("th", String(index + 1)), cells(row).map((text) => el(isNumber(text) ? "td.figure" : "td", text))),
  );
  return [name && el("h4.sheet-name", name), scrolling("div.sheet", el("table", lines)), cut && el("p.empty", word("cut"))];
}

/** A folding card for one file, which is fetched when the card is first opened. */
function fileCard(file, { open = false, siblings = [], label = file.name } = {}) {
  const tools = el("span.tools");
  const body = el("div.contents");
  const heading = el("summary", el("span.name", label), el("span.dim", fileSize(file.size)), tools);
  const card = el("details.card.file", { open }, heading, body);

  async function load() {
    const preview = await previewOf(file);
    const unseen = preview.drawings > 0 && el("p.note.mixed", word("drawings", preview.drawings));
    const show = async (kind) => body.replaceChildren(el("div", unseen, await VIEWS[kind](preview, file, siblings)));
    await show(preview.kind);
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
