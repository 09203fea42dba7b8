import { useState } from "preact/hooks";
import { useQuery } from "../hooks";
import { Charts } from "../parts/Chart";
import { Select, Waiting } from "../parts/controls";
import { DataTable, FIRST_PAGE } from "../parts/DataTable";
import { useStore } from "../store";
import { type On, SampleChoice } from "./SampleChoice";

export function LiftTab() {
  const { classes, positive, rate_name: rateName } = useStore().view.value;
  const [cls, setClass] = useState(positive);
  const [on, setOn] = useState<On>("train");
  const [paging, setPaging] = useState(FIRST_PAGE);
  const table = useQuery("lift", { cls, on, paging });
  const charts = useQuery("charts", { cls });
  return (
    <div class="tw-tab tw-lift">
      <div class="tw-row">
        {classes.length > 0 && (
          <Select
            label="Class"
            value={cls}
            options={classes.map((name, k) => [k, name])}
            choose={setClass}
          />
        )}
        <SampleChoice on={on} choose={setOn} />
        <span class="tw-faint tw-clip">Leaves in order of their training {rateName}</span>
      </div>
      {table.data ? (
        <DataTable label="Lift table" table={table.data} paging={paging} onPaging={setPaging} />
      ) : (
        <Waiting error={table.error} />
      )}
      {charts.data && <Charts figures={charts.data} />}
    </div>
  );
}
