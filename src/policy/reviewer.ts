import { createHash } from "node:crypto";
import { realpathSync } from "node:fs";
import * as path from "node:path";
import type { ActiveWaiver, Finding, Place, Review, UnreadModule } from "./finding";
import { type Hit, inspect, type Inspection, type ModuleCall } from "./inspect";
import { Module } from "./module";
import { configurationFiles, fetchedFolder, isLocal } from "./module-source";
import type { Level, Rule } from "./rule";
import { invalidWaiver, unusedWaiver } from "./rules/waivers";
import { adjusted, isWithin, type LevelOptions, LEVELS, levelsOf, type StackSettings, unknownRule } from "./settings";
import { SourceFile, type Unreadable } from "./source-file";
import { COMMENT_FORM, hasExpired, malformation, parseWaiver, type Waiver } from "./waiver";

/** A module that Terraform would be run in. */
export interface Root {
  readonly folder: string;
  readonly inspection: Inspection;
  readonly settings?: StackSettings;
  /** Finds the module that a call names, where that is not done as Terraform does it. */
  readonly locate?: (call: ModuleCall, key: string) => string | Inspection | undefined;
}

interface PlacedWaiver extends ActiveWaiver {
  readonly covers: (place: Place) => boolean;
  /** Reports it as unused, unless it is used by the end. */
  readonly onUnused?: () => void;
}

/** How a module was reached from its root. */
interface Route {
  readonly root: Root;
  readonly calls: readonly ModuleCall[];
  /** The folder in which addresses are valid, and what they start with. */
  readonly base: string;
  readonly prefix: string;
  readonly waivers: readonly PlacedWaiver[];
  readonly seen: Set<string>;
}

/** Follows modules from their roots, and turns what the rules hit into findings under each root's levels and waivers. */
export class Reviewer {
  private readonly defaults: Record<string, Level>;
  private readonly inspections = new Map<string, Inspection>();
  private readonly findings = new Map<object, Finding>();
  private readonly waivers = new Map<object, PlacedWaiver>();
  private readonly used = new Set<ActiveWaiver>();
  private readonly unreadModules = new Map<ModuleCall, UnreadModule>();
  private readonly unreadableFiles = new Set<Unreadable>();
  /** The modules that have been reached from a root. */
  readonly visited = new Set<Inspection>();
  /** Folders whose addresses stand alone, because the user asked for them. */
  readonly named = new Set<string>();

  constructor(
    private readonly rules: readonly Rule[],
    private readonly overrides: LevelOptions = {},
  ) {
    this.defaults = levelsOf(rules, overrides);
  }

  inspectFolder(folder: string, read?: () => Module): Inspection {
    let inspection = this.inspections.get(folder);
    if (!inspection) {
      const module =
        read?.() ??
        new Module(
          folder,
          configurationFiles(folder).map((file) => new SourceFile(file)),
        );
      if (module.sources.length === 0) throw new Error("its folder holds no Terraform files");
      this.inspections.set(folder, (inspection = inspect(module, this.rules)));
    }
    return inspection;
  }

  add(root: Root, file?: string): void {
    const route: Route = { root, calls: [], base: root.folder, prefix: "", waivers: [], seen: new Set() };
    const waivers = (root.settings?.waivers ?? []).flatMap((stored) => {
      const { scope } = stored;
      const { stack } = root.settings!;
      const covers = ({ constructPath = stack }: Place): boolean => isWithin(constructPath, scope);
      // A waiver above the stack may be there for another stack.
      return this.admit(stored, stored, { constructPath: scope, file }, covers, route, isWithin(scope, stack));
    });
    this.visit(root.inspection, root.folder, { ...route, waivers });
  }

  finish(): Review {
    for (const waiver of this.waivers.values()) if (!this.used.has(waiver)) waiver.onUnused?.();
    const byPosition = (a: Place, b: Place): number =>
      a.file === b.file ? (a.line ?? 0) - (b.line ?? 0) : (a.file ?? "") < (b.file ?? "") ? -1 : 1;
    return {
      findings: [...this.findings.values()].sort(byPosition),
      waivers: [...this.used].sort(byPosition),
      unreadModules: [...this.unreadModules.values()].sort(byPosition),
      unreadableFiles: [...this.unreadableFiles].sort(byPosition),
    };
  }

  private visit(inspection: Inspection, folder: string, route: Route): void {
    this.visited.add(inspection);
    for (const problem of inspection.unreadableFiles) this.unreadableFiles.add(problem);
    for (const reason of inspection.hookReasons) this.used.add(reason);
    const comments = inspection.notes.flatMap((note) => {
      const { file, line, block } = note;
      const covers = (place: Place): boolean =>
        block !== undefined && place.file === file && place.line! >= block.line && place.line! <= block.lastLine;
      return this.admit(note, parseWaiver(note.text), { file, line }, covers, route, true);
    });
    // Whatever covers a module's call covers everything in the module.
    const isRoot = route.calls.length === 0;
    const waiversAt = (place: Place): PlacedWaiver[] => [
      ...comments.filter(({ covers }) => covers(place)),
      ...route.waivers.filter(({ covers }) => !isRoot || covers(place)),
    ];
    for (const hit of inspection.hits) {
      const waivers = waiversAt(hit).filter(({ rule }) => rule === hit.rule.id);
      for (const waiver of waivers) this.used.add(waiver);
      if (waivers.length === 0) this.report(hit, hit, route);
    }
    for (const call of inspection.calls) this.follow(call, folder, { ...route, waivers: waiversAt(call) });
  }

  private follow(call: ModuleCall, from: string, route: Route): void {
    const calls = [...route.calls, call];
    const key = calls.map(({ name }) => name).join(".");
    const address = `${route.prefix}module.${call.name}`;
    let target = route.root.locate?.(call, key);
    let inspection: Inspection;
    try {
      target ??= isLocal(call.source)
        ? path.resolve(from, call.source)
        : fetchedFolder(route.root.folder, key, call.source);
      inspection = typeof target === "string" ? this.inspectFolder((target = realpathSync.native(target))) : target;
    } catch (error) {
      // A rule that threw fails the review.
      if ((error as Error).cause !== undefined) throw error;
      const { code, message } = error as NodeJS.ErrnoException;
      const place = { address, constructPath: calls[0]!.constructPath, file: call.file, line: call.line };
      this.unreadModules.set(call, { ...place, message: code === "ENOENT" ? "its folder does not exist" : message });
      // Nobody can tell yet whether these are needed.
      for (const waiver of route.waivers) this.used.add(waiver);
      return;
    }
    const folder = typeof target === "string" ? target : from;
    // Only the first construct and the waivers on the way can make a second visit differ from the first.
    const waiverPlaces = [...new Set(route.waivers)].map(({ file, line }) => `${file}:${line}`).sort();
    const visit = [typeof target === "string" ? target : key, calls[0]!.constructPath, ...waiverPlaces].join("\n");
    if (route.seen.has(visit)) return;
    route.seen.add(visit);
    const addressing =
      this.named.has(folder) && folder !== from ? { base: folder, prefix: "" } : { prefix: `${address}.` };
    this.visit(inspection, folder, { ...route, calls, ...addressing });
  }

  /** The waiver, if it is valid. Otherwise none, and a finding. */
  private admit(
    key: object,
    waiver: Waiver | undefined,
    place: Place,
    covers: PlacedWaiver["covers"],
    route: Route,
    mustBeUsed: boolean,
  ): PlacedWaiver[] {
    const known = [this.defaults, ...(route.root.settings?.policies ?? []).map(({ levels }) => levels)];
    const complain = (rule: Rule, message: string): void =>
      this.report(key, { rule, message, fix: rule.fix, address: "", content: waiver?.rule ?? "", ...place }, route);
    const problem = problemWith(waiver, [...new Set(known.flatMap(Object.keys))]);
    if (problem !== undefined) {
      complain(invalidWaiver, problem);
      return [];
    }
    const { rule, reason, expires } = waiver!;
    if (!this.waivers.has(key)) {
      const checked = this.rules.some(({ id }) => id === rule);
      const onUnused = (): void => complain(unusedWaiver, `The waiver of ${rule} waives nothing.`);
      this.waivers.set(key, { rule, reason, expires, ...place, covers, ...(mustBeUsed && checked && { onUnused }) });
      if (!checked) this.used.add(this.waivers.get(key)!);
    }
    return [this.waivers.get(key)!];
  }

  private report(key: object, { rule, content, ...hit }: Hit, route: Route): void {
    const constructPath = route.calls[0]?.constructPath ?? hit.constructPath;
    const severity = rule === invalidWaiver ? "error" : this.levelOf(rule, route.root.settings, constructPath);
    if (severity === "off" || [severity, "error"].includes(this.findings.get(key)?.severity ?? "")) return;
    this.findings.set(key, {
      ...hit,
      rule: rule.id,
      severity,
      address: hit.address && route.prefix + hit.address,
      constructPath,
      why: rule.why,
      folder: route.base,
      digest: () => createHash("sha256").update(content).digest("hex").slice(0, 8),
    });
  }

  /** The strictest level among the policies that cover the construct. Every policy covers a block of no construct. */
  private levelOf({ id }: Rule, settings: StackSettings | undefined, constructPath: string | undefined): Level {
    if (!settings?.policies.length) return this.defaults[id]!;
    const levels = settings.policies
      .filter(({ scope }) => constructPath === undefined || isWithin(constructPath, scope))
      .map(({ levels }) => adjusted(levels, this.overrides)[id] ?? this.defaults[id]);
    return LEVELS.findLast((level) => levels.includes(level)) ?? "off";
  }
}

function problemWith(waiver: Waiver | undefined, knownRules: readonly string[]): string | undefined {
  if (!waiver) return `This comment is no waiver. Write: ${COMMENT_FORM}`;
  const malformed = malformation(waiver);
  if (malformed) return malformed;
  if (!knownRules.includes(waiver.rule)) return unknownRule(waiver.rule, knownRules);
  return hasExpired(waiver) ? `The waiver of ${waiver.rule} expired on ${waiver.expires}.` : undefined;
}
