import { diagnose } from "../../run/health.ts";
import type { ViewProps } from "../state/selection.ts";

/** What had gone wrong with the run by the step that is shown. */
export function Health({ selection }: ViewProps) {
  const settings = selection.settings.value;
  const rows = selection.rows.value.slice(0, selection.step.value + 1);
  const troubles = settings ? diagnose(rows, settings) : [];
  if (!troubles.length) return null;
  return (
    <section class="notice" aria-label="What has gone wrong">
      {troubles.map(({ title, finding, advice }) => (
        <p key={title}>
          <strong>{title}</strong> {finding} {advice}
        </p>
      ))}
      <p class="about">To change a setting, open All settings in a fork or a new run.</p>
    </section>
  );
}
