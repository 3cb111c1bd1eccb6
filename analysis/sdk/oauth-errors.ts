// SDK 1's client threw a class for each OAuth error, with an `errorCode`. SDK 2's throws one class, with a `code`.
import { derive } from '../flow/facts.js';
import type { Package } from '../project/project.js';
import type { Identifier, Node } from '../syntax/nodes.js';
import type { SourceFile } from '../syntax/source-file.js';
import { keyOf, stringOf, textOf, unwrap, withWrappers } from '../syntax/tree.js';
import { localOf, sdk1LoadsIn, usesOfVariable } from './loads.js';
import { packagesOnSdk1 } from './sides.js';

export interface OAuthErrorUse {
  /** The class's name, or the `errorCode` that is read. */
  node: Node;
  /** `class` needs only SDK 2's class in its place. No rewrite is known for `other`. */
  kind: 'class' | 'test' | 'construction' | 'code' | 'other';
  /** The export, such as `InvalidGrantError`. */
  name: string;
}

const BASE = 'OAuthError';
/** Those that SDK 2 raises as an `OAuthError` with the matching code. A refused registration has a class of its own. */
const WITH_CODE =
  /^(Invalid(Request|Client|Grant|Scope|Token|Target)|UnauthorizedClient|Unsupported(Grant|Response|Token)Type|AccessDenied|Server|TemporarilyUnavailable|MethodNotAllowed|TooManyRequests|InsufficientScope)Error$/;
const TELLING_NAME = /^(Invalid(Client|Grant|Scope|Token|Target)|UnauthorizedClient)Error$/;
const TELLING_CODE = /['"`](invalid_(client|grant|scope|token|target)|unauthorized_client)['"`]/;

/** `InvalidGrantError` gives `invalid_grant`. */
export function oauthCodeOf(className: string): string {
  const words = className === 'ServerError' ? className : className.replace(/Error$/, '');
  return words.replace(/(?<=.)[A-Z]/g, '_$&').toLowerCase();
}

export const oauthErrorUsesOf = derive((facts): OAuthErrorUse[] => [...packagesOnSdk1(facts)].flatMap(usesInClient));

function usesInClient({ files }: Package): OAuthErrorUse[] {
  const sources = files.filter(({ isTest }) => !isTest);
  const paths = sources.flatMap(sdk1LoadsIn).map(({ path }) => path);
  if (!paths.some((path) => /^client\/(auth|middleware)/.test(path))) return [];
  if (!paths.some((path) => /^server\/auth\/(router|middleware|handlers|provider)/.test(path))) {
    return files.flatMap(usesIn);
  }
  // The package's own server still throws the old classes, so a test may be meant for either side.
  const clients = sources.filter((file) => sdk1LoadsIn(file).some(({ path }) => path.startsWith('client')));
  const tests = clients.flatMap(classUsesIn).filter(({ node }) => isInstanceTest(node));
  return tests.map((use) => ({ ...use, kind: 'other' }));
}

function usesIn(file: SourceFile): OAuthErrorUse[] {
  const classes = classUsesIn(file);
  if (!classes.length && (file.isTest || file.problem || !/errorCode|Invalid\w+Error/.test(file.text))) return [];
  const known = classes.flatMap(({ node }) => errorOfClass(node) ?? []).map((error) => textOf(unwrap(error)));
  const codes = file.nodesOf('MemberExpression').flatMap((read): OAuthErrorUse[] => {
    if (keyOf(read) !== 'errorCode') return [];
    const use = { node: read.property, name: 'errorCode' };
    if (!read.computed && known.includes(textOf(unwrap(read.object)))) return [{ ...use, kind: 'code' }];
    const isOfOAuth = classes.length > 0 || TELLING_CODE.test(file.text);
    return isOfOAuth && !fallsBackToCode(read) ? [{ ...use, kind: 'other' }] : [];
  });
  const names = file.nodesOf('MemberExpression').flatMap((node): OAuthErrorUse[] => {
    const name = keyOf(node) === 'name' ? comparedWith(node) : undefined;
    return name && TELLING_NAME.test(name) ? [{ node, kind: 'other', name }] : [];
  });
  return [...classes, ...codes, ...names].filter(({ kind }) => kind !== 'other' || !file.isTest);
}

function classUsesIn(file: SourceFile): OAuthErrorUse[] {
  const loads = sdk1LoadsIn(file).filter(({ path }) => path === 'server/auth/errors');
  return loads.flatMap(({ form, uses }) =>
    uses.flatMap((use): OAuthErrorUse[] => {
      const variable = form === 'list' ? localOf(use) : undefined;
      if (!variable) return [{ node: use.node, kind: 'other', name: use.name }];
      return usesOfVariable(variable).map((node) => ({ node, kind: kindOf(node, use.name), name: use.name }));
    }),
  );
}

function kindOf(node: Identifier, name: string): OAuthErrorUse['kind'] {
  const { parent } = node;
  if (name !== BASE && !WITH_CODE.test(name)) return 'other';
  if (parent.type === 'TSTypeReference') return 'class';
  if (parent.type === 'NewExpression' && parent.callee === node) {
    return name !== BASE && parent.arguments.length ? 'construction' : 'other';
  }
  if (!isInstanceTest(node)) return node.file.isTest ? 'class' : 'other';
  if (name === BASE) return 'class';
  // The error is written twice.
  return /^[\w$.?]+$/.test(textOf(errorOfClass(node)!)) ? 'test' : 'other';
}

function isInstanceTest(node: Node): boolean {
  const { parent } = node;
  return parent.type === 'BinaryExpression' && parent.operator === 'instanceof' && parent.right === node;
}

/** What an `instanceof` or a cast says is of the class. */
function errorOfClass({ parent }: Node): Node | undefined {
  if (parent.type === 'BinaryExpression') return parent.left;
  return parent.parent.type === 'TSAsExpression' ? parent.parent.expression : undefined;
}

/** As in `error.errorCode ?? error.code`, which suits both SDKs. */
function fallsBackToCode(read: Node): boolean {
  const { parent } = withWrappers(read);
  if (parent.type !== 'LogicalExpression' || parent.operator === '&&') return false;
  return [parent.left, parent.right]
    .map(unwrap)
    .some((each) => each.type === 'MemberExpression' && keyOf(each) === 'code');
}

function comparedWith(read: Node): string | undefined {
  const outer = withWrappers(read);
  const { parent } = outer;
  return parent.type === 'BinaryExpression' ? stringOf(parent.left === outer ? parent.right : parent.left) : undefined;
}
