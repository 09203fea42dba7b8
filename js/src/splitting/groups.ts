/** Move levels to a branch, which may be one past the last. Branches left empty are dropped. */
export function moved(groups: number[][], codes: number[], branch: number): number[][] {
  const moving = new Set(codes);
  const kept = [...groups, []].map((group) => group.filter((code) => !moving.has(code)));
  return kept
    .map((group, i) => (i === branch ? [...group, ...codes] : group))
    .filter((g) => g.length);
}
