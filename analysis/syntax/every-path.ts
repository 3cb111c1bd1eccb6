// Whether a function gets to one of some nodes however it goes on from a point.
import type { Node } from './nodes.js';
import { append } from './source-file.js';
import { bodyOf, isLoop, ownNodes } from './tree.js';

/** `leaves`: it may return or throw first. `neither`: it may go on to the next statement without having got there. */
type Course = 'arrives' | 'leaves' | 'neither';

/** @param isSpared whether a test, such as `if (job)`, only skips the targets when there is nothing to get to */
export function arrivesOnEveryPath(start: Node, targets: Node[], isSpared: (test: Node) => boolean): boolean {
  const body = bodyOf(start);
  const children = new Map<Node, Node[]>();
  for (const node of ownNodes(body).slice(1)) append(children, node.parent, node);

  function inTurn(nodes: Node[]): Course {
    for (const node of nodes) {
      const course = courseOf(node);
      if (course !== 'neither') return course;
    }
    return 'neither';
  }

  function eitherOf(test: Node, branches: (Node | null | undefined)[]): Course {
    if (courseOf(test) === 'arrives') return 'arrives';
    const courses = branches.map((branch) => (branch ? courseOf(branch) : 'neither'));
    if (isSpared(test)) return courses.includes('arrives') ? 'arrives' : 'neither';
    if (courses.includes('leaves')) return 'leaves';
    return courses.includes('neither') ? 'neither' : 'arrives';
  }

  function courseOf(node: Node): Course {
    if (targets.includes(node)) return 'arrives';
    switch (node.type) {
      case 'IfStatement':
      case 'ConditionalExpression':
        return eitherOf(node.test, [node.consequent, node.alternate]);
      case 'LogicalExpression':
        return eitherOf(node.left, [node.right, undefined]);
      case 'SwitchStatement': {
        const cases = node.cases.filter(({ consequent }) => consequent.length);
        return eitherOf(node.discriminant, node.cases.some(({ test }) => !test) ? cases : [...cases, undefined]);
      }
      case 'TryStatement':
        return node.finalizer && courseOf(node.finalizer) === 'arrives' ? 'arrives' : courseOf(node.block);
      case 'ReturnStatement':
      case 'ThrowStatement':
        return node.argument && courseOf(node.argument) === 'arrives' ? 'arrives' : 'leaves';
      default: {
        const mayBeSkipped = isLoop(node) && node.type !== 'DoWhileStatement';
        const head = 'right' in node ? node.right : 'test' in node && node.test;
        if (mayBeSkipped && head && 'body' in node) return eitherOf(head, [node.body as Node, undefined]);
        return inTurn(children.get(node) ?? []);
      }
    }
  }

  for (let at = start; at !== body; at = at.parent) {
    const { parent } = at;
    const later = children.get(parent)!.filter((each) => each.start >= at.end && each.type !== 'CatchClause');
    const isOtherBranch = /^(IfStatement|ConditionalExpression|SwitchStatement)$/.test(parent.type);
    const course = isOtherBranch && !('test' in parent && parent.test === at) ? 'neither' : inTurn(later);
    if (course !== 'neither') return course === 'arrives';
  }
  return false;
}
