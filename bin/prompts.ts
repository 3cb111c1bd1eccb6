// Questions on a terminal. The library is loaded only when there is one to ask.
import { UserError } from '../analysis/project/user-error.js';

export function canPrompt({ input = true }: { input?: boolean }): boolean {
  const { stdin, stdout, env } = process;
  return input && !!stdin.isTTY && !!stdout.isTTY && !env.CI && env.TERM !== 'dumb';
}

export async function confirm(question: string, initial: boolean): Promise<boolean> {
  const clack = await import('@clack/prompts');
  return unlessCancelled<boolean>(await clack.confirm({ message: question, initialValue: initial }));
}

/** Asks until the answer is not empty. */
export async function askForText(question: string, whenEmpty: string): Promise<string> {
  const clack = await import('@clack/prompts');
  const validate = (text = ''): string | undefined => (text.trim() ? undefined : whenEmpty);
  return unlessCancelled<string>(await clack.text({ message: question, validate }));
}

/** Shows what the next question is about. */
export async function explain(title: string, lines: string[]): Promise<void> {
  const clack = await import('@clack/prompts');
  clack.note(lines.join('\n'), title);
}

function unlessCancelled<Answer>(answer: Answer | symbol): Answer {
  if (typeof answer === 'symbol') throw new UserError('Stopped at a question. Nothing was migrated.');
  return answer;
}
