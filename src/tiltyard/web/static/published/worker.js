// Each of a published page's two Web Workers: Pyodide, with Tiltyard in it. See shell.js.
// publishing/folder.py joins this to keeping.js and messages.js.

const CODE = "/lib/python3.14/site-packages";
const COMPILED = "/compiled";
const QUIET_MS = 1500;

const own = { start, compileAhead, compiled: () => compiledFiles(pyodide.FS) };
let pyodide, booting, python, keepCode, resting;

const ask = converse(self, async (call, values) => {
  const answer = await (call in own ? own[call](...values) : python[call](...values));
  clearTimeout(resting);
  resting = setTimeout(() => keepCode?.(), QUIET_MS);
  if (!answer?.getBuffer) return answer;
  // Python's bytes are copied out, and must then be let go.
  const bytes = answer.toJs();
  answer.destroy();
  return bytes;
});

// Files.

/** Reads what publishing/folder.py has joined. */
function* unarchived(bytes) {
  let at = bytes.indexOf(10) + 1;
  for (const [name, length] of JSON.parse(new TextDecoder().decode(bytes.subarray(0, at)))) {
    yield [`${CODE}/${name}`, bytes.subarray(at, (at += length))];
  }
}

function writeAll(FS, files) {
  const folders = new Set();
  for (const [name, bytes] of files) {
    const folder = name.slice(0, name.lastIndexOf("/"));
    if (!folders.has(folder)) FS.mkdirTree(folder);
    folders.add(folder);
    FS.writeFile(name, bytes, { canOwn: true });
    // Compiled code is taken for stale unless its source has the date that it had then.
    FS.utime(name, 0, 0);
  }
}

const filesIn = (node, path) =>
  node.isFolder ? Object.values(node.contents).flatMap((one) => filesIn(one, `${path}/${one.name}`)) : [path];
const compiledNames = (FS) => filesIn(FS.lookupPath(COMPILED).node, COMPILED);
const compiledFiles = (FS) => compiledNames(FS).map((path) => [path, FS.readFile(path)]);

// Starting.

const addressOf = (blob) => (origin === "null" ? new FileReaderSync().readAsDataURL(blob) : URL.createObjectURL(blob));

async function startPython({ "pyodide.asm.wasm": wasm, ...runtime }, firstFiles) {
  const moduleOf = (file) => import(addressOf(new Blob([runtime[file]], { type: "text/javascript" })));
  const [{ loadPyodide }, { default: createPyodideModule }] = await Promise.all(["pyodide.mjs", "pyodide.asm.mjs"].map(moduleOf));
  // Pyodide fetches its other files itself, and they are here already.
  self.fetch = async (address) => new Response(runtime[String(address).split("/").pop()]);
  WebAssembly.instantiateStreaming = async (_, imports) => {
    const module = ArrayBuffer.isView(wasm) ? await WebAssembly.compile(wasm) : wasm;
    return { module, instance: await WebAssembly.instantiate(module, imports) };
  };
  return loadPyodide({
    createPyodideModule,
    indexURL: "file:///",
    env: { PYTHONPYCACHEPREFIX: COMPILED, TILTYARD_DATA: "/data", TILTYARD_CACHE: "/cache", PYDANTIC_DISABLE_PLUGINS: "1" },
    async fsInit(FS) {
      FS.mkdirTree(COMPILED);
      writeAll(FS, firstFiles);
    },
    stderr: console.warn,
  });
}

/** Starts Python with the code that it compiled last time, or else with what `lent` gives. */
async function boot({ sitecustomize, version, place }, lent) {
  const withShelf = await openShelf(place).catch(() => null);
  const kept = await withShelf?.("readonly", (get) => get(`code of ${name}`)).catch(() => null);
  const earlier = kept?.version === version ? kept.files : [];
  const compiled = earlier.length ? earlier : await lent();
  pyodide = await startPython(await ask("runtime"), [[`${CODE}/sitecustomize.py`, sitecustomize], ...compiled]);
  writeAll(pyodide.FS, unarchived(await ask("code")));
  // Python looked in this folder before the code was there.
  pyodide.runPython(`import sys; del sys.path_importer_cache["${CODE}"]`);
  return { withShelf, keptCount: earlier.length };
}

/** On a first visit, the thinker compiles the modules that the table will import after FastAPI. */
async function compileAhead(given, lent) {
  await (booting ??= boot(given, () => lent));
  pyodide.pyimport("sitecustomize").compile_ahead(CODE);
  return own.compiled();
}

async function start(given) {
  const tablesCode = async () => (name === "thinker" ? ask("compiled") : []);
  const hasHelped = Boolean(booting);
  let { withShelf, keptCount } = await (booting ??= boot(given, tablesCode));
  keepCode = () => {
    if (keptCount === (keptCount = compiledNames(pyodide.FS).length)) return;
    const code = { version: given.version, files: own.compiled() };
    withShelf?.("readwrite", (_, put) => put(`code of ${name}`, code)).catch(() => {});
  };
  if (name === "thinker") {
    if (hasHelped) writeAll(pyodide.FS, await tablesCode());
    const { ThinkingWorker } = pyodide.pyimport("tiltyard.web.published.thinking_worker");
    python = ThinkingWorker(CODE, given.entries.join(" "), (entry) => ask("load", entry));
    return;
  }
  ask("advance", 0.15, "Reading the rules…");
  const compiledAhead = keptCount ? [] : ask("compileAhead", given, own.compiled());
  pyodide.pyimport("tiltyard.web.published.lean_fastapi");
  writeAll(pyodide.FS, await compiledAhead);
  const { TableWorker } = pyodide.pyimport("tiltyard.web.published.table_worker");
  ask("advance", 0.2, "Laying the table…");
  const browser = {
    ...keeper(withShelf, () => ask("notKept")),
    think: (job) => ask("think", job.toJs()),
    deliver: (...values) => void ask("deliver", ...values),
  };
  python = TableWorker(browser, CODE, await browser.newer());
}
