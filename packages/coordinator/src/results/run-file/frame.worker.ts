import { parentPort } from "node:worker_threads";
import { type FrameContent, packFrame } from "./frame";

parentPort!.on("message", async (content: FrameContent) => parentPort!.postMessage(await packFrame(content)));
