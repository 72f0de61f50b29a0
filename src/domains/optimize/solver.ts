import type { Highs, Model } from "highs";
import { TooIntricate } from "./cases.ts";
import { type HalfSpace, INFINITE, violates } from "./linear.ts";

/** HiGHS on regions given as half-spaces. */
export class Solver {
  private readonly model: Model;

  constructor(private readonly highs: Highs) {
    this.model = highs.createModel();
    // Presolve costs more than these solves.
    this.model.options.set({ output_flag: false, presolve: "off" });
  }

  /** A point of the region that is outside each of the `cuts`, by as much as it can be, up to 1. */
  pointIn(size: number, region: HalfSpace[], cuts: HalfSpace[]): number[] | undefined {
    const { infinity, constants } = this.highs;
    const columns = (value: number, margin: number) => [...Array<number>(size).fill(value), margin];
    const rows = [
      ...region.map(({ coefficients }) => [...coefficients, 0]),
      ...cuts.map(({ coefficients }) => [...coefficients.map((value) => -value), 1]),
    ];
    const rowUpper = [...region.map(({ bound }) => bound), ...cuts.map(({ bound }) => -bound)];
    // HiGHS refuses a row that no finite point can meet.
    if (rowUpper.some((bound) => bound <= -INFINITE)) return undefined;
    const [numRows, numCols] = [rows.length, size + 1];
    this.model.passModel({
      numCols,
      numRows,
      sense: constants.objectiveSense.maximize,
      colCost: columns(0, 1),
      colLower: columns(-infinity, 0),
      colUpper: columns(infinity, 1),
      rowLower: rows.map(() => -infinity),
      rowUpper,
      matrix: {
        format: "csr",
        numCols,
        numRows,
        starts: Array.from({ length: numRows + 1 }, (_, row) => row * numCols),
        indices: rows.flatMap((row) => [...row.keys()]),
        values: rows.flat(),
      },
    });
    this.model.run();
    // HiGHS reports a solution whatever the status, so the status comes first.
    const status = this.model.getModelStatus();
    if (status === constants.modelStatus.infeasible) return undefined;
    if (status !== constants.modelStatus.optimal) throw new TooIntricate();
    const point = Array.from(this.model.getSolution().colValue, (value) => value || 0);
    return cuts.every((cut) => violates(point, cut)) ? point.slice(0, size) : undefined;
  }
}
