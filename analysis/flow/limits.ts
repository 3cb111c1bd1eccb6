/**
 * How many values a cell takes before it drops the rest. A generic helper, such as a logger or a deep merge, sees
 * something of everything, and following all of it takes cubic time.
 */
export interface Precision {
  /** Applies once the solver has taken this many steps for each node. */
  fromSteps: number;
  /** Objects that hold no code. */
  objects: number;
  /** Values from libraries, each of which makes more at every call. */
  libraries: number;
  /** Objects that one write under a computed name fills. */
  computedTargets: number;
  /** Values of any sort. */
  values: number;
}

/** Where the analysis gives up. Lower limits may turn a verdict into a blocker, and never the other way round. */
export interface Limits {
  precision: Precision[];
  /** The solver's budget, in steps for each node. */
  stepsPerNode: number;
  /** A program with fewer characters than this is read whole. */
  smallProgram: number;
}

/** Most programs are solved in about one step for each node, and never leave the first row. */
const PRECISION_LIMITS: Precision[] = [
  { fromSteps: 0, objects: 1000, libraries: 16, computedTargets: 64, values: 2000 },
  { fromSteps: 4, objects: 32, libraries: 6, computedTargets: 8, values: 2000 },
  { fromSteps: 6, objects: 4, libraries: 4, computedTargets: 4, values: 12 },
];

export const DEFAULT_LIMITS: Limits = { precision: PRECISION_LIMITS, stepsPerNode: 40, smallProgram: 500_000 };

/** For tests. The budget stays, since without one every entry point blocks. */
export const LOWEST_LIMITS: Limits = {
  ...DEFAULT_LIMITS,
  precision: [{ fromSteps: 0, objects: 1, libraries: 1, computedTargets: 1, values: 4 }],
  smallProgram: 0,
};
