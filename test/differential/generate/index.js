// Seeded HTTP servers. A spec is plain data: a frame, and traits that each add one check, piece of state or effect.
import { createHash } from 'node:crypto';
import { CHECKS } from './checks.js';
import { EFFECTS } from './effects.js';
import { FRAMEWORKS } from './frameworks.js';
import { FACTORIES, MOUNTINGS } from './layouts.js';
import { NAMES, Program, WRAPPINGS } from './program.js';
import { ROUTES, STORES } from './sessions.js';
import { STATE } from './state.js';

const TRAITS = { ...CHECKS, ...STATE, ...EFFECTS };
const WEIGHTED_KINDS = Object.entries(TRAITS).flatMap(([kind, { weight }]) => Array(weight).fill(kind));
const STYLE = { wrapping: WRAPPINGS, names: Object.keys(NAMES) };
const FRAME = {
  framework: Object.keys(FRAMEWORKS),
  route: Object.keys(ROUTES),
  store: Object.keys(STORES),
  stored: ['by-hook', 'by-hook', 'early'],
  factory: Object.keys(FACTORIES),
  mounting: Object.keys(MOUNTINGS),
  singleProcess: [false, true],
};

const choicesOf = (kind) => ({ ...TRAITS[kind].choices, ...STYLE });
const isHarmlessIn = (frame, trait) => TRAITS[trait.kind].isHarmless(trait, frame);

function fits(frame, trait) {
  const { needsSessions, fits: fitsFrame } = TRAITS[trait.kind];
  return !(frame.route === 'stateless' && needsSessions?.(trait)) && (fitsFrame?.(trait, frame) ?? true);
}

/** Whether the program should migrate. Any other may too, if it then behaves. */
export const isHarmless = (spec) => spec.traits.every((trait) => isHarmlessIn(spec, trait));

/** A write behind a test of the session's id is meant for sessions, which a modern client does not have. */
export const concernsSessionsOnly = (spec) => spec.traits.some(({ place }) => place === 'closing-a-session');

/** Two in five are harmless. The rest have one risky trait, since a second could block and so hide what the first does. */
export function specOf(seed, number) {
  let draws = 0;
  const pick = (list) =>
    list[createHash('sha256').update(`${seed} ${number} ${draws++}`).digest().readUInt32BE() % list.length];
  const pickEach = (choices) => Object.fromEntries(Object.entries(choices).map(([name, list]) => [name, pick(list)]));
  const frame = pickEach(FRAME);
  const pickTrait = (harmless) => {
    for (;;) {
      const kind = pick(WEIGHTED_KINDS);
      const trait = { kind, ...pickEach(choicesOf(kind)) };
      if (fits(frame, trait) && isHarmlessIn(frame, trait) === harmless) return trait;
    }
  };
  const traits = Array.from({ length: pick([0, 1, 1, 2]) }, () => pickTrait(true));
  traits.splice(pick([0, traits.length]), 0, pickTrait(pick([true, true, false, false, false])));
  return { ...frame, traits };
}

/** The specs that are one step plainer: with a trait left out, or with one choice put back to the first of its list. */
export function plainerThan(spec) {
  const resets = (chosen, choices) =>
    Object.entries(choices).flatMap(([name, [first]]) =>
      chosen[name] === first ? [] : [{ ...chosen, [name]: first }],
    );
  const { traits } = spec;
  return [
    ...traits.map((_, index) => ({ ...spec, traits: traits.toSpliced(index, 1) })),
    ...resets(spec, FRAME),
    ...traits.flatMap((trait, index) =>
      resets(trait, choicesOf(trait.kind)).map((plainer) => ({ ...spec, traits: traits.with(index, plainer) })),
    ),
  ].filter((each) => each.traits.every((trait) => fits(each, trait)));
}

/** Names the choices that are not the plainest, such as `framework=hono data(home=factory)`. */
export function describe(spec) {
  const unusual = (chosen, choices) =>
    Object.entries(choices).flatMap(([name, [first]]) => (chosen[name] === first ? [] : [`${name}=${chosen[name]}`]));
  const traits = spec.traits.map((trait) => `${trait.kind}(${unusual(trait, choicesOf(trait.kind))})`);
  return [...unusual(spec, FRAME), ...traits].join(' ') || 'the plainest program';
}

/** Gives the project's files, and the tools to call. */
export function render(spec) {
  const program = new Program(spec);
  for (const trait of spec.traits) {
    program.style = trait;
    TRAITS[trait.kind].add(program, trait);
  }
  if (program.tools.length === 0) program.tool('', 'value');
  return { files: program.render(), tools: program.tools };
}
