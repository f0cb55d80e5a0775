// Every call to the server and every move to another page goes through here. A call then carries the
// host's key (see web/access.py), and a published page can put its own published/request.js in its place.

import { showNotices } from "./notices.js";

/** Takes and returns what `fetch` does. */
export async function request(address, { headers, ...options } = {}) {
  const key = window.hostKey();
  const response = await fetch(address, { ...options, headers: { ...headers, ...(key && { "Tiltyard-Key": key }) } });
  if (options.body instanceof File) showNotices(response);
  return response;
}

export const openSocket = (address) => new WebSocket(window.withHostKey(address).replace("http", "ws"));
export const go = (address) => location.assign(address);
export const reload = () => location.reload();
