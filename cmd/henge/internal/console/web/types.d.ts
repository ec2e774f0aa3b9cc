// What the calls in ../api answer with. In the public API's own messages, 64-bit integers are strings.

interface Failure { reason: string; message: string }
interface Receipt { priced: boolean; readUnits: number; writeUnits: number; millis: number; trace: string }
interface Outcome<T> { result: T; error?: Failure; receipt?: Receipt }
interface Progress { stage: string; done: number; total: number }
interface JobLine { progress?: Progress; note?: string; rejected?: string }

interface User { name: string; anonymous: boolean }
interface Named { keyspace: string; table: string }
interface Keyspace { name: string; tables: string[]; views: string[] }
interface Column { name: string; type: string; key: boolean }
interface Source { index: string; building: boolean; partition: Column[]; sort: Column[] }
interface Description extends Named { mode: string; viewOf: string; sources: Source[] }

interface Search extends Named {
  index: string; partition: string[]; operator: string; from: string; to: string; reverse: boolean; filter: string; columns: string[];
}
interface Cell { text: string; kind: string }
interface Page {
  columns: Column[]; moreColumns: boolean; rows: { key: string; cells: (Cell | null)[] }[]; next: string; warnings?: string[]; keyspace?: string;
}
interface ItemText { json: string; typed: boolean }
interface Item { original: string; text: ItemText }

interface Preview { rows: number; writeUnits: number | null }
interface Applied { found: number; changed: number; skipped: number; rejected: number }
interface Imported { created: boolean; written: number; replaced: number; rejected: number; duplicates: number }
interface Exporting { rows: number; notes: string[]; outcome: Outcome<null> | null }

interface Point {
  time: number; readUnits: number; writeUnits: number; throttled: number; requests: number; failures: number; p50Micros: number; p99Micros: number;
}
interface Series { since: number; until: number; step: number; points: Point[] }

interface NodeStatus {
  name: string; address: string; datacenter: string; rack: string; up: boolean; state: string; replicas: number; leaders: number;
  dataBytes: string; diskBytes: string; hints: string; hintBytes: string; cannotReach: string[]; diskFull: boolean; damaged: boolean;
}
interface RangeStatus {
  keyspace: string; leader: string; bytes: string; movedBytes: string; repairAgeSeconds?: string; unsettled: boolean;
  range: { firstToken: string; lastToken: string; nodes: string[]; joining: string; leaving: string };
}
interface Status { etcdUp: boolean; nodes: NodeStatus[]; ranges: RangeStatus[]; repairers: number; meters: number }

interface Scaling { time: string; fromRate: string; toRate: string; demand: number }
interface Pool { rate: string; consumed: number; throttled: number; balance: number; scalings: Scaling[] }
interface Limit {
  of: string; name: string;
  status: { capacity?: { provisioned?: object; autoScaled?: object }; reads?: Pool; writes?: Pool };
}
interface HotKey extends Named { key: string; readUnits: number; writeUnits: number; share: number; throttled: number }

type Child = Node | string | false | null | undefined;
/** A page draws itself into `main`. The signal ends when the user leaves it. */
type View = (main: HTMLElement, path: string[], signal: AbortSignal) => void;
