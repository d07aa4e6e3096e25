import { sizeByName } from "@weft/shared/objects/sizes";
import type { ObjectSet } from "@weft/shared/plan/object-set";
import type { Content } from "../payload/content";
import { GeneratedContent } from "../payload/generated";

/** The content of an archive's member, a function of its full key. */
export function memberContent({ sizes, content }: ObjectSet, key: string): Content {
  return new GeneratedContent(key, 0, sizeByName(sizes, key), content);
}
