import { contextBridge, ipcRenderer } from 'electron';
import type { Bridge } from '../core/app/protocol/api.ts';
import { IPC_CHANNEL } from './channel.ts';

const bridge: Bridge = {
  post: (message) => ipcRenderer.send(IPC_CHANNEL, message),
  // The event would hand the page `ipcRenderer` itself.
  onMessage: (listener) => void ipcRenderer.on(IPC_CHANNEL, (_event, message: string) => listener(message)),
};

contextBridge.exposeInMainWorld('dshVacuum', bridge);
