const RAMP_SHARE = 0.03;
const HOLD_SHARE = 0.8;

/**
 * A linear ramp, then `decay` of the share of the rest that is done, which stops just short of 1.
 * `step` counts from 1.
 */
const ramped = (decay: (done: number) => number) => (step: number, steps: number) => {
  const ramp = Math.ceil(RAMP_SHARE * steps);
  return step <= ramp ? step / ramp : decay((step - ramp) / (steps - ramp + 1));
};

/** The share of the peak learning rate at a step. */
export const SCHEDULES = {
  cosine: ramped((done) => (1 + Math.cos(Math.PI * done)) / 2),
  hold: ramped((done) => Math.min(1, (1 - done) / (1 - HOLD_SHARE))),
};
