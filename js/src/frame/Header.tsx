import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { plural, score } from "../format";
import { onKeys, useDismiss } from "../hooks";
import { MenuButton } from "../parts/Menu";
import { useStore } from "../store";
import { Counting } from "./Counting";
import { ExportMenu } from "./ExportMenu";

export function Header({ root }: { root: RefObject<HTMLElement | null> }) {
  const store = useStore();
  const view = store.view.value;
  const inSetup = store.tab.value === "setup";
  return (
    <div class="tw-header">
      <h2 class="tw-clip" title={view.target}>
        {view.target}
      </h2>
      <p class="tw-summary">
        <span class="tw-faint">
          {view.kind} tree · {plural(view.n_leaves, "leaf", "leaves")} · {view.score_name}
        </span>
        <b class="tw-train">{score(view.train_score)} train</b>
        {view.has_test && <b class="tw-test">{score(view.test_score)} test</b>}
        {view.edited && <span class="tw-chip">edited</span>}
        {view.estimated && <Counting />}
      </p>
      <div class="tw-row">
        <Travel name="undo" enabled={view.can_undo} />
        <Travel name="redo" enabled={view.can_redo} />
        <button
          type="button"
          aria-pressed={inSetup}
          onClick={() => {
            store.tab.value = inSetup ? "tree" : "setup";
          }}
        >
          Setup
        </button>
        <StoredTrees />
        <ExportMenu />
        <FullScreen root={root} />
      </div>
    </div>
  );
}

function Travel({ name, enabled }: { name: "undo" | "redo"; enabled: boolean }) {
  const store = useStore();
  const label = name === "undo" ? "Undo" : "Redo";
  return (
    <button
      type="button"
      class="tw-square"
      aria-label={label}
      title={`${label} (Ctrl+${name === "undo" ? "Z" : "Y"})`}
      disabled={!enabled}
      onClick={() => store.run(name, {})}
    >
      <svg class={`tw-icon tw-${name}`} viewBox="0 0 16 16" aria-hidden="true">
        <path d="M5.5 3 2.5 6l3 3M3 6h6.5a3.5 3.5 0 0 1 0 7H7" />
      </svg>
    </button>
  );
}

function StoredTrees() {
  const store = useStore();
  const [naming, setNaming] = useState(false);
  const { stored } = store.view.value;
  const compare = () => {
    store.tab.value = "compare";
  };
  const items = [
    { text: "Store this tree…", act: () => setNaming(true) },
    { text: "Compare", act: compare, disabled: !stored.length },
    ...stored.map((name, i) => ({
      text: `Restore ${name}`,
      act: () => store.run("restore", { name }),
      apart: i === 0,
    })),
  ];
  return (
    <MenuButton label="Stored trees" items={items}>
      {naming && <NameForm close={() => setNaming(false)} />}
    </MenuButton>
  );
}

function NameForm({ close }: { close: () => void }) {
  const store = useStore();
  const { stored } = store.view.value;
  const ref = useDismiss<HTMLFormElement>(close);
  const [name, setName] = useState(() => {
    let n = stored.length + 1;
    while (stored.includes(`Tree ${n}`)) n++;
    return `Tree ${n}`;
  });
  useLayoutEffect(() => {
    ref.current?.querySelector("input")?.focus();
    ref.current?.querySelector("input")?.select();
  }, []);
  return (
    <form
      ref={ref}
      class="tw-menu tw-hanging tw-name-form"
      onKeyDown={onKeys({ Escape: close })}
      onSubmit={(event) => {
        event.preventDefault();
        store.run("store", { name: name.trim() });
        close();
      }}
    >
      <input
        type="text"
        aria-label="Name for this tree"
        value={name}
        onInput={(event) => setName(event.currentTarget.value)}
      />
      <button type="submit" class="tw-primary" disabled={!name.trim()}>
        {stored.includes(name.trim()) ? "Replace" : "Store"}
      </button>
    </form>
  );
}

function FullScreen({ root }: { root: RefObject<HTMLElement | null> }) {
  const [full, setFull] = useState(false);
  useEffect(() => {
    const changed = () => setFull(root.current?.matches(":fullscreen") ?? false);
    document.addEventListener("fullscreenchange", changed);
    return () => document.removeEventListener("fullscreenchange", changed);
  }, []);
  if (!document.fullscreenEnabled) return null;
  const label = full ? "Exit full screen" : "Full screen";
  return (
    <button
      aria-label={label}
      type="button"
      onClick={() => (full ? document.exitFullscreen() : root.current?.requestFullscreen())}
    >
      <span class="tw-wide-only">{label}</span>
      <svg class="tw-icon tw-narrow-only" viewBox="0 0 16 16" aria-hidden="true">
        <path d="M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10" />
      </svg>
    </button>
  );
}
