import { BatchDecoder } from "@weft/shared/records/codec";
import type { Health } from "@weft/shared/records/notes";
import { LoadMetrics } from "./load-metrics";

/** An agent's Prometheus metrics, over all its runs. Anyone may scrape them, so they name no host, bucket or key. */
export class AgentMetrics {
  private readonly decoder = new BatchDecoder();
  private readonly metrics = new LoadMetrics("weft_agent");

  batch(encoded: Uint8Array): void {
    this.metrics.batch(this.decoder.decode(encoded));
  }

  health(sample: Health): void {
    this.metrics.health("", sample);
  }

  running(isRunning: boolean): void {
    this.metrics.running(isRunning);
  }

  text(): Promise<string> {
    return this.metrics.text();
  }
}
