import { azrStep } from "./azr.ts";
import { gaspStep } from "./gasp.ts";
import type { Activity } from "./method.ts";
import { rZeroStep } from "./r-zero.ts";
import { realDataStep } from "./real-data.ts";
import type { MethodSettings } from "./settings.ts";
import { skillStep } from "./skill-sp.ts";
import type { Step } from "./step.ts";
import { stretchStep } from "./stretch.ts";

/** A method of the user's, which a program gives to `train`. */
export interface OwnMethod {
  name: string;
  step(at: Step): Activity;
}

export const STEPS: Record<MethodSettings["method"], (at: Step) => Activity> = {
  stretch: stretchStep,
  gasp: gaspStep,
  azr: azrStep,
  "real-data": realDataStep,
  "skill-sp": skillStep,
  "r-zero": rZeroStep,
};
