// Runs before JupyterLite on each of its pages, and keeps the learner's work safe.
const SITE = new URL("..", location.href);
const BACKUPS = "minne-backups";
const pageKind = location.pathname.slice(SITE.pathname.length).split("/")[0];
const pause = (seconds) => new Promise((done) => setTimeout(done, 1000 * seconds));
const lockOn = (path) => `minne ${SITE.pathname}${path.replace(/^\/+/, "")}`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function notice(text) {
  const shown = element("p", { className: "minne-notice", role: "alert" }, text);
  document.body.append(shown);
  return shown;
}

function whyPythonCannotRun() {
  if (!isSecureContext) return "this address must start with https://. Tell your instructor.";
  if (typeof WebAssembly !== "object") return "this browser has WebAssembly switched off.";
  if (!navigator.locks || !window.indexedDB) return "this browser is too old, or keeps no data.";
  if (navigator.serviceWorker || crossOriginIsolated) return "";
  return "this browser allows no service worker, as in a private window. Use an ordinary window.";
}

// A tab reads a file only once it has the lock, so no tab ever holds an outdated copy.
function holdLock(path) {
  return new Promise((granted) =>
    navigator.locks.request(lockOn(path), () => new Promise((release) => granted(release))),
  );
}

async function waitForOtherTabs(path) {
  let shown;
  const text = `${path} is open in another tab. Work there, or close that tab, and it opens here.`;
  const timer = setTimeout(() => (shown = notice(text)), 700);
  const release = await holdLock(path);
  clearTimeout(timer);
  shown?.remove();
  return release;
}

async function started() {
  while (!window.jupyterapp) await pause(0.05);
  await jupyterapp.started;
  return jupyterapp;
}

async function watchServiceWorker() {
  await pause(15);
  if (navigator.serviceWorker.controller) return;
  const shown = notice(
    "Python cannot reach your files, since the site's service worker is not running. Reload " +
      "the page. If this comes again, allow cookies and site data, or leave the private window.",
  );
  navigator.serviceWorker.addEventListener("controllerchange", () => shown.remove());
}

async function guardOpenFile(app, release) {
  while (!app.shell.currentWidget?.context) await pause(0.05);
  const { context } = app.shell.currentWidget;
  context.pathChanged.connect(async (_, path) => {
    const earlier = release;
    release = await holdLock(path);
    earlier();
  });
  // The next lesson reads the saved file, and a closed tab takes unsaved work along.
  const save = () => context.isReady && context.model.dirty && context.save();
  for (const event of ["visibilitychange", "blur", "beforeunload"]) addEventListener(event, save);
  // A double click shows a text cell's editor, but may leave the keys to the notebook.
  async function focusEditor({ target }) {
    if (!target.closest(".jp-MarkdownCell")) return;
    const notebook = app.shell.currentWidget.content;
    await pause(0);
    const cell = notebook.activeCell;
    if (cell.rendered !== false) return;
    await cell.ready;
    notebook.mode = "edit";
    cell.editor.focus();
  }
  addEventListener("dblclick", focusEditor, { capture: true });
}

const sources = (notebook) => JSON.stringify(notebook.cells?.map((c) => [c.source].flat().join("")));

// Whatever replaces or removes a file first keeps a copy, and waits for no open tab.
function guardFiles(contents) {
  const [save, remove, rename, restore] = ["save", "delete", "rename", "restoreCheckpoint"].map(
    (name) => contents[name].bind(contents),
  );
  async function backUp(path, next) {
    const old = await contents.get(path, { content: true }).catch(() => null);
    if (!old || old.type === "directory" || path.startsWith(BACKUPS)) return;
    if (old.type === "notebook" && next?.cells && sources(old.content) === sources(next)) return;
    await contents.get(BACKUPS).catch(async () => {
      await rename((await contents.newUntitled({ type: "directory" })).path, BACKUPS);
    });
    const when = new Date().toISOString().slice(0, 23).replace(/[T:.]/g, "-");
    const name = old.name.replace(/(\.\w+)?$/, `-${when}$1`);
    await save(`${BACKUPS}/${name}`, { type: old.type, format: old.format, content: old.content });
  }
  const whenClosed = (path, act) =>
    navigator.locks.request(lockOn(path), { ifAvailable: true }, (lock) => {
      if (!lock) throw new Error(`${path} is open in another tab. Close that tab first.`);
      return act();
    });
  contents.restoreCheckpoint = (path, id) => backUp(path).then(() => restore(path, id));
  if (pageKind !== "tree") return;
  contents.delete = (path) => whenClosed(path, () => backUp(path).then(() => remove(path)));
  contents.rename = (path, to) => whenClosed(path, () => rename(path, to));
  contents.save = (path, model) =>
    whenClosed(path, async () => {
      if (!(model.chunk > 1 || model.chunk < 0)) await backUp(path, model.content);
      return save(path, model);
    });
}

async function put(contents, path, bytes) {
  const folders = path.split("/").slice(0, -1);
  for (const folder of folders.map((_, at) => folders.slice(0, at + 1).join("/"))) {
    await contents.get(folder).catch(async () => {
      await contents.rename((await contents.newUntitled({ type: "directory" })).path, folder);
    });
  }
  const model = path.endsWith(".ipynb")
    ? { type: "notebook", format: "json", content: JSON.parse(new TextDecoder().decode(bytes)) }
    : { type: "file", format: "base64", content: btoa(Array.from(bytes, (b) => String.fromCharCode(b)).join("")) };
  await contents.save(path, model);
}

async function bringBack(contents, file) {
  const { unzipSync } = await import(new URL("fflate.js", SITE));
  const isWork = ({ name, originalSize }) =>
    !/(^|\/)(\.|__|minne_lab\/|minne-backups\/)|\/$/.test(name) && originalSize < 50e6;
  let files = {};
  try {
    files = unzipSync(new Uint8Array(await file.arrayBuffer()), { filter: isWork });
  } catch {
    throw new Error(`${file.name} is no zip, or is damaged. Choose the one from hand_in().`);
  }
  const notebook = Object.keys(files).find((name) => name.endsWith(".ipynb"));
  if (!notebook) throw new Error(`${file.name} holds no notebook.`);
  const around = notebook.replace(/[^/]*$/, ""); // someone may have zipped their folder
  const said = [];
  for (const name of Object.keys(files).filter((name) => name.startsWith(around))) {
    const path = name.slice(around.length);
    const outcome = put(contents, path, files[name]).then(() => `${path} is back.`);
    said.push(await outcome.catch((error) => `${path} was left as it is: ${error.message}`));
  }
  return said.join(" ");
}

async function startAfresh(contents, name) {
  const fetched = await fetch(new URL(`files/${name}`, SITE), { cache: "no-cache" });
  await put(contents, name, new Uint8Array(await fetched.arrayBuffer()));
  return `${name} is as new.`;
}

function addPanel(app, lessons) {
  const status = element("p", { role: "status" });
  async function act(work) {
    status.textContent = "Working ...";
    status.textContent = await work(app.serviceManager.contents).then(
      (said) => `${said} Any file that was replaced is kept in ${BACKUPS}.`,
      (error) => error.message,
    );
    app.commands.execute("filebrowser:refresh");
  }
  const zip = element("input", { type: "file", accept: ".zip" });
  zip.onchange = () => act((to) => bringBack(to, zip.files[0])).then(() => (zip.value = ""));
  const lesson = element("select", {}, ...lessons.map((name) => element("option", {}, name)));
  const onclick = () => act((contents) => startAfresh(contents, lesson.value));
  const fresh = [
    element("label", {}, "Get a fresh or updated lesson: ", lesson),
    element("button", { onclick }, "Replace mine, and keep a backup"),
  ];
  const rows = [[element("label", {}, "Bring back a hand-in zip: ", zip)], fresh];
  const panel = element("section", { className: "minne-panel", ariaLabel: "Your work" });
  panel.append(...rows.map((row) => element("p", {}, ...row)), status);
  document.body.append(panel);
}

export async function start(lessons, boot) {
  while (!document.body) await pause(0.01);
  const path = pageKind === "tree" ? null : new URLSearchParams(location.search).get("path");
  const problem = whyPythonCannotRun();
  if (problem) notice(`Python cannot run here: ${problem}`);
  if (!navigator.locks) return problem || boot();
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  navigator.storage?.persist?.();
  const release = path && (await waitForOtherTabs(path));
  await boot();
  const app = await started();
  guardFiles(app.serviceManager.contents);
  if (pageKind === "tree") addPanel(app, lessons);
  if (path) guardOpenFile(app, release);
  if (path && !problem && !crossOriginIsolated) watchServiceWorker();
}
