import { hierarchy, treemap } from 'd3-hierarchy';
import { partition, sumBy } from 'es-toolkit';
import type { SessionRow } from '../../core/app/protocol/api.ts';
import { isDeletedWithParent } from '../../core/app/protocol/lineage.ts';
import { getLogKey } from '../../core/app/protocol/log-refs.ts';
import { getLastUsedAt, meetsVacuumThresholds } from '../sessions/rows.ts';

export const PROJECT_LABEL_HEIGHT = 22;
/** In square pixels. Smaller tiles and projects are merged, which also bounds the number of tiles. */
const MIN_TILE_AREA = 1600;
const MIN_PROJECT_AREA = 9000;
/** The approximate area of a tile of merged sessions, which fits three lines of text. */
const GROUP_AREA = 20_000;

export interface Box {
  readonly left: number;
  readonly top: number;
  readonly width: number;
  readonly height: number;
}

/** One session, or several small ones sorted by last use. */
export interface Tile {
  readonly key: string;
  readonly rows: readonly SessionRow[];
  readonly bytes: number;
  readonly saving: number;
}

export interface Project {
  /** The project directory: empty if the sessions have none, null for the merged small projects. */
  readonly cwd: string | null;
  readonly bytes: number;
  readonly tiles: readonly Tile[];
}

export interface TreemapLayout {
  readonly projects: readonly (Project & { box: Box })[];
  readonly tiles: readonly (Tile & { box: Box })[];
}

const sumBytes = (rows: readonly SessionRow[]): number => sumBy(rows, (row) => row.bytes);

function createTile(rows: readonly SessionRow[]): Tile {
  const saving = sumBy(rows.filter(meetsVacuumThresholds), (row) => row.savedBytes);
  return { key: getLogKey(rows[0] as SessionRow), rows, bytes: sumBytes(rows), saving };
}

export const isSubagentOrSide = ({ session }: SessionRow): boolean => isDeletedWithParent(session ?? {});

/** Splits `rows` into consecutive date ranges of equal size, each of about `groupBytes`. */
function groupByDate(rows: readonly SessionRow[], groupBytes: number): SessionRow[][] {
  const totalBytes = sumBytes(rows);
  const groupCount = Math.max(1, Math.round(totalBytes / groupBytes));
  let offset = 0;
  const groups = Map.groupBy(
    rows.toSorted((a, b) => getLastUsedAt(a) - getLastUsedAt(b)),
    ({ bytes }) => {
      offset += bytes;
      return Math.floor(((offset - bytes / 2) / totalBytes) * groupCount);
    },
  );
  return [...groups.values()];
}

function createProject(cwd: string | null, rows: readonly SessionRow[], bytesPerPixel: number): Project {
  const [largeRows, smallRows] = partition(rows, (row) => row.bytes >= MIN_TILE_AREA * bytesPerPixel);
  const groups = partition(smallRows, isSubagentOrSide).flatMap((part) =>
    groupByDate(part, GROUP_AREA * bytesPerPixel),
  );
  const tiles = [...largeRows.map((row) => [row]), ...groups].map(createTile);
  return { cwd, bytes: sumBytes(rows), tiles };
}

function groupByProject(rows: readonly SessionRow[], bytesPerPixel: number): Project[] {
  const projects: Project[] = [];
  const smallProjects: SessionRow[][] = [];
  for (const [cwd, projectRows] of Map.groupBy(rows, (row) => row.cwd ?? '')) {
    if (sumBytes(projectRows) >= MIN_PROJECT_AREA * bytesPerPixel)
      projects.push(createProject(cwd, projectRows, bytesPerPixel));
    else smallProjects.push(projectRows);
  }
  return smallProjects.length > 0
    ? [...projects, createProject(null, smallProjects.flat(), bytesPerPixel)]
    : projects;
}

/** Groups sort last and equal, so that they stay in date order. */
const getSortBytes = (node: Project | Tile): number =>
  'rows' in node && node.rows.length > 1 ? 0 : node.bytes;

/** A treemap: a box for each project, and in it a tile for each session, with areas in proportion to size. */
export function computeTreemapLayout(
  sessions: readonly SessionRow[],
  width: number,
  height: number,
): TreemapLayout {
  const rows = sessions.filter((row) => row.bytes > 0);
  const bytes = sumBytes(rows);
  const projects = groupByProject(rows, bytes / (width * height));
  const root: Project = { cwd: null, bytes, tiles: [] };
  const tree = hierarchy<Project | Tile>(root, (node) =>
    node === root ? projects : 'tiles' in node ? node.tiles : undefined,
  )
    .sum((node) => ('rows' in node ? node.bytes : 0))
    .sort(({ data: a }, { data: b }) => getSortBytes(b) - getSortBytes(a));
  const nodes = treemap<Project | Tile>()
    .size([width, height])
    .round(true)
    .paddingInner((node) => (node.depth === 0 ? 10 : 2))
    .paddingTop((node) => (node.depth === 1 ? PROJECT_LABEL_HEIGHT : 0))(tree)
    .descendants()
    .slice(1)
    .map(({ data, x0, x1, y0, y1 }) => ({
      ...data,
      box: { left: x0, top: y0, width: x1 - x0, height: y1 - y0 },
    }));
  return {
    projects: nodes.filter((node) => 'tiles' in node),
    tiles: nodes.filter((node) => 'rows' in node),
  };
}
