import { useLayoutEffect, useRef } from "preact/hooks";
import { count, finePercent, number } from "../format";
import { onKeys, useQuery, useStateFor } from "../hooks";
import { Heading, Legend, Select, Waiting } from "../parts/controls";
import type { Card, Draft, Ranked } from "../protocol";
import { useStore } from "../store";
import { CutoffPlot } from "./CutoffPlot";
import { LevelEditor } from "./LevelEditor";

interface Props {
  node: number;
  ranked: Ranked;
  criterion: string;
  /** False while these are still the previous node's. */
  ready: boolean;
}

export function SplitEditor({ node, ranked: { variable, name }, criterion, ready }: Props) {
  const store = useStore();
  const [view, shape] = [store.view.value, store.shape.value];
  const subject = `${view.revision}:${node}:${variable}`;
  const [zoom, setZoom] = useStateFor(subject, { zoom: 0, around: null as number | null });
  const { data, asked, error, fresh } = useQuery(
    "variable",
    ready ? { node, variable, criterion, ...zoom } : null,
  );
  const [changed, setDraft] = useStateFor<Draft | null>(subject, null);
  const own = asked?.node === node && asked.variable === variable;
  const draft = changed ?? (own ? data?.draft : undefined);
  const splittable = Boolean(
    changed || draft?.cutoffs || draft?.missing || (draft?.groups?.length ?? 0) > 1,
  );
  const wanted = ready && draft && splittable && (changed || fresh);
  const preview = useQuery("preview", wanted ? { node, draft, criterion } : null);
  const shown = draft ?? data?.draft;
  const previewed = preview.asked?.node === node && preview.asked.draft.variable === variable;
  const cutoffs = (previewed && preview.data?.cutoffs) || [];

  const root = useRef<HTMLDivElement>(null);
  const answered = useRef(store.manualRequests.peek());
  useLayoutEffect(() => {
    if (answered.current === store.manualRequests.peek() || !fresh) return;
    answered.current = store.manualRequests.peek();
    const first = root.current?.querySelector<HTMLElement>("input, .tw-levels button");
    first?.focus();
    if (first instanceof HTMLInputElement) first.select();
  }, [store.manualRequests.value, fresh]);

  const change = (fields: Partial<Draft>) => draft && setDraft({ ...draft, ...fields });
  const split = () => wanted && store.run("split", { node, draft, criterion });
  const nBranches = shown?.groups?.length ?? Math.max(cutoffs.length + 1, 2);
  const missing = (
    <Select<Draft["missing"]>
      label="Branch for missing values"
      value={shown?.missing ?? null}
      options={[
        [null, "Missing: auto"],
        ...Array.from({ length: nBranches }, (_, i) => [i, `Missing: branch ${i + 1}`] as const),
        ["branch", "Missing: own branch"],
      ]}
      choose={(to) => change({ missing: to })}
    />
  );
  const isLeaf = !shape.nBranches[shape.position(node)];
  return (
    <div ref={root} class="tw-editor">
      <Heading text={`${data?.levels ? "Levels of" : "Cutoff for"} ${name}`}>
        {data?.plot && <Legend series={view.has_test ? ["train", "test"] : ["train"]} />}
      </Heading>
      {(!data || !shown || error) && <Waiting error={error} />}
      {data?.levels && shown?.groups && !error && (
        <LevelEditor
          key={subject}
          levels={data.levels}
          groups={shown.groups}
          change={(groups) => {
            const kept = shown.missing === "branch" || groups.length === nBranches;
            change({ groups, missing: kept ? shown.missing : null });
          }}
        >
          {missing}
        </LevelEditor>
      )}
      {data && shown && !data.levels && !error && (
        <>
          {data.plot ? (
            <CutoffPlot
              plot={data.plot}
              cutoffs={cutoffs}
              texts={previewed ? preview.data?.texts : undefined}
              change={(text) => change({ cutoffs: text })}
              confirm={split}
            />
          ) : (
            <p class="tw-faint">It has no two different values in this node.</p>
          )}
          <div class="tw-row">
            <input
              type="text"
              class="tw-cutoff"
              aria-label="Cutoff"
              title="One cutoff, or several with commas between. Enter splits."
              placeholder="Cutoffs"
              spellcheck={false}
              value={shown.cutoffs}
              onInput={(event) => change({ cutoffs: event.currentTarget.value })}
              onKeyDown={onKeys({ Enter: split })}
            />
            <button
              type="button"
              disabled={!zoom.zoom && (!cutoffs.length || !data.plot)}
              onClick={() => setZoom({ zoom: zoom.zoom ? 0 : 1, around: cutoffs[0] })}
            >
              {zoom.zoom ? "Show all" : "Zoom here"}
            </button>
            {missing}
          </div>
        </>
      )}
      {preview.error ? (
        <p class="tw-problem">{preview.error}</p>
      ) : (
        splittable &&
        preview.data && <PreviewTable cards={preview.data.children} stale={!preview.fresh} />
      )}
      <div class="tw-row tw-actions">
        <button type="button" class="tw-primary" disabled={!wanted} onClick={split}>
          {shown && !shown.groups && shown.cutoffs ? `Split at ${shown.cutoffs}` : "Split"}
        </button>
        <button type="button" onClick={() => store.run("grow", { node: store.selected.value })}>
          Grow
        </button>
        <button
          type="button"
          disabled={isLeaf}
          onClick={() => store.run("prune", { node: store.selected.value })}
        >
          Prune
        </button>
        {Boolean(data?.n_missing) && (
          <span class="tw-faint tw-clip">{count(data?.n_missing)} missing</span>
        )}
      </div>
    </div>
  );
}

function PreviewTable({ cards, stale }: { cards: Card[]; stale: boolean }) {
  const view = useStore().view.value;
  const centre = view.by_median ? "median" : "mean";
  const subject = view.classes.length ? view.classes[view.positive] : centre;
  const write = view.classes.length ? finePercent : number;
  const heading = (on: string) => (
    <th scope="col" title={`${subject}, ${on}`}>
      <span class="tw-clip">{subject}</span>, {on}
    </th>
  );
  return (
    <div class="tw-preview" aria-busy={stale} tabIndex={cards.length > 4 ? 0 : undefined}>
      <table aria-label="Preview">
        <thead>
          <tr>
            <th scope="col" class="tw-text">
              Preview
            </th>
            <th scope="col">cases</th>
            {heading("train")}
            {view.has_test && heading("test")}
          </tr>
        </thead>
        <tbody>
          {cards.map(({ edge, train, test }, i) => (
            <tr key={i}>
              <td class="tw-text" title={edge}>
                <span class="tw-branch">{i + 1}</span> {edge}
              </td>
              <td>{train.cases ? count(train.cases) : "empty"}</td>
              <td class="tw-train">{write(train.rate)}</td>
              {view.has_test && <td class="tw-test">{write(test?.rate)}</td>}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
