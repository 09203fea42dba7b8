import { expect, test } from "vitest";
import { moved } from "./groups";

test("a level moves to a new branch, and a branch left empty goes", () => {
  expect(moved([[1, 2], [3]], [2], 2)).toEqual([[1], [3], [2]]);
  expect(moved([[1], [2], [3]], [1], 2)).toEqual([[2], [3, 1]]);
});
