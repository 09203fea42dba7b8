import { scaleLinear, scaleUtc } from "d3-scale";
import { useState } from "preact/hooks";
import { short } from "../format";
import { dragging, onKeys, useSize } from "../hooks";
import { Axes, nearest, polyline, type Tick } from "../parts/Axes";
import type { Band, Plot } from "../protocol";

const MARGIN = { left: 42, right: 8, top: 12, bottom: 18 };

interface Props {
  plot: Plot;
  band?: Band;
  /** The cutoffs in the preview, and how they are typed. */
  cutoffs: number[];
  texts: string[] | undefined;
  change: (text: string) => void;
  confirm: () => void;
}

export function CutoffPlot({ plot, band, cutoffs, texts = [], change, confirm }: Props) {
  const [ref, { width, height }] = useSize<HTMLDivElement>();
  // The handle follows the pointer at once, and the preview catches up.
  const [held, setHeld] = useState<{
    handle: number;
    point: number;
    of: number[];
    texts: string[];
  } | null>(null);
  const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
  const highest = Math.max(...plot.train, ...plot.test.map((value) => value ?? 0)) || 1;
  const x = scaleLinear([plot.low, plot.high], [MARGIN.left, right]);
  const y = scaleLinear([0, highest], [bottom, MARGIN.top]);
  const xs = plot.cutoffs.map((cutoff) => x(cutoff));
  const handles = held ? held.of.with(held.handle, plot.cutoffs[held.point]) : cutoffs;
  const inside = (value: number) => x(Math.min(Math.max(value, plot.low), plot.high));
  const barWidth = (right - MARGIN.left) / plot.bars.length;
  const tallest = Math.max(...plot.bars) || 1;

  const put = (others: string[], handle: number, point: number) =>
    change(others.toSpliced(handle, 1, plot.texts[point]).join(", "));
  const drag = (pixel: number) => {
    const point = nearest(xs, pixel);
    const from = held ?? {
      handle: nearest(cutoffs.map(x), pixel),
      of: cutoffs.length ? cutoffs : [0],
      texts,
    };
    if (point === held?.point) return;
    setHeld({ ...from, point });
    put(from.texts, from.handle, point);
  };
  const at = cutoffs.length ? nearest(plot.cutoffs, cutoffs[0]) : 0;
  const go = (point: number) => () => put(texts, 0, Math.min(Math.max(point, 0), xs.length - 1));
  return (
    <div
      ref={ref}
      class="tw-plot tw-cutoff-plot"
      role="slider"
      tabIndex={0}
      aria-label="Goodness of each cutoff"
      aria-valuemin={plot.low}
      aria-valuemax={plot.high}
      aria-valuenow={handles[0] ?? plot.low}
      aria-valuetext={texts.join(", ")}
      onKeyDown={onKeys({
        ArrowLeft: go(at - 1),
        ArrowRight: go(at + 1),
        PageDown: go(at - 10),
        PageUp: go(at + 10),
        Home: go(0),
        End: go(xs.length),
        Enter: confirm,
      })}
      {...dragging(drag)}
      onLostPointerCapture={() => setHeld(null)}
    >
      {width > 0 && (
        <svg width={width} height={height} aria-hidden="true">
          <Axes
            across={ticks(plot, x, Math.floor(width / 75))}
            down={y.ticks(2).map((value) => ({ at: y(value), text: short(value) }))}
            left={MARGIN.left}
            right={right}
            bottom={bottom}
          />
          <path
            class="tw-histogram"
            d={plot.bars
              .map((cases, i) => {
                const rise = cases && Math.max((cases / tallest) * (bottom - MARGIN.top) * 0.6, 1);
                return `M${MARGIN.left + i * barWidth + 0.5} ${bottom}v${-rise}h${barWidth - 1}v${rise}z`;
              })
              .join("")}
          />
          {band?.low != null && band.high !== null && (
            <path
              class="tw-steady"
              d={`M${inside(band.low) - 2} ${MARGIN.top}H${inside(band.high) + 2}V${bottom}H${inside(band.low) - 2}z`}
            />
          )}
          {(["test", "train"] as const).map((on) => {
            const d = polyline(
              xs,
              plot[on].map((value) => (value === null ? null : y(value))),
            );
            const single = xs.length === 1 && d;
            return (
              <path
                key={on}
                class={`tw-line tw-${on}${single ? " tw-dots" : ""}`}
                d={single ? `${d}h0` : d}
              />
            );
          })}
          {handles
            .filter((cutoff) => plot.low <= cutoff && cutoff <= plot.high)
            .map((cutoff, i) => (
              <g key={i} class="tw-marker" transform={`translate(${x(cutoff)} 0)`}>
                <path d={`M0 6V${bottom}`} />
                <circle cy={6} r={5} />
              </g>
            ))}
        </svg>
      )}
    </div>
  );
}

function ticks(
  { kind, low, high, cutoffs, texts }: Plot,
  x: (value: number) => number,
  n: number,
): Tick[] {
  if (kind === "date") {
    const time = scaleUtc([low / 1000, high / 1000], [0, 1]);
    return time
      .ticks(n - 1)
      .map((date) => ({ at: x(+date * 1000), text: time.tickFormat()(date) }));
  }
  const round = scaleLinear([low, high], [0, 1]).ticks(n);
  if (kind === "number") {
    const distinct = new Set(round.map(short)).size === round.length;
    const shown = distinct ? round : round.filter((_, i) => i % 2 === 0);
    return shown.map((value) => ({ at: x(value), text: distinct ? short(value) : String(value) }));
  }
  const points = [...new Set(round.map((value) => nearest(cutoffs, value)))];
  const apart = points.filter(
    (point, i) => !i || x(cutoffs[point]) - x(cutoffs[points[i - 1]]) > 44,
  );
  const brief = (text: string) =>
    kind === "duration" ? text.replace(/^0 days /, "").replace(/ days (\d\d):.*/, "d $1h") : text;
  return apart.map((point) => ({ at: x(cutoffs[point]), text: brief(texts[point]).slice(0, 8) }));
}
