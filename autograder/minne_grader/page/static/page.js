// The page works without this script. It adds the marker's keys, progress, and small comforts.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function tickAll(button) {
  button.addEventListener("click", () => {
    for (const box of all(`[name="${button.dataset.tick}"]`, button.form)) box.checked = true;
  });
}

function useOwnZone(select) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if (!select.value && [...select.options].some((option) => option.value === zone)) select.value = zone;
}

function refuseLargeFiles(input) {
  input.addEventListener("change", () => {
    const isTooLarge = input.files[0]?.size > input.dataset.most * 2 ** 20;
    input.setCustomValidity(isTooLarge ? `A file may be at most ${input.dataset.most} MB.` : "");
    input.reportValidity();
  });
}

function takeDrops(area) {
  const input = area.querySelector("input");
  area.addEventListener("dragleave", () => area.classList.remove("over"));
  area.addEventListener("dragover", (event) => {
    event.preventDefault();
    area.classList.add("over");
  });
  area.addEventListener("drop", (event) => {
    event.preventDefault();
    area.classList.remove("over");
    input.files = event.dataTransfer.files;
    input.dispatchEvent(new Event("change"));
  });
}

function filterRows(input) {
  input.addEventListener("input", () => {
    const wanted = input.value.toLowerCase();
    for (const row of all("tbody tr")) row.hidden = !row.textContent.toLowerCase().includes(wanted);
  });
}

function stayOpen(details) {
  details.open = sessionStorage.getItem(details.dataset.remember) === "true";
  details.addEventListener("toggle", () => sessionStorage.setItem(details.dataset.remember, details.open));
}

async function followProgress(card) {
  await new Promise((done) => setTimeout(done, 700));
  const state = await fetch(card.dataset.progress, { headers: { "X-XSRFToken": card.dataset.xsrf } })
    .then((reply) => reply.json())
    .catch(() => null);
  if (!state) {
    card.textContent = "Minne has stopped. What was graded is kept: start it again, and open the class.";
    return;
  }
  const { running, done, total } = state;
  if (running && total && card.querySelector("progress")) {
    Object.assign(card.querySelector("progress"), { max: total, value: done });
    card.querySelector("[role=status]").textContent =
      done < total ? `${done} of ${total} are graded.` : "Writing the feedback.";
  }
  if (running) followProgress(card);
  else if ("reload" in card.dataset) location.reload();
}

// Sending one form loads the page anew, which would drop what was typed in another.
function guardOtherForms() {
  const edited = new Set();
  document.addEventListener("input", ({ target }) => {
    const isTyped = target.matches("textarea, input:not([type=file], [type=checkbox], [type=radio])");
    if (isTyped && target.form?.matches("[method=post]:not(.marking)")) edited.add(target.form);
  });
  document.addEventListener("submit", (event) => {
    const isLosing = [...edited].some((form) => form !== event.target);
    if (isLosing && !confirm("What you typed elsewhere on this page is not saved. Go on without it?")) {
      event.preventDefault();
    }
  }, true);
}

// What was chosen for an answer outlives a reload, or a change of the rubric.
function keepDraft(form) {
  const name = `draft ${form.elements.class.value} ${form.question.value} ${form.person.value}`;
  const fields = all("[type=checkbox], [name=adjustment], textarea", form);
  const key = (field) => (field.type === "checkbox" ? `${field.name} ${field.value}` : field.name);
  const part = (field) => (field.type === "checkbox" ? "checked" : "value");
  const draft = JSON.parse(sessionStorage.getItem(name) ?? "{}");
  for (const field of fields) if (key(field) in draft) field[part(field)] = draft[key(field)];
  form.addEventListener("input", () => {
    const now = fields.map((field) => [key(field), field[part(field)]]);
    sessionStorage.setItem(name, JSON.stringify(Object.fromEntries(now)));
  });
  form.addEventListener("submit", (event) => event.defaultPrevented || sessionStorage.removeItem(name));
  form.autocomplete = "off"; // or the browser would put back its own idea of the ticks
}

function showSum(form) {
  const output = form.querySelector("output");
  const show = ({ target } = {}) => {
    if (target?.checked && target.name === "item") form.nothing.checked = false;
    if (target?.checked && target.name === "nothing") {
      for (const box of all("[name=item]", form)) box.checked = false;
      form.adjustment.value = "";
    }
    const ticked = all("[name=item]:checked", form);
    const added = Number(form.adjustment.value.replace(",", ".")) || 0;
    const sum = ticked.reduce((points, box) => points + Number(box.dataset.points), added);
    const most = Number(output.dataset.most);
    const isChosen = ticked.length || form.adjustment.value || form.nothing.checked;
    output.textContent = `${isChosen ? +Math.min(Math.max(sum, 0), most).toFixed(2) : "–"} / ${most}`;
  };
  form.addEventListener("input", show, true);
  show();
}

function listenForKeys(form) {
  document.addEventListener("keydown", (event) => {
    const isTyping = event.target.matches("textarea, select, input:not([type=checkbox])");
    const hasOwnEnter = event.key === "Enter" && event.target.matches("a, button, summary");
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return form.requestSubmit();
    if (event.key === "Escape") return event.target.blur();
    if (isTyping || hasOwnEnter || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    const control = all("[data-key]", form).find((one) => one.dataset.key === event.key);
    if (!control) return;
    event.preventDefault();
    control.matches("textarea") ? control.focus() : control.click();
  });
}

guardOtherForms();
all(".error")[0]?.scrollIntoView({ block: "center" });
all("[data-tick]").forEach(tickAll);
all("[data-own-zone]").forEach(useOwnZone);
all("input[data-most]").forEach(refuseLargeFiles);
all(".drop").forEach(takeDrops);
all("[data-filter]").forEach(filterRows);
all("[data-remember]").forEach(stayOpen);
all("[data-progress]").forEach(followProgress);
for (const enhance of [keepDraft, showSum, listenForKeys]) all(".marking").forEach(enhance);
