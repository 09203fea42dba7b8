// Where the open part of a tree goes on the plane.
import { hierarchy, tree } from "d3-hierarchy";
import type { Shape } from "./shape";

export const CARD = { width: 168, height: 104 };
export const PITCH = { x: CARD.width + 14, y: CARD.height + 46 };

export interface Box {
  at: number;
  id: number;
  /** The middle of the top edge. */
  x: number;
  y: number;
  depth: number;
  parent: Box | null;
  collapsed: boolean;
}

export interface Layout {
  /** In preorder. */
  boxes: Box[];
  byId: Map<number, Box>;
  width: number;
  height: number;
}

export function arrange(shape: Shape, open: ReadonlySet<number>): Layout {
  const root = tree<number>()
    .nodeSize([PITCH.x, PITCH.y])
    .separation(() => 1)(hierarchy(0, (at) => (open.has(shape.ids[at]) ? shape.children(at) : [])));
  const byId = new Map<number, Box>();
  let [left, right] = [0, 0];
  root.eachBefore(({ data: at, x, y, depth, parent, children }) => {
    const above = parent && (byId.get(shape.ids[parent.data]) as Box);
    const collapsed = shape.nBranches[at] > 0 && !children;
    byId.set(shape.ids[at], { at, id: shape.ids[at], x, y, depth, parent: above, collapsed });
    left = Math.min(left, x);
    right = Math.max(right, x);
  });
  const boxes = [...byId.values()];
  for (const box of boxes) box.x += CARD.width / 2 - left;
  const width = right - left + CARD.width;
  return { boxes, byId, width, height: root.height * PITCH.y + CARD.height };
}

export function edgePath({ x, y, parent }: Box): string {
  if (!parent) return "";
  const top = parent.y + CARD.height;
  return `M${parent.x} ${top}C${parent.x} ${top + 26} ${x} ${y - 40} ${x} ${y}`;
}
