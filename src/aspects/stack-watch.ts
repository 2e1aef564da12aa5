import { Aspects, TerraformStack } from "../framework";

const listeners = new Set<(stack: TerraformStack) => void>();

/**
 * Calls `listener` with every stack, before its aspects run and perhaps more than once.
 *
 * The framework never looks at aspects above a stack, and announces no new stack. But every way of synthesizing
 * starts by asking for the stack's own aspects, so that is the one place from which an app can reach all its stacks.
 */
export function watchStacks(listener: (stack: TerraformStack) => void): void {
  if (listeners.size === 0) {
    const of = Aspects.of.bind(Aspects);
    Aspects.of = (scope) => {
      if (TerraformStack.isStack(scope)) for (const notify of listeners) notify(scope);
      return of(scope);
    };
  }
  listeners.add(listener);
}
