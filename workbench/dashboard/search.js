// Finding skills, lessons and runs. Every word must fit, in any of its forms.

const UNSPACED = /[\u2e80-\ud7ff]/;
const ENDING = /(?<=[a-z]{3})(?:ies|ied|ing|ion|ions|ed|es|s|e|y)$/;

/** Whether a folded text has the word. Chinese has no spaces, so most of a phrase's pairs of characters will do. */
function testFor(asked) {
  if (UNSPACED.test(asked)) {
    const pairs = [...asked].slice(1).map((_, at) => [...asked].slice(at, at + 2).join(""));
    const hasMost = (text) => pairs.length > 2 && pairs.filter((pair) => text.includes(pair)).length >= 0.6 * pairs.length;
    return (text) => text.includes(asked) || hasMost(text);
  }
  if (!/^[a-z]+$/.test(asked)) return (text) => text.includes(asked);
  const stem = asked.replace(ENDING, "").replace(/(?<=..)([^aeiouls])\1$/, "$1");
  const form = new RegExp(`(?<![a-z])${stem}${stem.at(-1)}?(?:i?es|i?ed|ings?|ions?|s|e|y)?(?![a-z])`);
  return (text) => text.includes(asked) || form.test(text);
}

function find(query) {
  const tests = folded(query).split(/[\s,，、]+/).filter(Boolean).map(testFor);
  const fits = (text) => tests.every((test) => test(text));
  const having = (partsOf) => (thing) => fits((thing.searched ??= folded(partsOf(thing).join(" "))));
  const skillParts = (skill) => [skill.id, skill.description, ...Object.values(skill.terms).flat()];
  const runParts = ({ id, topic }) => [id, topic];
  const evidence = (lesson) => lesson.runs.flatMap((cited) => runParts(citedRun(cited, lesson)));
  const lessonParts = (lesson) => [lesson.text.replace(/[`*]/g, ""), lesson.text, ...evidence(lesson)];
  const id = /(?:^|\^)([0-9a-f]{4,})$/.exec(folded(query).trim())?.[1];
  const rank = ({ label }) => (fits(folded(label)) ? label.length : 1000);
  library.runs ??= library.skills.flatMap(runsOf).sort((a, b) => (a.id < b.id ? 1 : -1));
  return {
    skills: library.skills.filter(having(skillParts)).sort((a, b) => rank(a) - rank(b)),
    lessons: library.lessons.filter((lesson) => (id && lesson.id.startsWith(id)) || having(lessonParts)(lesson)).sort(byUse),
    runs: library.runs.filter(having(runParts)),
  };
}
