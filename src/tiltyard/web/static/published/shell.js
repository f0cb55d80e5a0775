// Keeps a published game running. It starts two Web Workers, and shows the pages that the first draws.
//
// A real move to another page would end the workers, so each page is written over the last. It then
// gets fresh copies of the modules that it needs. publishing/folder.py joins this to loading.js
// and messages.js, and adds the call that starts it.

function startShell({ bundles, cdn, wasmAddress, runtime, modules, worker: workerSource, sitecustomize, hasOneGame }) {
  const PLACE = location.pathname.replace(/index\.html$/, "");
  const LAST_ADDRESS = `tiltyard:${PLACE}`;
  const OWN_TIMERS = "const { setTimeout, requestAnimationFrame, ResizeObserver } = window.shell.linkOfThisPage();";
  const SHARE_OF_DOWNLOADS = 0.6;
  const scriptOf = (text) => URL.createObjectURL(new Blob([text], { type: "text/javascript" }));

  for (const name of ["localStorage", "sessionStorage"]) {
    try {
      window[name].length;
    } catch {
      const items = new Map();
      const value = { getItem: (key) => items.get(key) ?? null, setItem: (key, item) => items.set(key, String(item)) };
      Object.defineProperty(window, name, { value });
    }
  }

  // The progress bar, and bad news.

  const sizeOf = (name) => runtime[name] ?? bundles[name].reduce((sum, [, size]) => sum + size, 0);
  const neededAtOnce = ["code", ...Object.keys(runtime)];
  const toDownload = neededAtOnce.reduce((sum, name) => sum + sizeOf(name), 0);
  let isKept = true;

  function advance(share, words) {
    const bar = document.getElementById("loading-bar");
    if (bar) bar.value += share;
    if (bar && words) document.getElementById("loading-words").textContent = words;
  }

  const load = loader(bundles, cdn, wasmAddress, (size) => advance((SHARE_OF_DOWNLOADS * size) / toDownload));

  function warn(text) {
    const notice = Object.assign(document.createElement("p"), { className: "notice error", role: "alert", textContent: text });
    document.getElementById("loading")?.remove();
    document.getElementById("main").prepend(notice);
    notice.scrollIntoView({ block: "nearest" });
  }

  function fail(error) {
    console.error(error);
    warn(`The game has stopped. ${String(error.message ?? error).trim().split("\n").pop()} Reload the page to try again.`);
  }

  // The workers.

  function startWorker(role, offered) {
    // Chromium refuses a sandboxed frame a module worker from a blob.
    const address = origin === "null" ? `data:text/javascript,${encodeURIComponent(workerSource)}` : scriptOf(workerSource);
    const worker = new Worker(address, { type: "module", name: role });
    worker.onerror = (event) => fail(event.message ?? "This browser could not start it.");
    return converse(worker, (call, values) => offered[call](...values));
  }

  const sockets = new Map();
  // Python starts while Tiltyard's own code is still on its way.
  const loaded = Promise.all(Object.keys(runtime).map(async (name) => [name, await load(name)])).then(Object.fromEntries);
  const code = loaded.then(() => load("code"));
  const version = neededAtOnce.map((name) => bundles[name] ?? cdn).join();
  const entries = Object.keys(bundles).filter((name) => name.endsWith(".npz"));
  const files = { runtime: () => loaded, code: () => code };
  const askThinker = startWorker("thinker", {
    ...files,
    compiled: () => askTable("compiled"),
    load,
  });
  const askTable = startWorker("table", {
    ...files,
    advance,
    compileAhead: (...values) => askThinker("compileAhead", ...values),
    think: async (job) => (await startThinker(), askThinker("think", job)),
    deliver(number, message) {
      const socket = sockets.get(number);
      if (typeof message === "number") socket?.onclose?.({ code: message });
      else socket?.onmessage?.({ data: message });
    },
    notKept() {
      isKept = false;
      warnIfNotKept();
    },
  });
  const given = { sitecustomize, place: PLACE, version, entries };
  const ready = askTable("start", given);
  loaded.then(() => advance(0, "Starting Python…"), () => {});
  ready.catch(fail);
  // It imports nothing until the first page has been drawn, so as not to hold that up.
  let thinker;
  const startThinker = () => (thinker ??= askThinker("start", given).catch(fail));

  async function request(address, { method = "GET", headers, body = "" } = {}) {
    await ready;
    const from = location.protocol === "file:" ? "" : location.href.split("#")[0];
    const reply = JSON.parse(await askTable("request", method, address, JSON.stringify({ ...headers, "Published-At": from }), body));
    const { location: onward } = reply.headers;
    if (onward) return request(onward.startsWith("?") ? address.split("?")[0] + onward : onward);
    return Object.assign(new Response(reply.body || null, reply), { address });
  }

  // The pages.

  let page = { address: "/", scripts: new Map() };
  let moves = 0;
  let socketsOpened = 0;

  /** Gives the address of this page's own copy of a module. */
  function linked(name) {
    const beside = (path) => new URL(path, `file:///${name}`).pathname.slice(1);
    const source = () => modules[name].replace(/^(import .*)"(\..*)";$/gm, (_, head, path) => `${head}"${linked(beside(path))}";`);
    if (!page.scripts.has(name)) page.scripts.set(name, scriptOf(`${OWN_TIMERS} ${source()}\n//# sourceURL=${name}`));
    return page.scripts.get(name);
  }

  function warnIfNotKept() {
    const credits = document.querySelector(".credits p");
    if (isKept || !credits || document.getElementById("not-kept")) return;
    credits.insertAdjacentHTML("beforebegin", '<p id="not-kept"><b>This browser keeps nothing for this page, so a reload ends your fights.</b></p>');
  }

  async function go(wanted, { replaces = false, orElse } = {}) {
    const move = ++moves;
    const reply = await request(wanted);
    const html = await reply.text();
    if (move !== moves) return;
    if (orElse && !reply.ok) return go(orElse, { replaces });
    if (reply.headers.get("content-type").endsWith("json")) return warn(JSON.parse(html).error);
    for (const socket of sockets.values()) socket.close();
    for (const script of page.scripts.values()) URL.revokeObjectURL(script);
    const isNew = !replaces && reply.address !== page.address;
    page = { address: reply.address, scripts: new Map() };
    const own = `<script type="module" src="${linked("published/page.js")}"></script></head>`;
    history[isNew ? "pushState" : "replaceState"](null, "", location.href.split("#")[0]);
    document.open();
    document.write(html.replace(/(<script type="module" src=")\/static\/([^"]+)/g, (_, head, name) => head + linked(name)).replace("</head>", own));
    document.close();
    scrollTo(0, 0);
    history.replaceState({ address: page.address }, "");
    sessionStorage.setItem(LAST_ADDRESS, reply.ok ? page.address : "/");
    addEventListener("DOMContentLoaded", warnIfNotKept);
    listen();
  }

  function openSocket(address) {
    const number = ++socketsOpened;
    const socket = {
      send: (text) => sockets.has(number) && askTable("send", number, text),
      close: () => sockets.delete(number) && askTable("close_socket", number),
    };
    sockets.set(number, socket);
    askTable("open_socket", number, address);
    return socket;
  }

  /** Writing over a page removes its listeners. Whatever else its scripts have set going must come to nothing. */
  function linkOfThisPage() {
    const own = page;
    const never = new Promise(() => {});
    const whileShown = (callback) => (...values) => page === own && callback(...values);
    return {
      setTimeout: (callback, ...rest) => setTimeout(whileShown(callback), ...rest),
      requestAnimationFrame: (callback) => requestAnimationFrame(whileShown(callback)),
      ResizeObserver: function (callback) {
        return new ResizeObserver(whileShown(callback));
      },
      request: (...values) => request(...values).then((reply) => (page === own ? reply : never)),
      openSocket: (address) => (page === own ? openSocket(address) : { send() {}, close() {} }),
      go: (address) => (page === own ? go(address) : never),
      reload: () => (page === own ? go(page.address) : never),
    };
  }

  function afterTheHash() {
    const { hash } = location;
    if (hash.startsWith("#tiltyard")) return `/playtest?text=${encodeURIComponent(hash)}`;
    return hash.startsWith("#/") && hash.slice(1);
  }

  function listen() {
    addEventListener("popstate", ({ state }) => {
      const address = afterTheHash() || state?.address;
      if (address && address !== page.address) go(address, { replaces: true });
    });
  }

  window.shell = { linkOfThisPage };
  import(linked("published/page.js"));
  listen();
  const [linkedTo, lastSeen] = [afterTheHash(), history.state?.address ?? sessionStorage.getItem(LAST_ADDRESS)];
  history.replaceState({ address: history.state?.address ?? "/" }, "");
  ready.then(async () => {
    if (moves) return;
    if (linkedTo) return go(linkedTo, { replaces: true });
    // The fight that was on show is gone if nothing is kept.
    if (lastSeen && lastSeen !== "/") return go(lastSeen, { replaces: true, orElse: hasOneGame ? "/play" : "/" });
    // Somebody who has scrolled down to the rules is left to read them.
    if (!lastSeen && hasOneGame && scrollY < innerHeight / 3) return go("/play");
    const kept = await (await request("/kept")).text();
    if (!moves) document.getElementById("kept").innerHTML = kept;
    document.getElementById("loading")?.remove();
    startThinker();
  }, () => {});
}
