const RAMP_SHARE = 0.03;

/** A linear ramp, then a cosine decay that stops just short of zero. `step` counts from 1. */
export function cosineSchedule(step: number, steps: number): number {
  const ramp = Math.ceil(RAMP_SHARE * steps);
  if (step <= ramp) return step / ramp;
  return (1 + Math.cos((Math.PI * (step - ramp)) / (steps - ramp + 1))) / 2;
}
