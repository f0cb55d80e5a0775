// A table's socket, which connects again by itself.
//
// A socket can die without closing, as when a phone sleeps or changes network. So the page pings
// the server, and gives up on a socket that stays silent.

import { openSocket } from "./request.js";

const TABLE_DELETED = 4404;
const BETWEEN_PINGS = 5000;
const LONGEST_SILENCE = 4000;
const LONGEST_RETRY = 5000;

/**
 * Calls `onUpdate` with each push; the first after a reconnection is whole.
 * Calls `onStatus` with a sentence while there is no connection, and with "" when there is.
 * Returns a function that closes it for good.
 */
export function connect(table, send, onUpdate, onStatus) {
  const listening = new AbortController();
  let socket, timer;
  let failures = 0;
  let awaited = false;

  function after(milliseconds, next) {
    clearTimeout(timer);
    timer = setTimeout(next, milliseconds);
  }

  function drop() {
    clearTimeout(timer);
    if (!socket) return;
    socket.onmessage = socket.onclose = null;
    socket.close();
    socket = null;
  }

  function close() {
    drop();
    listening.abort();
  }

  function lost() {
    drop();
    onStatus("The connection is lost. Your seat is kept. Reconnecting…");
    after(Math.min(250 * 2 ** failures++, LONGEST_RETRY), open);
  }

  function open() {
    socket = openSocket(`/api/tables/${table}/socket?send=${send}`);
    socket.onmessage = ({ data }) => {
      [failures, awaited] = [0, false];
      after(BETWEEN_PINGS, ping);
      onStatus("");
      document.dispatchEvent(new Event("connected"));
      const message = JSON.parse(data);
      if (message.type === "update") onUpdate(message);
    };
    socket.onclose = ({ code }) => {
      if (code !== TABLE_DELETED) return lost();
      close();
      onStatus("The host has deleted this table.");
    };
    awaited = true;
    // Each try is more patient than the last, so that a slow line gets through in the end.
    after(LONGEST_SILENCE * Math.min(2 + failures, 8), lost);
  }

  function ping() {
    if (!socket) return open();
    if (awaited) return;
    awaited = true;
    socket.send("ping");
    after(LONGEST_SILENCE, lost);
  }

  const { signal } = listening;
  document.addEventListener("visibilitychange", () => document.hidden || ping(), { signal });
  for (const name of ["online", "pageshow"]) addEventListener(name, ping, { signal });
  open();
  return close;
}
