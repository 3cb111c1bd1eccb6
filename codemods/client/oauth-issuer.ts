import type { CallbackRead } from '../../analysis/sdk/oauth-callbacks.js';
import { methodCall } from '../../analysis/syntax/tree.js';
import { validOauthClient } from '../../rules/valid-oauth-client.js';
import type { Codemod, Migration } from '../migration.js';

/** Carries the callback's `iss` to the call that redeems its code, whatever way the code takes. */
export const passIssuers: Codemod = (migration) => {
  const { review, edit, imports } = migration;
  const redemptions = review.findingsOf(validOauthClient).flatMap(({ subject }) => subject ?? []);
  const reads = redemptions.flatMap((redemption) => redemption.reads ?? []);
  for (const read of new Map(reads.map((each) => [each.query ?? each.node, each])).values())
    noteIssuer(migration, read);
  for (const { argument, takes } of redemptions) {
    if (takes === 'code') edit.wrap(argument, `...${imports.runtime(argument, 'codeAndIssuer')}(`, ')');
    else edit.wrap(argument, `${imports.runtime(argument, 'addIssuer')}(`, ')');
  }
};

function noteIssuer({ edit, imports }: Migration, { node, query }: CallbackRead): void {
  const helper = imports.runtime(node, 'withIssuerNoted');
  if (query) edit.wrap(query, `${helper}(`, ')');
  else edit.replace(node, `${helper}(`, methodCall(node)!.member, '()).code');
}
