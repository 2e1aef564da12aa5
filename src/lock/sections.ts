import { drainSection } from "./drain";
import { importsSection } from "./imports";
import type { LockSection } from "./section";
import { teardownSection } from "./teardown";

/** Every section runs for every tracked stack, also when the last construct of its kind has been deleted. */
export const SECTIONS: readonly LockSection[] = [importsSection, teardownSection, drainSection];
