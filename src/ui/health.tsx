import { diagnose } from "../run/health.ts";
import type { ViewProps } from "./app.tsx";

/** What had gone wrong with the run by the step that is shown. */
export function Health({ session, selection }: ViewProps) {
  const run = session.run.value;
  const rows = session.rows.value.slice(0, selection.step.value + 1);
  const troubles = run ? diagnose(rows, run.record.settings) : [];
  if (!troubles.length) return null;
  return (
    <section class="notice" aria-label="What has gone wrong">
      {troubles.map(({ title, finding, advice }) => (
        <p key={title}>
          <strong>{title}</strong> {finding} {advice}
        </p>
      ))}
      <p class="about">To change a setting, press New run and open All settings.</p>
    </section>
  );
}
