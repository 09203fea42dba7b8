import { expect, test } from "vitest";
import { aligned, amount, count, number, plusOrMinus } from "./format";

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

test("amounts that differ only in later digits keep those digits", () => {
  expect([amount(1013.042, 2), amount(1013.042, null), aligned(1013.35, 0.31)(1013.042)]).toEqual([
    "1,013.04",
    "1,013",
    "1,013.04",
  ]);
  expect([plusOrMinus(641_702), plusOrMinus(0.033512)]).toEqual(["± 642K", "± 0.0335"]);
});
