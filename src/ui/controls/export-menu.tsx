import { messageOf } from "../../run/format.ts";
import { EXPORTS, type ExportName } from "../../store/export-names.ts";
import { EXPORTERS } from "../../store/exports.ts";
import { download } from "../platform/download.ts";
import type { Session } from "../state/session.ts";

async function save({ database, error }: Session, run: number, name: ExportName): Promise<void> {
  try {
    const file = EXPORTERS[name](await database.readRun(run, true));
    download(file, `stretchlab-run-${run}${EXPORTS[name].suffix}`);
  } catch (fault) {
    error.value = messageOf(fault);
  }
}

export function ExportMenu({ session }: { session: Session }) {
  const run = session.run.value;
  return (
    <select
      class="export"
      aria-label="Export"
      disabled={!run}
      onChange={({ currentTarget }) => {
        if (run) void save(session, run.id, currentTarget.value as ExportName);
        currentTarget.value = "";
      }}
    >
      <option value="" hidden>
        Export
      </option>
      {Object.entries(EXPORTS).map(([name, { label }]) => (
        <option key={name} value={name}>
          {label}
        </option>
      ))}
    </select>
  );
}
