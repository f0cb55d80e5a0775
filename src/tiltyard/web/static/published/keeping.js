// What the browser keeps for a published page, under its address: the store, and Python's compiled code.

const settled = (asking) =>
  new Promise((resolve, reject) => {
    asking.onsuccess = asking.oncomplete = () => resolve(asking.result);
    asking.onerror = asking.onabort = () => reject(asking.error);
  });

async function openShelf(place) {
  const opening = indexedDB.open("tiltyard", 1);
  opening.onupgradeneeded = () => opening.result.createObjectStore("kept");
  const database = await settled(opening);
  /** Runs one transaction, and waits until it is committed. */
  return async (mode, work) => {
    const transaction = database.transaction("kept", mode);
    const shelf = transaction.objectStore("kept");
    const done = settled(transaction);
    const get = (name) => settled(shelf.get([place, name]));
    return (await Promise.all([work(get, (name, value) => shelf.put(value, [place, name])), done]))[0];
  };
}

/** The store is one SQLite file. Its revision tells whether another tab has saved since. */
function keeper(withShelf, onStopping) {
  let revision = 0;
  const stopKeeping = () => {
    withShelf = null;
    onStopping();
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
  return {
    stopKeeping,
    newer: () => trying("readonly", newer),
    keep: (bytes) => trying("readwrite", keep(bytes.toJs()), true),
  };
}
