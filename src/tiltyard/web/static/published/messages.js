// Calls between a published page and its workers. Both sides have a copy of this.

/** Has `handle` answer the other side's calls, and returns the function that calls the other side. */
function converse(other, handle) {
  const awaited = new Map();
  let asked = 0;
  other.onmessage = async ({ data: { number, call, values, result, error } }) => {
    if (!call) {
      const { resolve, reject } = awaited.get(number);
      awaited.delete(number);
      return error ? reject(new Error(error)) : resolve(result);
    }
    try {
      other.postMessage({ number, result: await handle(call, values) });
    } catch (fault) {
      other.postMessage({ number, error: String(fault.message ?? fault) });
    }
  };
  return (call, ...values) =>
    new Promise((resolve, reject) => {
      awaited.set(++asked, { resolve, reject });
      other.postMessage({ number: asked, call, values });
    });
}
