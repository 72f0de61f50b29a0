import type { ViewProps } from "../state/selection.ts";
import { Series } from "./series.tsx";

export function Labels(view: ViewProps) {
  if (view.selection.settings.value?.method !== "r-zero") return null;
  return (
    <section class="panel wide" aria-labelledby="labels-title">
      <h2 id="labels-title">The labels</h2>
      <p class="about">
        R-Zero trains on the Learner's own most common answer. The verifier only watches, and counts
        how often that answer is right.
      </p>
      <Series
        {...view}
        label="True accuracy"
        kind="rates"
        metrics={{ "of the labels": "labels/accuracy" }}
      />
    </section>
  );
}
