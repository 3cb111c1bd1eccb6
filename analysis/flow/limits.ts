/** Where the analysis gives up. Lower limits may turn a verdict into a blocker, and never the other way round. */
export interface Limits {
  /** How many values a cell takes. The harder a program turns out to be, in steps for each node, the fewer. */
  precision: { fromSteps: number; objects: number; values: number }[];
  /** The solver's budget, in steps for each node. */
  stepsPerNode: number;
  /** A program with fewer characters than this is read whole. */
  smallProgram: number;
}

const PRECISION_LIMITS = [
  { fromSteps: 0, objects: 200, values: 2000 },
  { fromSteps: 1, objects: 16, values: 2000 },
  { fromSteps: 5, objects: 4, values: 12 },
];

export const DEFAULT_LIMITS: Limits = { precision: PRECISION_LIMITS, stepsPerNode: 400, smallProgram: 500_000 };

/** For tests. The budget stays, since without one every entry point blocks. */
export const LOWEST_LIMITS: Limits = {
  ...DEFAULT_LIMITS,
  precision: [{ fromSteps: 0, objects: 1, values: 4 }],
  smallProgram: 0,
};
