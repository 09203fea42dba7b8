import { Segments } from "../parts/controls";
import { useStore } from "../store";

export type On = "train" | "test";

export function SampleChoice({ on, choose }: { on: On; choose: (on: On) => void }) {
  if (!useStore().view.value.has_test) return null;
  const options = [["train", "Train"] as const, ["test", "Test"] as const];
  return <Segments label="Rows" value={on} options={options} choose={choose} />;
}
