import { formatBytes, formatCount, formatDuration } from "@weft/shared/units/format";
import type { Summary } from "../../analysis/summary";
import { counted, formatShare, ranMs } from "../../report/figures";
import type { Figure, Page } from "../page";
import { formatValue } from "../units";
import { NONE } from "./tables";
import { leadOf } from "./timelines";

/** The gravest findings first. */
export function verdictOf(summary: Summary): Page["verdict"] {
  const { complete, warnings, incidents = [], thresholds = [], audit, verification } = summary;
  const { requests, errors, missing } = leadOf(summary);
  const failed = thresholds.filter(({ passed }) => !passed);
  const grave = [
    audit &&
      audit.lost + audit.corrupt > 0 &&
      `The audit found ${formatCount(audit.lost)} lost and ${counted(audit.corrupt, "corrupt object")}.`,
    verification?.corrupt && `${counted(verification.corrupt, "read")} returned wrong data.`,
    ...failed.map(({ threshold, actualText }) => `Threshold ${threshold} failed: ${actualText}.`),
    !complete && "This run is partial.",
    requests === errors &&
      (requests === 0 ? "No request was measured." : `All ${counted(requests, "request")} failed.`),
  ].filter(Boolean);
  const stalls = incidents.filter(({ kind }) => kind === "stall").length;
  const periods = [
    stalls > 0 && counted(stalls, "stall"),
    incidents.length > stalls && counted(incidents.length - stalls, "degraded period"),
  ];
  const notable = [
    errors > 0 &&
      errors < requests &&
      `${formatCount(errors)} of ${counted(requests, "request")} failed (${formatShare(errors, requests)}).`,
    missing &&
      `${formatCount(missing)} of ${counted(requests, "request")} asked for objects missing from the data set.`,
    incidents.length > 0 && `The service had ${periods.filter(Boolean).join(" and ")}.`,
  ].filter(Boolean);
  const fine = [
    errors === 0 && !missing && requests > 0 && `${counted(requests, "request")} succeeded and none failed.`,
    thresholds.length > 0 && failed.length === 0 && "Every threshold passed.",
    audit?.verdict === "passed" && `The audit read back ${counted(audit.intact, "object")} intact.`,
  ].filter(Boolean);
  const tone = grave.length > 0 ? "bad" : notable.length + warnings.length > 0 ? "warning" : "good";
  return { tone, text: [...grave, ...notable, ...fine].join(" ") };
}

export function figuresOf(summary: Summary): Figure[] {
  const lead = leadOf(summary);
  const { requests, errors, bytes, objects, latencyMs } = lead;
  if (requests === 0) return [];
  const latency = (ms: number): string => (latencyMs.max > 0 ? formatValue("ms", ms) : NONE);
  const throughput = {
    label: "Throughput",
    value: formatValue("bytesPerSec", lead.bytesPerSec),
    detail: `${formatBytes(bytes)} in all`,
  };
  return [
    ...(bytes > 0 ? [throughput] : []),
    {
      label: "Objects",
      value: formatValue("objectsPerSec", lead.objectsPerSec),
      detail: `${formatCount(objects)} in ${formatDuration(ranMs(lead))}`,
    },
    { label: "Median latency", value: latency(latencyMs.p50), detail: `mean ${latency(latencyMs.mean)}` },
    { label: "p99 latency", value: latency(latencyMs.p99), detail: `max ${latency(latencyMs.max)}` },
    { label: "Errors", value: formatCount(errors), detail: `of ${counted(requests, "request")}` },
  ];
}
