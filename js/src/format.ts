// Numbers and names as they are shown. The locale is fixed, to match how cutoffs are typed.
const formatter = (options: Intl.NumberFormatOptions) => {
  const { format } = new Intl.NumberFormat("en-US", options);
  return (value: number | null | undefined) => (value == null ? "–" : format(value));
};

const fixed = (digits: number) =>
  formatter({ minimumFractionDigits: digits, maximumFractionDigits: digits });

const whole = formatter({ maximumFractionDigits: 0 });
const significant = formatter({ maximumSignificantDigits: 4 });
const tenths = formatter({ maximumFractionDigits: 1 });

export const percent = formatter({ style: "percent" });
export const finePercent = formatter({ style: "percent", minimumFractionDigits: 1 });
export const score = fixed(3);
export const signed = formatter({
  minimumFractionDigits: 3,
  maximumFractionDigits: 3,
  signDisplay: "exceptZero",
});
export const compact = formatter({ notation: "compact", maximumSignificantDigits: 3 });

export function number(value: number | null | undefined): string {
  const size = Math.abs(value ?? 0);
  if (value && (size < 1e-4 || size >= 1e12)) return value.toExponential(2);
  return size >= 1000 ? whole(value) : significant(value);
}

/** The target's values, with the view's decimals if it asks for some. */
export function amount(value: number | null | undefined, decimals: number | null): string {
  return decimals === null ? number(value) : fixed(decimals)(value);
}

/** Shorter than the amount that it follows. */
export function plusOrMinus(spread: number): string {
  return `± ${spread >= 1e4 && spread < 1e15 ? compact(spread) : number(+spread.toPrecision(3))}`;
}

/** Weights and fractional splits make counts that are not whole. */
export function count(value: number | null | undefined): string {
  if (value && Math.abs(value) < 1) return number(value);
  return Math.abs(value ?? 0) < 100 ? tenths(value) : whole(value);
}

/** One number of decimals for a column: three digits of its largest value, and two of its range. */
export function aligned(largest: number, range = 0): (value: number | null) => string {
  const after = (size: number, n: number) => Math.max(0, n - 1 - Math.floor(Math.log10(size)));
  const usual = largest > 0 ? after(largest, 3) : 0;
  if (usual > 7 || largest >= 1e12) return (value) => value?.toExponential(2) ?? "–";
  const digits = Math.max(usual, range > 1e-9 * largest ? after(range, 2) : 0);
  return fixed(digits);
}

export function plural(n: number, one: string, many = `${one}s`): string {
  return `${count(n)} ${n === 1 ? one : many}`;
}

export function title(name: string): string {
  return NAMES[name] ?? name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}

export const KIND_MARKS: Record<string, string> = {
  number: "123",
  sum: "x+y",
  category: "abc",
  ordered: "a<b",
  date: "date",
  duration: "span",
  time: "time",
};

/** For the ticks of an axis. */
export function short(value: number): string {
  if (value && Math.abs(value) < 1e-3) return value.toExponential(0);
  return Math.abs(value) >= 1e4 && Math.abs(value) < 1e15
    ? compact(value)
    : number(value).replace(",", "");
}

const NAMES: Record<string, string> = {
  cart: "CART",
  c45: "C4.5",
  chaid: "CHAID",
  quest: "QUEST",
  significance: "ANN-DT",
  f_test: "F test",
  chi_square: "Chi-square",
  cost_complexity: "Cost-complexity",
  error_based: "Error-based",
};

export function kpiName(name: string): string {
  return name.replace(/^sum_/, "Σ ").replace(/^mean_/, "avg ");
}
