import fc from "fast-check";
import { expect, test } from "vitest";
import { element, elementText } from "./xml";

test("any text survives as an element's text", () =>
  fc.assert(
    fc.property(
      fc.array(fc.oneof(fc.string({ unit: "grapheme" }), fc.constantFrom("<Key>", "&amp;", "&#60;", "\r\n"))),
      (pieces) => {
        const document = `<List>${element("Key", pieces.join(""))}</List>`;
        expect([elementText(document, "Key"), document.split("<Key>").length - 1]).toEqual([pieces.join(""), 1]);
      },
    ),
  ));

test("named and numeric references are read", () => {
  expect(elementText("<A>&quot;a&#34;&#x41;&lt;&amp;lt;</A>", "A")).toBe('"a"A<&lt;');
});
