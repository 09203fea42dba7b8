export interface Tick {
  at: number;
  text: string;
}

interface Props {
  across: Tick[];
  down: Tick[];
  left: number;
  right: number;
  bottom: number;
}

/** Grid lines and labels, at places given in pixels. */
export function Axes({ across, down, left, right, bottom }: Props) {
  return (
    <g class="tw-axes">
      {down.map(({ at, text }) => (
        <g key={at}>
          <line x1={left} x2={right} y1={at} y2={at} />
          <text x={left - 6} y={at + 3.5} text-anchor="end">
            {text}
          </text>
        </g>
      ))}
      {across.map(({ at, text }) => (
        <text
          key={at}
          x={Math.min(at, right + 8 - 3 * text.length)}
          y={bottom + 14}
          text-anchor="middle"
        >
          {text}
        </text>
      ))}
    </g>
  );
}

/** A line through points, broken where one is null. */
export function polyline(xs: number[], ys: Array<number | null>): string {
  return ys
    .map((y, i) => {
      if (y === null) return "";
      return `${i && ys[i - 1] !== null ? "L" : "M"}${xs[i].toFixed(1)} ${y.toFixed(1)}`;
    })
    .join("");
}

export function nearest(values: number[], wanted: number): number {
  const distance = (i: number) => Math.abs(values[i] - wanted);
  return values.reduce((best, _, i) => (distance(i) < distance(best) ? i : best), 0);
}
