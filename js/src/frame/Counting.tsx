import { useEffect, useState } from "preact/hooks";
import { useStore } from "../store";

/** Shown while the figures are a sample's. It asks the engine for the exact ones. */
export function Counting() {
  const store = useStore();
  const { revision } = store.view.value;
  const [attempt, setAttempt] = useState(0);
  const [ended, setEnded] = useState("");
  const key = `${revision}:${attempt}`;
  useEffect(() => {
    store.client.ask("count", {}).then(() => setEnded(key));
  }, [key]);
  const stopped = ended === key;
  return (
    <span class="tw-counting" role="status">
      <span class="tw-chip">≈ estimates{stopped ? "" : ", counting…"}</span>
      <button
        type="button"
        class="tw-link"
        onClick={() =>
          stopped ? setAttempt(attempt + 1) : store.client.ask("cancel", { name: "count" })
        }
      >
        {stopped ? "Count" : "Stop"}
      </button>
    </span>
  );
}
