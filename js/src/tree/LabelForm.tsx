import { useLayoutEffect, useState } from "preact/hooks";
import { onKeys, useDismiss } from "../hooks";
import { useStore } from "../store";

export function LabelForm({ node, close }: { node: number; close: () => void }) {
  const store = useStore();
  const ref = useDismiss<HTMLFormElement>(close);
  const [text, setText] = useState(store.cards.value.get(node)?.label ?? "");
  useLayoutEffect(() => ref.current?.querySelector("input")?.focus(), []);
  return (
    <form
      ref={ref}
      class="tw-menu tw-name-form tw-label-form"
      onKeyDown={onKeys({ Escape: close })}
      onSubmit={(event) => {
        event.preventDefault();
        store.run("label", { node, text });
        close();
      }}
    >
      <input
        type="text"
        aria-label={`Label of node ${node}`}
        placeholder={`Name or action for node ${node}`}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <button type="submit" class="tw-primary">
        Label
      </button>
    </form>
  );
}
