import { finePercent } from "../format";
import { useQuery } from "../hooks";
import { Meter, Waiting } from "../parts/controls";

export function ImportanceTab() {
  const { data, error } = useQuery("importance", {});
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by the keyboard.
    <div class="tw-tab" tabIndex={0}>
      {data ? (
        <>
          <p class="tw-faint">
            {data.length
              ? "Each variable’s share of what the tree’s splits gain, as a split or as a surrogate."
              : "No split of this tree gains anything, so no variable is important yet."}
          </p>
          <ul class="tw-importance" aria-label="Variable importance">
            {data.map(({ name, share }, i) => (
              <li key={i}>
                <span class="tw-clip" title={name}>
                  {name}
                </span>
                <Meter share={share / data[0].share} />
                <span>{finePercent(share)}</span>
              </li>
            ))}
          </ul>
        </>
      ) : (
        <Waiting error={error} />
      )}
    </div>
  );
}
