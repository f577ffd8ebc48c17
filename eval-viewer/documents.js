// HTML and PDF outputs, in frames. HTML may not run or load anything, so the files that it names are put inside it.

const CSS_REFERENCE = /@import\s+(?:url\()?\s*["']?([^"')\s;]+)["']?\s*\)?\s*;|url\(\s*(?:"([^"]*)"|'([^']*)'|([^)"']*?))\s*\)/gi;
const IMPORT_DEPTH = 3;

/** A frame is inert until it is pointed at or tabbed to, because one that took the focus would swallow the page's keys. */
function framed(kind, properties) {
  const frame = el(`iframe.${kind}`, { inert: true, ...properties });
  return el("div.framed", { onpointerenter: () => (frame.inert = false) }, frame);
}

addEventListener("keydown", ({ key }) => {
  if (key === "Tab") for (const frame of document.querySelectorAll("iframe")) frame.inert = false;
});

let lastFocused;
addEventListener("focusin", (event) => (lastFocused = event.target));
addEventListener("focus", () => document.querySelector(".entered")?.classList.remove("entered"));
addEventListener("blur", () =>
  setTimeout(() => {
    const frame = document.activeElement;
    // Chromium's PDF viewer takes the focus even when inert, if it has an error to show.
    if (frame.inert) lastFocused?.focus({ preventScroll: true });
    else if (frame.matches("iframe")) frame.parentNode.classList.add("entered");
  }),
);

function pdfView(preview, file) {
  preview.url ??= URL.createObjectURL(new Blob([bytesOf(preview)], { type: "application/pdf" }));
  // With its toolbar, the document would be nine presses of Tab away.
  return framed("pdf", { src: `${preview.url}#toolbar=0&view=FitH`, title: file.name });
}

async function htmlView(preview, file, siblings) {
  // Nothing runs or loads in a document that was parsed this way.
  const page = new DOMParser().parseFromString(preview.html, "text/html");
  const scripted = page.querySelector("script:not([type*='json']), [onload]");
  for (const node of page.querySelectorAll("base, meta[http-equiv], picture > source")) node.remove();
  for (const link of page.querySelectorAll("a, area")) keepInPage(link, file);
  const missing = await embedSiblings(page, file, siblings);
  // Tab passes over a frame that has nothing to focus, and the keys could then not scroll it.
  page.documentElement.tabIndex = 0;
  const doctype = page.doctype ? new XMLSerializer().serializeToString(page.doctype) : "";
  return [
    scripted && el("p.note.mixed", word("scripted")),
    missing.length > 0 && el("p.note.mixed", word("notLoaded", missing.length, missing[0].slice(0, 100))),
    framed("page", { sandbox: "", srcdoc: doctype + page.documentElement.outerHTML, title: file.name }),
  ];
}

/** Following any link but one to a place in the same page would empty the frame. */
function keepInPage(link, file) {
  const href = link.getAttribute("href") ?? link.getAttribute("xlink:href");
  if (href === null) return;
  for (const name of ["href", "xlink:href", "target"]) link.removeAttribute(name);
  if (addressOf(href, file) === addressOf("", file)) link.setAttribute("href", `about:srcdoc#${href.split("#")[1] ?? ""}`);
  else link.setAttribute("title", href);
}

/** Puts the run's own images, fonts and style sheets into `page`. Resolves to the addresses that are not among them. */
async function embedSiblings(page, file, siblings) {
  const missing = new Set();

  async function find(path, from) {
    if (/^(data:|#|$)/i.test(path)) return null;
    const sibling = siblingAt(path, from, siblings);
    const found = sibling && (await previewOf(sibling));
    if (found && "data" in found) return { ...found, file: sibling };
    missing.add(path);
  }

  async function source(path, from) {
    const found = await find(path, from);
    return found && dataAddress(found);
  }

  async function styleSheet(path, from, depth) {
    const found = depth < IMPORT_DEPTH && (await find(path, from));
    return found ? styles(new TextDecoder().decode(bytesOf(found)), found.file, depth + 1) : "";
  }

  async function styles(css, from, depth = 0) {
    const embed = async ([whole, imported, ...quotings]) => {
      if (imported) return styleSheet(imported, from, depth);
      const address = await source(quotings.join(""), from);
      return address ? `url("${address}")` : whole;
    };
    const embedded = (await Promise.all([...css.matchAll(CSS_REFERENCE)].map(embed))).values();
    return css.replace(CSS_REFERENCE, () => embedded.next().value);
  }

  const each = (selector, change) => Promise.all([...page.querySelectorAll(selector)].map(change));
  await each("style", async (node) => (node.textContent = await styles(node.textContent, file)));
  await each("[style*='url(']", async (node) => node.setAttribute("style", await styles(node.getAttribute("style"), file)));
  await each("link[rel~='stylesheet'][href]", async (node) => {
    const textContent = await styleSheet(node.getAttribute("href"), file, 0);
    node.replaceWith(Object.assign(page.createElement("style"), { textContent, media: node.media }));
  });
  await each("img[src], image[href]", async (node) => {
    const attribute = node.hasAttribute("src") ? "src" : "href";
    const address = await source(node.getAttribute(attribute), file);
    node.removeAttribute("srcset");
    if (address) node.setAttribute(attribute, address);
  });
  await each("iframe[src], embed[src], object[data]", (node) => missing.add(node.getAttribute("src") ?? node.getAttribute("data")));
  return [...missing];
}
