import type { StoredRun } from "../../store/database.ts";
import { nameRuns } from "../../sweep/names.ts";
import type { Session } from "../state/session.ts";
import { ExportMenu } from "./export-menu.tsx";

export const askToDelete = (session: Session, run: StoredRun) =>
  confirm(`Delete run ${run.id} for good?`) && session.deleteRun(run);

export function RunMenu({ session }: { session: Session }) {
  const [run, runs] = [session.run.value, session.runs.value];
  if (!runs.length) return null;
  const names = nameRuns(runs.map(({ record }) => record));
  return (
    <fieldset class="runs" disabled={session.busy.value}>
      <select
        aria-label="Run"
        value={run?.id ?? ""}
        onChange={({ currentTarget }) =>
          session.show(runs.find(({ id }) => String(id) === currentTarget.value))
        }
      >
        {!run && <option value="">A new run</option>}
        {runs.map(({ id, record }, index) => (
          <option key={id} value={id}>
            Run {id}: {names[index]}, seed {record.settings.seed}
          </option>
        ))}
      </select>
      <ExportMenu session={session} />
      <button
        type="button"
        disabled={!run || !session.progress.value.step}
        onClick={() => session.fork()}
      >
        Fork
      </button>
      <button type="button" disabled={!session.stored.value} onClick={() => session.show()}>
        New run
      </button>
      <button type="button" disabled={!run} onClick={() => run && askToDelete(session, run)}>
        Delete
      </button>
    </fieldset>
  );
}
