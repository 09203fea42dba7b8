import { useRef } from "preact/hooks";
import { useStateFor } from "../hooks";
import { useStore } from "../store";

/** The script is part of the view, so it can still be read and copied when the kernel is gone. */
export function CodeTab() {
  const { script } = useStore().view.value;
  const field = useRef<HTMLTextAreaElement>(null);
  const [copied, setCopied] = useStateFor(script, false);
  const copy = () => {
    field.current?.select();
    setCopied(document.execCommand("copy")); // Unlike the clipboard API, it works over plain HTTP.
  };
  return (
    <div class="tw-tab tw-code">
      <div class="tw-row">
        <button type="button" disabled={!script} onClick={copy}>
          {copied ? "Copied" : "Copy"}
        </button>
        <span class="tw-faint">
          Run this on a fresh explorer, built the same way, to repeat your edits.
        </span>
      </div>
      <textarea
        ref={field}
        readOnly
        aria-label="Script"
        placeholder="No edits yet."
        spellcheck={false}
        value={script}
      />
    </div>
  );
}
