// Each of a published page's two Web Workers: Pyodide, with Tiltyard in it. See shell.js.

const CODE = "/lib/python3.14/site-packages";
const COMPILED = "/compiled";
const QUIET_MS = 1500;

// Messages.

const awaited = new Map();
let asked = 0;
let python, keepCode, resting;

const ask = (call, ...values) =>
  new Promise((...settle) => {
    awaited.set(++asked, settle);
    postMessage({ number: asked, call, values });
  });

/** Python's bytes are copied out, and its other objects stay behind. */
const plain = (value) => (value?.getBuffer ? value.toJs() : value);

onmessage = async ({ data: { number, call, values, result, error } }) => {
  if (!call) {
    awaited.get(number)[error ? 1 : 0](error ? new Error(error) : result);
    return awaited.delete(number);
  }
  try {
    const answer = await (call === "start" ? start(...values) : python[call](...values));
    postMessage({ number, result: plain(answer) });
    answer?.destroy?.();
    clearTimeout(resting);
    resting = setTimeout(keepCode, QUIET_MS);
  } catch (error) {
    postMessage({ number, error: String(error.message ?? error) });
  }
};

// What the browser keeps, under the page's own address: the store, and Python's compiled code.

const settled = (asking) => new Promise((resolve, reject) => Object.assign(asking, { onsuccess: () => resolve(asking.result), onerror: () => reject(asking.error) }));

async function openShelf(place) {
  const opening = indexedDB.open("tiltyard", 1);
  opening.onupgradeneeded = () => opening.result.createObjectStore("kept");
  const database = await settled(opening);
  /** Runs one transaction, and waits until it is committed. */
  return async (mode, work) => {
    const transaction = database.transaction("kept", mode);
    const shelf = transaction.objectStore("kept");
    const done = new Promise((resolve, reject) => Object.assign(transaction, { oncomplete: resolve, onabort: () => reject(transaction.error) }));
    const get = (name) => settled(shelf.get([place, name]));
    return (await Promise.all([work(get, (name, value) => shelf.put(value, [place, name])), done]))[0];
  };
}

/** The store is one SQLite file. Its revision tells whether another tab has saved since. */
function keeper(withShelf) {
  let revision = 0;
  const stopKeeping = () => {
    withShelf = null;
    ask("notKept");
  };
  const trying = async (mode, work, otherwise) => {
    try {
      return withShelf ? await withShelf(mode, work) : otherwise;
    } catch {
      stopKeeping();
      return otherwise;
    }
  };
  const newer = async (get) => {
    const latest = (await get("revision")) ?? 0;
    if (latest === revision) return undefined;
    revision = latest;
    return get("fights");
  };
  const keep = (bytes) => async (get, put) => {
    if (((await get("revision")) ?? 0) !== revision) return false;
    put("fights", bytes);
    put("revision", ++revision);
    return true;
  };
  if (!withShelf) stopKeeping();
  return { stopKeeping, newer: () => trying("readonly", newer), keep: (bytes) => trying("readwrite", keep(plain(bytes)), true) };
}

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

async function startPython(runtime, firstFiles) {
  const moduleOf = (file) => import(addressOf(new Blob([runtime[file]], { type: "text/javascript" })));
  const [{ loadPyodide }, { default: createPyodideModule }] = await Promise.all(["pyodide.mjs", "pyodide.asm.mjs"].map(moduleOf));
  // Pyodide fetches its other files itself, and they are here already.
  self.fetch = async (address) => new Response(runtime[String(address).split("/").pop()], { headers: { "Content-Type": "application/wasm" } });
  return loadPyodide({
    createPyodideModule,
    indexURL: "file:///",
    env: { PYTHONPYCACHEPREFIX: COMPILED, TILTYARD_DATA: "/data", TILTYARD_CACHE: "/cache" },
    async fsInit(FS) {
      FS.mkdirTree(COMPILED);
      writeAll(FS, firstFiles);
    },
    stderr: console.warn,
  });
}

/** Starts Python with the code that it compiled last time, or else with what the other worker has `compiled`. */
async function startWithCode({ runtime, sitecustomize, version, compiled = [] }, withShelf) {
  const kept = await withShelf?.("readonly", (get) => get(`code of ${name}`)).catch(() => null);
  const earlier = kept?.version === version ? kept.files : [];
  const pyodide = await startPython(runtime, [[`${CODE}/sitecustomize.py`, sitecustomize], ...(earlier.length ? earlier : compiled)]);
  writeAll(pyodide.FS, unarchived(await ask("code")));
  let count = earlier.length;
  keepCode = () => {
    if (count === (count = compiledNames(pyodide.FS).length)) return;
    const code = { version, files: compiledFiles(pyodide.FS) };
    withShelf?.("readwrite", (_, put) => put(`code of ${name}`, code)).catch(() => {});
  };
  pyodide.pyimport("importlib").invalidate_caches();
  return pyodide;
}

async function start(given) {
  const withShelf = await openShelf(given.place).catch(() => null);
  const pyodide = await startWithCode(given, withShelf);
  if (name === "thinker") {
    const { ThinkingWorker } = pyodide.pyimport("tiltyard.web.published.thinking_worker");
    python = ThinkingWorker(CODE, given.entries.join(" "), (entry) => ask("load", entry));
    return undefined;
  }
  ask("advance", 0.15, "Reading the rules…");
  const { TableWorker } = pyodide.pyimport("tiltyard.web.published.table_worker");
  ask("advance", 0.2, "Laying the table…");
  const browser = { ...keeper(withShelf), think: (job) => ask("think", plain(job)), deliver: (...values) => void ask("deliver", ...values) };
  python = TableWorker(browser, CODE, await browser.newer());
  return compiledFiles(pyodide.FS);
}
