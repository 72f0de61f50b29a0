import { effect, type ReadonlySignal, signal } from "@preact/signals";
import { type Forecast, Forecaster } from "../../run/forecast.ts";
import { messageOf } from "../../run/format.ts";
import type { Session } from "./session.ts";

/** What the next new run will take, kept up with its settings. */
export class Outlook {
  readonly forecast = signal<Forecast | undefined>(undefined);
  /** Why there is no forecast, such as a model that is not supported. */
  readonly trouble = signal<string | undefined>(undefined);

  constructor(session: Session, adapter: ReadonlySignal<unknown>) {
    const forecaster = new Forecaster();
    effect(() => {
      const { draft } = session;
      if (!adapter.value || session.run.value || session.busy.value) return;
      const [{ problems }] = [draft.inputs.value, draft.shown.value, draft.access.value];
      let current = true;
      this.forecast.value = this.trouble.value = undefined;
      session
        .inBackground(async (workers) => {
          const forecast =
            current && (await forecaster.forecast(workers, draft.resolve(), problems));
          if (forecast && current) this.forecast.value = forecast;
        })
        .catch((error) => {
          if (current) this.trouble.value = messageOf(error);
        });
      return () => {
        current = false;
      };
    });
  }
}
