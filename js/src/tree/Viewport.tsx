// Pan and zoom. Panning is real scrolling, so the browser can bring any node into view itself.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useSize } from "../hooks";
import { bounded, type Camera, firstSight, zoomed } from "../layout/camera";
import { useStore } from "../store";

/** Below this scale a card shows only its gist, in larger type. */
export const DETAILED = 0.62;
const READABLE = 0.72;
const DRAG_PIXELS = 4;

export function Viewport({ children }: { children: ComponentChildren }) {
  const store = useStore();
  const [ref, panel] = useSize<HTMLDivElement>();
  const layout = store.layout.value;
  const camera = store.camera.value ?? { x: 0, y: 0, scale: 1 };
  const drag = useRef<{ x: number; y: number; from: Camera; moved: boolean } | null>(null);
  const move = (to: Camera) => {
    store.camera.value = bounded(to, layout, panel);
  };
  const left = camera.x * camera.scale + panel.width;
  const top = camera.y * camera.scale + panel.height;

  useLayoutEffect(() => {
    if (!panel.width) return;
    const before = store.viewport.peek();
    if (!store.camera.peek()) move(firstSight(layout, panel, READABLE));
    else move({ ...camera, x: camera.x + (before.width - panel.width) / 2 / camera.scale });
    store.viewport.value = panel;
  }, [panel, layout, store.camera.value === null]);
  // Not on every render, which would undo a scroll by the browser whose event is yet to come.
  useLayoutEffect(() => ref.current?.scrollTo(left, top), [left, top, panel, layout]);

  return (
    <div
      ref={ref}
      class="tw-viewport"
      onScroll={({ currentTarget: { scrollLeft, scrollTop } }) => {
        if (Math.abs(scrollLeft - left) + Math.abs(scrollTop - top) < 3) return;
        // A cell that was hidden has lost its scroll, which no bounded camera ever asks for.
        if (!scrollLeft && !scrollTop) return ref.current?.scrollTo(left, top);
        const [x, y] = [scrollLeft - panel.width, scrollTop - panel.height];
        store.camera.value = { x: x / camera.scale, y: y / camera.scale, scale: camera.scale };
      }}
      onWheel={(event) => {
        const { deltaX, deltaY, clientX, clientY, currentTarget } = event;
        const now = store.camera.peek() ?? camera;
        const zooming = event.ctrlKey || event.metaKey; // A pinch arrives as Ctrl and the wheel.
        const panning = Math.abs(deltaX) > Math.abs(deltaY) || document.fullscreenElement;
        if (!zooming && !panning) return; // The plain wheel scrolls the notebook.
        event.preventDefault();
        event.stopPropagation();
        const box = currentTarget.getBoundingClientRect();
        const factor = 2 ** (-Math.max(-40, Math.min(40, deltaY)) / 120);
        if (zooming) move(zoomed(now, factor, clientX - box.left, clientY - box.top));
        else move({ ...now, x: now.x + deltaX / now.scale, y: now.y + deltaY / now.scale });
      }}
      onPointerDown={({ button, clientX: x, clientY: y }) => {
        drag.current = button === 0 ? { x, y, from: camera, moved: false } : null;
      }}
      onPointerMove={(event) => {
        const held = drag.current;
        if (!held || !event.buttons) return;
        const [dx, dy] = [event.clientX - held.x, event.clientY - held.y];
        held.moved ||= Math.hypot(dx, dy) > DRAG_PIXELS;
        if (!held.moved) return;
        event.currentTarget.setPointerCapture(event.pointerId); // So that it ends in no click.
        const { x, y, scale } = held.from;
        move({ x: x - dx / scale, y: y - dy / scale, scale });
      }}
      onPointerUp={() => {
        drag.current = null;
      }}
    >
      <div
        class="tw-stage"
        style={{
          width: `${layout.width * camera.scale + 2 * panel.width}px`,
          height: `${layout.height * camera.scale + 2 * panel.height}px`,
        }}
      >
        <div
          class="tw-plane"
          style={{
            transform: `translate(${panel.width}px,${panel.height}px) scale(${camera.scale})`,
          }}
        >
          {children}
        </div>
      </div>
    </div>
  );
}
