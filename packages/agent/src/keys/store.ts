import { WeftError } from "@weft/shared/errors";
import type { Random } from "@weft/shared/objects/random";
import type { KeyPage } from "@weft/shared/plan/object-set";
import type { Plan } from "@weft/shared/plan/plan";
import { portion, type Span } from "@weft/shared/plan/share";
import type { Access } from "@weft/shared/plan/stage";
import type { Placement } from "../load/placement";
import { EVERYTHING, pickerOf } from "./access";
import { ComputedSet, unchangingSource } from "./computed";
import { literalSource } from "./literal";
import type { KeySource } from "./source";
import { ListedLedger, VersionLedger } from "./table-ledger";
import { WindowLedger } from "./window-ledger";

type AnyLedger = WindowLedger | VersionLedger | ListedLedger;

/** One thread's ledgers, for the length of a run. */
export class KeyStore {
  private readonly ledgers = new Map<number, AnyLedger>();

  constructor(
    private readonly plan: Plan,
    /** The sets that some operation adds keys to or deletes from. */
    private readonly changing: ReadonlySet<number>,
  ) {
    for (const [set, { keys }] of plan.sets.entries()) {
      if (keys.kind === "listed") this.ledgers.set(set, new ListedLedger(keys.bucket));
    }
  }

  addKeys(page: KeyPage): void {
    const ledger = this.ledgers.get(page.set);
    if (ledger instanceof ListedLedger) ledger.add(page);
  }

  computed(set: number, { agentIndex, threadIndex }: Placement): ComputedSet {
    const { keys, sizes } = this.plan.sets[set]!;
    if (keys.kind !== "computed")
      throw new WeftError("bad-plan", `An operation needs computed keys, not ${keys.kind} ones.`);
    return new ComputedSet(keys, sizes, agentIndex, threadIndex);
  }

  /** The first group to ask decides which of the set's objects this thread owns. */
  ledger(set: number, placement: Placement): AnyLedger {
    let ledger = this.ledgers.get(set);
    if (!ledger) {
      const computed = this.computed(set, placement);
      ledger = new (computed.keys.versions > 0 ? VersionLedger : WindowLedger)(computed, ownedBy(placement, computed));
      this.ledgers.set(set, ledger);
    }
    return ledger;
  }

  source(set: number, placement: Placement, access: Access, random: Random): KeySource {
    const { keys, sizes } = this.plan.sets[set]!;
    if (keys.kind === "literal") return literalSource(keys, sizes, placement, random);
    if (keys.kind === "computed" && keys.versions === 0 && !this.changing.has(set)) {
      const computed = this.computed(set, placement);
      return unchangingSource(computed, pickerOf(access, random, ownedBy(placement, computed)));
    }
    return this.ledger(set, placement).source(pickerOf(access, random, EVERYTHING), random);
  }
}

const ownedBy = ({ workers, allWorkers }: Placement, { keys }: ComputedSet): Span =>
  portion(keys.count, workers, allWorkers);
