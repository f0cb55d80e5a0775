// The large files of a published page, which come from its folder as scripts, or else from the CDN.

/** Returns the function that gives a file's contents by its name. It tells `downloaded` of each part's size. */
function loader(bundles, cdn, wasmAddress, downloaded) {
  async function piece([src, size]) {
    const script = Object.assign(document.createElement("script"), { src });
    await new Promise((resolve, reject) => {
      document.head.append(script);
      // It loads all the same. Left in the page, it would lose its listeners when that is written over.
      script.remove();
      script.onload = resolve;
      script.onerror = () => reject(new Error(`${src} could not be loaded.`));
    });
    downloaded(size);
    return Uint8Array.fromBase64?.(script.piece) ?? Uint8Array.from(atob(script.piece), (one) => one.charCodeAt(0));
  }

  function counted(reply) {
    const transform = (chunk, onward) => (downloaded(chunk.length), onward.enqueue(chunk));
    return reply.body.pipeThrough(new TransformStream({ transform }));
  }

  async function fromCdn(name) {
    const reply = await fetch(cdn + name).catch(() => null);
    if (!reply?.ok) throw new Error(`Python could not be loaded from ${new URL(cdn).host}.`);
    return counted(reply);
  }

  function unzipped(name) {
    const pieces = bundles[name].map(piece);
    const inOrder = new ReadableStream({ pull: async (onward) => (pieces.length ? onward.enqueue(await pieces.shift()) : onward.close()) });
    return inOrder.pipeThrough(new DecompressionStream("gzip"));
  }

  async function bytesOf(name) {
    const [reader, chunks] = [(name in bundles ? unzipped(name) : await fromCdn(name)).getReader(), []];
    for (let next; !(next = await reader.read()).done; ) chunks.push(next.value);
    const whole = new Uint8Array(chunks.reduce((sum, chunk) => sum + chunk.length, 0));
    chunks.reduce((at, chunk) => (whole.set(chunk, at), at + chunk.length), 0);
    return whole;
  }

  /** A browser keeps the machine code of WebAssembly that it has fetched itself, which saves a second on the next visit. */
  async function compiled() {
    const reply = await fetch(wasmAddress);
    counted(reply.clone()).pipeTo(new WritableStream()).catch(() => {});
    return WebAssembly.compileStreaming(reply);
  }

  // A sandboxed frame could not hand that to its workers, and some hosts send it as the wrong type of file.
  return (name) => (name.endsWith(".wasm") && origin !== "null" ? compiled().catch(() => bytesOf(name)) : bytesOf(name));
}
