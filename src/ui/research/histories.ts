import { isFinished, NO_PROGRESS, type Progress } from "../../run/progress.ts";
import type { MetricsRow } from "../../run/records.ts";
import type { StoredRun } from "../../store/database.ts";
import { useLatest } from "../state/latest.ts";
import type { Session } from "../state/session.ts";

export interface History extends StoredRun {
  rows: MetricsRow[];
  progress: Progress;
  finished: boolean;
}

/** Every run's metrics. Those of the run that is training are up to date. */
export function useHistories(session: Session): History[] {
  const [runs, shown] = [session.runs.value, session.stored.value?.id];
  const readAll = () =>
    Promise.all(runs.map(async ({ id }) => [id, await session.database.readHistory(id)] as const));
  const stored = new Map(useLatest(readAll, [runs, shown]));
  return runs.map((run) => {
    const { rows = [], progress = NO_PROGRESS } =
      run.id === shown
        ? { rows: session.rows.value, progress: session.progress.value }
        : (stored.get(run.id) ?? {});
    return { ...run, rows, progress, finished: isFinished(progress, run.record.settings) };
  });
}
