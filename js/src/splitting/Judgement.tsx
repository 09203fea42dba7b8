// What stands beside the Split button: the price of the draft, and what to do with the old work.
import { useEffect, useState } from "preact/hooks";
import { signed } from "../format";
import { useQuery } from "../hooks";
import type { Draft } from "../protocol";

/** True once `key` has stayed the same for a moment, so that slow questions wait for a pause. */
export function usePause(key: string, ms: number): boolean {
  const [rested, setRested] = useState<string | null>(null);
  useEffect(() => {
    const timer = setTimeout(() => setRested(key), ms);
    return () => clearTimeout(timer);
  }, [key]);
  return rested === key;
}

export function Price({ node, draft, way }: { node: number; draft: Draft; way: string }) {
  const { data, error, fresh } = useQuery("price", { node, draft, way });
  if (!data || error) return null;
  const same = data.every(({ low, high }) => !low && !high);
  return (
    <div class="tw-price" role="group" aria-label="Price" aria-busy={!fresh}>
      <span class="tw-faint">
        {same
          ? "On the test rows, the same as the automatic split"
          : "On the test rows, against the automatic split (95%)"}
      </span>
      {(same ? [] : data).map(({ name, change, low, high }) => (
        <span key={name}>
          {name} <b>{signed(change)}</b>{" "}
          <span class="tw-faint">{`${signed(low)} to ${signed(high)}`}</span>
        </span>
      ))}
    </div>
  );
}
