import { useState } from "preact/hooks";
import { plural } from "../format";
import { saveAs } from "../frame/ExportMenu";
import { useQuery } from "../hooks";
import { Charts } from "../parts/Chart";
import { Heading, Waiting } from "../parts/controls";
import { DataTable } from "../parts/DataTable";
import { NumberField } from "../setup/fields";
import { useStore } from "../store";

const MOST_CLASSES = 20;

export function SegmentsTab() {
  const store = useStore();
  const { classes, positive, target } = store.view.value;
  const { share, profits: typed } = store.segments.value;
  // By name, so that another target does not take them over.
  const keys = classes.map((name) => JSON.stringify([target, name]));
  const profits = keys.map((key) => typed[key] ?? 0);
  const [all, showAll] = useState(false);
  const offered = [...classes.keys()].filter(
    (k) => all || k < MOST_CLASSES || k === positive || profits[k],
  );
  const { data, error } = useQuery("selection", {
    share: Math.min(Math.max((share ?? 100) / 100, 0), 1),
    profits,
  });
  const download = async () => {
    const { result } = await store.client.ask("selected_rows", {
      share: (share ?? 100) / 100,
      profits,
    });
    if (result) saveAs("selection.csv", result);
  };
  return (
    <div class="tw-tab tw-code tw-segments-tab">
      <div class="tw-fields">
        <NumberField
          label="Take up to (%)"
          value={share}
          min={0}
          max={100}
          empty="100"
          change={(to) => {
            store.segments.value = { share: to, profits: typed };
          }}
        />
        {offered.map((k) => (
          <NumberField
            key={k}
            label={`Profit of ${classes[k]}`}
            value={typed[keys[k]] ?? null}
            empty="0"
            change={(to) => {
              store.segments.value = { share, profits: { ...typed, [keys[k]]: to } };
            }}
          />
        ))}
        {offered.length < classes.length && (
          <button type="button" class="tw-link" onClick={() => showAll(true)}>
            Show all {classes.length} classes
          </button>
        )}
      </div>
      {data && !error ? (
        <>
          <Charts figures={[data.figure]} />
          <Heading
            text={`${plural(data.nodes.length, "leaf", "leaves")} taken: ${data.nodes
              .slice(0, 30)
              .map((id) => `#${id}`)
              .join(" ")}`}
          >
            <button type="button" class="tw-small" onClick={download}>
              Download the rows
            </button>
          </Heading>
          {data.nodes.length === 0 && (
            <p class="tw-faint">The best leaf is larger than that share, or makes no profit.</p>
          )}
          <DataTable label="Selection" table={data.totals} />
          <textarea readOnly aria-label="WHERE condition" spellcheck={false} value={data.sql} />
        </>
      ) : (
        <Waiting error={error} />
      )}
    </div>
  );
}
