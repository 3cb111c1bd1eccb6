import type { Place } from '../audit-types.js';
import { mapSpans, placeText, printable } from '../wording.js';

/** Text that is already HTML. Anything else that goes into `markup` is escaped. */
export class Markup {
  constructor(readonly html: string) {}
}

export type Content = Markup | string | number | false | undefined | Content[];

export function markup(literals: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(literals.map((literal, index) => literal + render(values[index])).join(''));
}

function render(content: Content): string {
  if (content instanceof Markup) return content.html;
  if (Array.isArray(content)) return content.map(render).join('');
  if (content === false || content === undefined) return '';
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function sentence(text: string): Content {
  return mapSpans<Content>(text, String, (code) => markup`<code>${code}</code>`);
}

export function placeLabel(place: Place): Markup {
  return markup`<span class="place">${printable(placeText(place))}</span>`;
}
