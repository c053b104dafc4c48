// What Deno runs: Pyodide, on three folders. Deno's permissions confine all of it.
import "./inside_clock.mjs";
import { limitFiles } from "./inside_limits.mjs";
import { loadPyodide } from "./pyodide.mjs";

const [job, python, guest, own, fileSize, scratchSize] = Deno.args;
const snapshot = `${guest}/snapshot.bin`;

const pyodide = await loadPyodide({
  indexURL: python,
  env: { PYTHONHASHSEED: "0" },
  _makeSnapshot: job === "snapshot",
  _loadSnapshot: job === "serve" ? Deno.readFileSync(snapshot) : undefined,
});
const { FS } = pyodide;
for (const [name, root] of Object.entries({ python, guest, own })) {
  FS.mkdir(`/${name}`);
  FS.mount(FS.filesystems.NODEFS, { root }, `/${name}`);
}

if (job === "serve") limitFiles(pyodide, Number(fileSize), Number(scratchSize));

// The wire is a device of its own, so that nothing printed can get onto it.
const bytes = (heap, at, length) => new Uint8Array(heap.buffer, heap.byteOffset + at, length);
const wire = FS.makedev(100, 0);
FS.registerDevice(wire, {
  open: (stream) => (stream.seekable = false),
  read: (_, heap, at, length) => Deno.stdin.readSync(bytes(heap, at, length)) ?? 0,
  write: (_, heap, at, length) => Deno.stdout.writeSync(bytes(heap, at, length)),
});
FS.mkdev("/dev/wire", wire);

const inside = 'import sys; sys.path += ["/python", "/python/site-packages", "/guest"]';
pyodide.runPython(`${job === "serve" ? "" : inside}\nimport inside; inside.${job}()`);
if (job === "snapshot") Deno.writeFileSync(snapshot, pyodide.makeMemorySnapshot());
