import { isDeepStrictEqual } from 'node:util';
import { type DshPresence, findDsh } from '../../dsh/process/dsh-presence.ts';
import type { ProcessLister } from '../../dsh/process/process-list.ts';
import type { AppState, DshStatus } from '../protocol/app-state.ts';
import { Poller } from './poller.ts';

const POLL_INTERVAL_MS = 2000;

export interface DshMonitorPorts {
  readonly listProcesses: ProcessLister;
  listHomes(): readonly string[];
  onChange(): void;
}

/** Polls for DSH, for display and scheduling only. Each operation does its own check before it writes. */
export class DshMonitor {
  readonly #ports: DshMonitorPorts;
  readonly #poller = new Poller(() => this.poll(), POLL_INTERVAL_MS);
  #presenceByHome: ReadonlyMap<string, DshPresence> = new Map();
  #pendingPoll: Promise<void> | undefined;

  constructor(ports: DshMonitorPorts) {
    this.#ports = ports;
  }

  /** A home across the WSL boundary is always `unknown`, but blocks no other. */
  get state(): Pick<AppState, 'dsh' | 'dshProcess' | 'dshProblem'> {
    const presences = [...this.#presenceByHome.values()];
    const presence =
      presences.find(({ state }) => state === 'running') ??
      presences.find(({ state }) => state === 'stopped') ??
      presences[0];
    return {
      dsh: presence?.state ?? null,
      dshProcess:
        presence?.state === 'running'
          ? { label: presence.label, pid: presence.pid, isDesktop: presence.isDesktop }
          : null,
      dshProblem: presences.find((other) => other.state === 'unknown')?.message ?? null,
    };
  }

  /** As last polled. */
  getStatus(home: string): DshStatus | undefined {
    return this.#presenceByHome.get(home)?.state;
  }

  poll(): Promise<void> {
    return (this.#pendingPoll ??= this.#detectPresences().then((presenceByHome) => {
      const hasChanged = !isDeepStrictEqual(presenceByHome, this.#presenceByHome);
      this.#pendingPoll = undefined;
      this.#presenceByHome = presenceByHome;
      if (hasChanged) this.#ports.onChange();
    }));
  }

  /** Polls until every returned subscription has been disposed. */
  startPolling(): Disposable {
    return this.#poller.subscribe();
  }

  async #detectPresences(): Promise<Map<string, DshPresence>> {
    let listing: ReturnType<ProcessLister> | undefined;
    const listOnce: ProcessLister = () => (listing ??= this.#ports.listProcesses());
    const entries = this.#ports
      .listHomes()
      .map(async (home) => [home, await findDsh(home, listOnce)] as const);
    return new Map(await Promise.all(entries));
  }
}
