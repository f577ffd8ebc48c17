"use strict";
// What every page's script starts with: elements, words, the theme, the browser's storage, and the server.
// The window gets a "wb-language" or "wb-theme" event when either changes, for what a page has drawn by itself.

const byId = (id) => document.getElementById(id);
const pageData = JSON.parse(byId("data").textContent);
const WORDS = JSON.parse(byId("words").textContent);

/** `el("p.dim", { title }, "text", child)`. Strings become text, never markup, and empty children are dropped. */
function el(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  if (rest[0]?.constructor === Object) Object.assign(node, rest.shift());
  node.append(...rest.flat(Infinity).filter(Boolean));
  return node;
}

function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

/** Null forgets. Says whether it worked: a browser may refuse storage. */
function remember(key, value) {
  try {
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** The server's JSON answer, to a POST if there is a `body`. A failure is thrown with a message fit to show. */
async function ask(path, body) {
  const text = JSON.stringify(body);
  // `keepalive` lets a save outlive the tab, but browsers allow it only for small requests.
  const options = body && { method: "POST", body: text, keepalive: text.length < 16_000 };
  const response = await fetch(path, options).catch(() => null);
  if (response?.status === 403) throw Object.assign(new Error(word("serverReplaced")), { final: true });
  const answer = await response?.json().catch(() => null);
  if (!answer) throw new Error(word("serverGone"));
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

/** A name that has no entry stands for itself. */
function word(name, ...values) {
  const entry = [values[0] === 1 && `${name} one`, name].find((key) => Object.hasOwn(WORDS, key));
  if (!entry) return name;
  const text = WORDS[entry][Number(document.documentElement.lang !== "en")];
  return text.replace(/\{(\d)\}/g, (_, at) => values[at].toLocaleString("en"));
}

/** Gives `node` a text that follows the language. */
function say(node, name, ...values) {
  Object.assign(node.dataset, { word: name, values: JSON.stringify(values) });
  node.textContent = word(name, ...values);
}

function translate(within) {
  const marked = (attribute) => within.querySelectorAll(`[data-${attribute}]`);
  for (const node of marked("word")) say(node, node.dataset.word, ...JSON.parse(node.dataset.values ?? "[]"));
  for (const node of marked("label")) node.ariaLabel = word(node.dataset.label);
  for (const node of marked("hint")) node.placeholder = word(node.dataset.hint);
}

function setLanguage(language) {
  document.documentElement.lang = language.toLowerCase().startsWith("zh") ? "zh-CN" : "en";
  translate(document);
  dispatchEvent(new Event("wb-language"));
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  dispatchEvent(new Event("wb-theme"));
}

byId("language").onclick = () => {
  setLanguage(document.documentElement.lang === "en" ? "zh" : "en");
  remember("wb-language", document.documentElement.lang);
};
byId("theme").onclick = () => {
  setTheme(document.documentElement.dataset.theme === "dark" ? "light" : "dark");
  remember("wb-theme", document.documentElement.dataset.theme);
};
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
systemIsDark.onchange = () => setTheme(recall("wb-theme") ?? (systemIsDark.matches ? "dark" : "light"));
systemIsDark.onchange();
setLanguage(recall("wb-language") ?? navigator.language);
