import { useQuery } from "../hooks";
import { Charts } from "../parts/Chart";
import { Waiting } from "../parts/controls";
import { DataTable } from "../parts/DataTable";
import { useStore } from "../store";

export function CompareTab() {
  const store = useStore();
  const { data, error } = useQuery("comparison", {});
  return (
    <div class="tw-tab tw-compare">
      <div class="tw-row">
        <span class="tw-faint">Switch to</span>
        {store.view.value.stored.map((name) => (
          <button
            key={name}
            type="button"
            class="tw-clip"
            onClick={() => store.run("restore", { name })}
          >
            {name}
          </button>
        ))}
      </div>
      {data ? (
        <>
          <DataTable label="Stored trees" table={data.table} />
          <Charts figures={[data.gains]} />
        </>
      ) : (
        <Waiting error={error} />
      )}
    </div>
  );
}
