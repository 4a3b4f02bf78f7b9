import type { Bridge } from '../../core/app/protocol/api.ts';

declare global {
  interface Window {
    readonly dshVacuum?: Bridge;
  }
}

const TOKEN_KEY = 'token';

/** Moves the token from the URL to `sessionStorage`, so that it survives a reload but is not bookmarked. */
function consumeToken(): string {
  const urlToken = new URLSearchParams(location.search).get(TOKEN_KEY);
  if (urlToken) {
    sessionStorage.setItem(TOKEN_KEY, urlToken);
    history.replaceState(null, '', location.pathname + location.hash);
  }
  return sessionStorage.getItem(TOKEN_KEY) ?? '';
}

function createSocketBridge(onClose: () => void): Bridge {
  const socket = new WebSocket(
    `ws://${location.host}/rpc?${new URLSearchParams({ [TOKEN_KEY]: consumeToken() })}`,
  );
  const opened = new Promise((resolve) => socket.addEventListener('open', resolve));
  socket.addEventListener('close', onClose);
  return {
    post: (message) => void opened.then(() => socket.send(message)),
    onMessage: (listener) => socket.addEventListener('message', (event) => listener(event.data as string)),
  };
}

/** Returns the bridge from Electron's preload script or, in a browser, a WebSocket to `dsh-vacuum ui`. */
export function openBridge(onClose: () => void): Bridge {
  return window.dshVacuum ?? createSocketBridge(onClose);
}
