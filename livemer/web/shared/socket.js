// The page's line to the server that served it.

const RETRY_MILLISECONDS = 1000;

export const REFUSED = "livemer was restarted, and this link is out of date: open the one that it printed";

/** A URL on this server that carries the page's token. */
export function serverUrl(path, query = {}) {
  const url = new URL(path, location.href);
  const token = new URLSearchParams(location.search).get("token");
  url.search = new URLSearchParams(token ? { ...query, token } : query);
  return url.href;
}

/**
 * Exchanges JSON messages, and reconnects for as long as the page is open.
 * `send` returns false, and sends nothing, while there is no connection.
 * `onRefused` says that a server is there, but does not take this page's token.
 * With `patience`, a connection that is silent for that many milliseconds counts as broken.
 */
export function connect({ onMessage, onOpen = () => {}, onClose, onRefused, patience }) {
  let socket, watchdog, refused;

  function retry() {
    clearTimeout(watchdog);
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
    if (!refused) onClose();
    // A page is not told why a WebSocket failed, so it asks in another way.
    const answer = fetch(serverUrl("/")).then(({ status }) => status, () => 0);
    answer.then((status) => {
      refused = status === 403;
      if (refused) onRefused();
    });
    setTimeout(open, RETRY_MILLISECONDS);
  }

  function watch() {
    clearTimeout(watchdog);
    if (patience) watchdog = setTimeout(retry, patience);
  }

  function open() {
    socket = new WebSocket(serverUrl("/").replace(/^http/, "ws"));
    socket.onopen = () => {
      refused = false;
      onOpen();
    };
    socket.onclose = retry;
    socket.onmessage = (event) => {
      watch();
      onMessage(JSON.parse(event.data));
    };
    watch();
  }

  open();
  return {
    send(message) {
      if (socket.readyState !== WebSocket.OPEN) return false;
      socket.send(JSON.stringify(message));
      return true;
    },
  };
}
