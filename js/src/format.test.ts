import { expect, test } from "vitest";
import { aligned, count, number } from "./format";

test("small values never read as zero", () => {
  expect([number(3e-7), count(0.004), aligned(0.0302)(0.00921)]).toEqual([
    "3.00e-7",
    "0.004",
    "0.0092",
  ]);
});

test("counts are grouped, and show a fraction only while it matters", () => {
  expect([12345.6, 7.25, 3, null].map(count)).toEqual(["12,346", "7.3", "3", "–"]);
});
