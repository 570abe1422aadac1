// Findings, near misses, pending requests, advice and notes.

const CARD_TONES = {
  error: "error",
  warning: "warning",
  "near miss": "warning",
};

function card(job, {label, tag, message, lines, calls, hint}) {
  return el(
    `article.card.${CARD_TONES[label] ?? ""}`, {},
    el("h3", {}, el("span.label", {}, label), prose(message), tag && el("code.tag", {}, tag)),
    lines.map((line) => el("p", {}, prose(line))),
    calls.map(({lead, call}, index) => callBlock(job, lead, job.calls[call], index === 0 ? 2 : 0)),
    hint && el("p", {}, el("span.label", {}, "hint"), prose(hint)));
}

function cardsSection(job, id, title, subtitle, cards) {
  return cards.length > 0 &&
    section(id, title, subtitle, null, firstFew(cards, 5, (one) => card(job, one)));
}

function notesSection(run, job) {
  const notes = [...job.notes, ...run.notes];
  if (job.bin_width > 1) {
    notes.push(
      `charts give one bar or cell to ${commas(job.bin_width)} ranks; ` +
      "mpireq-view --rank LIST shows fewer ranks in more detail");
  }
  const leftOut = [...job.left_out, ...run.comparison?.left_out ?? []];
  notes.push(...leftOut.map((what) => `left out: ${what}; --format json has everything`));
  return notes.length > 0 &&
    section(
           "notes", "Notes", "", null,
           el("ul", {}, notes.map((note) => el("li", {}, prose(note)))));
}
