import type { Highs, Model } from "highs";
import { dot, type HalfSpace, sameVector, TOLERANCE } from "./linear.ts";

export type Solution =
  { status: "optimal"; point: number[] } | { status: "infeasible" | "unbounded" | "unsolved" };

export const violates = (point: ArrayLike<number>, { coefficients, bound }: HalfSpace): boolean =>
  dot(point, coefficients) > bound + TOLERANCE * Math.max(1, Math.abs(bound));

/** HiGHS on regions given as half-spaces. */
export class Solver {
  private readonly model: Model;

  constructor(private readonly highs: Highs) {
    this.model = highs.createModel();
    // Presolve costs more than these solves, and cannot tell infeasible from unbounded.
    this.model.options.set({ output_flag: false, presolve: "off" });
  }

  maximize(direction: number[], region: HalfSpace[]): Solution {
    const { infinity, constants } = this.highs;
    const numCols = direction.length;
    const numRows = region.length;
    this.model.passModel({
      numCols,
      numRows,
      sense: constants.objectiveSense.maximize,
      colCost: direction,
      colLower: direction.map(() => -infinity),
      colUpper: direction.map(() => infinity),
      rowLower: region.map(() => -infinity),
      rowUpper: region.map(({ bound }) => bound),
      matrix: {
        format: "csr",
        numCols,
        numRows,
        starts: Array.from({ length: numRows + 1 }, (_, row) => row * numCols),
        indices: region.flatMap(() => direction.map((_, column) => column)),
        values: region.flatMap(({ coefficients }) => coefficients),
      },
    });
    this.model.run();
    // HiGHS reports an objective value whatever the status, so only the status is trusted.
    switch (this.model.getModelStatus()) {
      case constants.modelStatus.optimal:
        return {
          status: "optimal",
          point: Array.from(this.model.getSolution().colValue, (value) => value || 0),
        };
      case constants.modelStatus.infeasible:
        return { status: "infeasible" };
      case constants.modelStatus.unbounded:
        return { status: "unbounded" };
      default:
        return { status: "unsolved" };
    }
  }

  /** Whether all of a region, which is not empty, lies in the half-space. */
  implies(region: HalfSpace[], space: HalfSpace): boolean {
    const stated = region.some(
      ({ coefficients, bound }) =>
        sameVector(coefficients, space.coefficients) && bound <= space.bound + TOLERANCE,
    );
    if (stated) return true;
    const farthest = this.maximize(space.coefficients, region);
    return farthest.status === "optimal" && !violates(farthest.point, space);
  }
}
