// Runs before JupyterLite on each of its pages, and keeps the learner's work safe.
const SITE = new URL("..", location.href);
const BACKUPS = "minne-backups";
const SAVING = "minne-saving"; // the channel between tabs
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

// A browser may keep last week's copy of these for a day, and they say which assignment is due.
function renewTheLab() {
  const renew = (name) =>
    fetch(new URL(`static/pyodide/${name}`, SITE), { cache: "no-cache" }).then((got) => got.blob());
  return Promise.allSettled(["pyodide-lock.json", "lab.zip"].map(renew));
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

async function askItsTabToSave(path) {
  const { held } = await navigator.locks.query();
  if (!held.some(({ name }) => name === lockOn(path))) return;
  const channel = new BroadcastChannel(SAVING);
  const saved = new Promise((done) => {
    channel.onmessage = ({ data }) => data.saved === lockOn(path) && done();
  });
  channel.postMessage({ save: lockOn(path) });
  await Promise.race([saved, pause(3)]); // a tab that is asleep saved when it was left
  channel.close();
}

// Returns a function that saves the open file, if the screen differs from it.
function keepSaved(context, contents) {
  // Jupyter takes a save that overlaps another for a stranger's change, and asks which to keep.
  let queue = Promise.resolve();
  const inTurn = (act) => (queue = queue.catch(() => {}).then(act));
  let isChanged = false;
  context.ready.then(() => context.model.contentChanged.connect(() => (isChanged = true)));
  const jupytersSave = context.save.bind(context);
  async function saveNow() {
    isChanged = false;
    await jupytersSave();
    // Jupyter calls the file saved, also if someone typed in the meantime.
    if (isChanged) context.model.dirty = true;
  }
  context.save = () => inTurn(saveNow);
  const saveChanges = () => inTurn(() => context.isReady && context.model.dirty && saveNow());

  // So Python reads what is on the screen. Jupyter's own reading names a type, and must not wait.
  const get = contents.get.bind(contents);
  contents.get = async (path, options) => {
    if (options?.content && !options.type) {
      const isOwn = lockOn(path) === lockOn(context.path);
      await (isOwn ? saveChanges() : askItsTabToSave(path)).catch(() => {});
    }
    return get(path, options);
  };
  const channel = new BroadcastChannel(SAVING);
  channel.onmessage = async ({ data }) => {
    if (data.save !== lockOn(context.path)) return;
    await saveChanges().catch(() => {});
    channel.postMessage({ saved: data.save });
  };
  return saveChanges;
}

async function guardOpenFile(app, release) {
  while (!app.shell.currentWidget?.context) await pause(0.05);
  const { context } = app.shell.currentWidget;
  context.pathChanged.connect(async (_, path) => {
    const earlier = release;
    release = await holdLock(path);
    earlier();
  });
  const save = keepSaved(context, app.serviceManager.contents);
  // The next lesson reads the saved file, and a closed tab takes unsaved work along.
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
const STAMP = /-(\d{4}-\d\d-\d\d)-(\d\d)-(\d\d)-(\d\d)-\d{3}(?=(\.\w+)?$)/; // in a backup's name

// A notebook holds no work if its cells are the site's own, or those that replace it.
async function holdsWork(old, next) {
  if (old.type !== "notebook") return old.type !== "directory";
  const own = await fetch(new URL(`files/${old.path}`, SITE))
    .then((fetched) => fetched.json())
    .catch(() => null);
  return ![next, own].some((other) => other?.cells && sources(other) === sources(old.content));
}

async function makeFolders(contents, path, rename = contents.rename.bind(contents)) {
  const folders = path.split("/").slice(0, -1);
  for (const folder of folders.map((_, at) => folders.slice(0, at + 1).join("/"))) {
    await contents.get(folder).catch(async () => {
      await rename((await contents.newUntitled({ type: "directory" })).path, folder);
    });
  }
}

// Whatever replaces or removes a file first keeps a copy, and waits for no open tab.
function guardFiles(contents) {
  const [save, remove, rename, restore] = ["save", "delete", "rename", "restoreCheckpoint"].map(
    (name) => contents[name].bind(contents),
  );
  async function backUp(path, next) {
    const old = await contents.get(path, { content: true }).catch(() => null);
    if (!old || path.startsWith(BACKUPS) || !(await holdsWork(old, next))) return;
    const when = new Date().toISOString().slice(0, 23).replace(/[T:.]/g, "-");
    const copy = `${BACKUPS}/${old.path.replace(/(\.\w+)?$/, `-${when}$1`)}`;
    await makeFolders(contents, copy, rename);
    await save(copy, { type: old.type, format: old.format, content: old.content });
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
  await makeFolders(contents, path);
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

async function backupsIn(contents, folder) {
  const listed = await contents.get(folder, { content: true }).catch(() => ({ content: [] }));
  const found = [];
  for (const { path, type } of listed.content) {
    const stamp = path.match(STAMP);
    if (type === "directory") found.push(...(await backupsIn(contents, path)));
    else if (stamp) found.push({ path, when: new Date(`${stamp[1]}T${stamp.slice(2, 5).join(":")}Z`) });
  }
  return found.sort((one, other) => other.when - one.when);
}

const originalOf = (backup) => backup.slice(BACKUPS.length + 1).replace(STAMP, "");

async function putBack(contents, backup) {
  const { type, format, content } = await contents.get(backup, { content: true });
  await makeFolders(contents, originalOf(backup));
  await contents.save(originalOf(backup), { type, format, content });
  return `${originalOf(backup)} is back.`;
}

function addPanel(app, lessons) {
  const { contents } = app.serviceManager;
  const status = element("p", { role: "status" });
  const backup = element("select", {});
  const restore = element("button", {}, "Put it back");
  async function listBackups() {
    const options = (await backupsIn(contents, BACKUPS)).map(({ path, when }) => {
      const time = when.toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "medium" });
      return element("option", { value: path }, `${originalOf(path)}, replaced ${time}`);
    });
    backup.disabled = restore.disabled = options.length === 0;
    backup.replaceChildren(...(options.length ? options : [element("option", {}, "none yet")]));
  }
  async function act(work) {
    status.textContent = "Working ...";
    const said = await work().then(
      (done) => `${done} Any work that was replaced is now a backup.`,
      (error) => error.message,
    );
    await listBackups();
    status.textContent = said;
    app.commands.execute("filebrowser:refresh");
  }
  const zip = element("input", { type: "file", accept: ".zip" });
  zip.onchange = () => act(() => bringBack(contents, zip.files[0])).then(() => (zip.value = ""));
  const lesson = element("select", {}, ...lessons.map((name) => element("option", {}, name)));
  const replace = element("button", {}, "Replace mine, and keep a backup");
  replace.onclick = () => act(() => startAfresh(contents, lesson.value));
  restore.onclick = () => act(() => putBack(contents, backup.value));
  const rows = [
    [element("label", {}, "Bring back a hand-in zip: ", zip)],
    [element("label", {}, "Get a fresh or updated lesson: ", lesson), replace],
    [element("label", {}, "Put back a backup: ", backup), restore],
  ];
  const panel = element("section", { className: "minne-panel", ariaLabel: "Your work" });
  panel.append(...rows.map((row) => element("p", {}, ...row)), status);
  document.body.append(panel);
  listBackups();
  // The file list and other tabs make backups too.
  contents.fileChanged.connect((_, { type }) => type === "delete" && listBackups());
  document.addEventListener("visibilitychange", listBackups);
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
  if (path) await renewTheLab();
  await boot();
  const app = await started();
  guardFiles(app.serviceManager.contents);
  if (pageKind === "tree") addPanel(app, lessons);
  if (path) guardOpenFile(app, release);
  if (path && !problem && !crossOriginIsolated) watchServiceWorker();
}
