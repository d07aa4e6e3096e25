import { greatestOf } from "@weft/shared/base/collections";
import { WeftError } from "@weft/shared/base/errors";
import type { Random } from "@weft/shared/base/random";
import type { KeyPage } from "@weft/shared/plan/object-set";
import { largestSizeOf } from "@weft/shared/plan/object-sizes";
import { hasAudit, type Plan } from "@weft/shared/plan/plan";
import type { Access } from "@weft/shared/plan/stage";
import { EVERYTHING, pickerOf } from "./access";
import { ComputedSet, unchangingSource } from "./computed";
import { literalSource } from "./literal";
import { type Placement, partOf } from "./placement";
import type { KeySource } from "./source";
import { ListedLedger, VersionLedger } from "./table-ledger";
import { WindowLedger } from "./window-ledger";

type AnyLedger = WindowLedger | VersionLedger | ListedLedger;

/** One thread's ledgers, for the length of a run. */
export class KeyStore {
  /** The size of the largest object in any set. */
  largestBytes: number;
  private readonly ledgers = new Map<number, AnyLedger>();

  constructor(
    private readonly plan: Plan,
    /** The sets that some operation adds keys to or deletes from. */
    private readonly changing: ReadonlySet<number>,
  ) {
    this.largestBytes = greatestOf(plan.sets, ({ sizes }) => largestSizeOf(sizes));
    for (const [set, { keys }] of plan.sets.entries()) {
      if (keys.kind === "listed") this.ledgers.set(set, new ListedLedger(keys.bucket));
    }
  }

  addKeys(page: KeyPage): void {
    const ledger = this.ledgers.get(page.set);
    if (ledger instanceof ListedLedger) ledger.add(page);
    this.largestBytes = Math.max(this.largestBytes, ...page.sizes);
  }

  computed(set: number, { agentIndex, threadIndex }: Placement): ComputedSet {
    const { keys, sizes } = this.plan.sets[set]!;
    if (keys.kind !== "computed")
      throw new WeftError("bad-plan", `An operation needs computed keys, not ${keys.kind} ones.`);
    return new ComputedSet(keys, sizes, agentIndex, threadIndex);
  }

  changes(set: number): boolean {
    return this.changing.has(set);
  }

  /** A set that needs no owners gets a new ledger on each call, which covers the caller's part of the set. */
  ledger(set: number, placement: Placement): AnyLedger {
    let ledger = this.ledgers.get(set);
    if (!ledger) {
      const computed = this.computed(set, placement);
      const { count, versions } = computed.keys;
      if (this.isFixed(set)) return new WindowLedger(computed, partOf(count, placement.positions));
      const owned = partOf(count, placement.owners);
      ledger =
        versions > 0 ? new VersionLedger(computed, owned, hasAudit(this.plan)) : new WindowLedger(computed, owned);
      this.ledgers.set(set, ledger);
    }
    return ledger;
  }

  source(set: number, placement: Placement, access: Access, random: Random): KeySource {
    const { keys, sizes } = this.plan.sets[set]!;
    if (keys.kind === "literal") return literalSource(keys, sizes, placement, random);
    if (!this.isFixed(set)) return this.ledger(set, placement).source(pickerOf(access, random, EVERYTHING), random);
    const computed = this.computed(set, placement);
    return unchangingSource(computed, pickerOf(access, random, partOf(computed.keys.count, placement.positions)));
  }

  private isFixed(set: number): boolean {
    const { keys } = this.plan.sets[set]!;
    return keys.kind === "computed" && keys.versions === 0 && !this.changing.has(set);
  }
}
