// The splitting centre: the selected node, and the means to split it.
import { classColour } from "../colours";
import { count, finePercent, plural, title } from "../format";
import { useQuery, useStateFor } from "../hooks";
import { Heading, Select, Waiting } from "../parts/controls";
import { SideBar } from "../parts/SideBar";
import type { NodeDetail } from "../protocol";
import { useStore } from "../store";
import { GoodnessList } from "./GoodnessList";
import { SplitEditor } from "./SplitEditor";
import "./splitting.css";

export function Centre() {
  const store = useStore();
  const node = store.selected.value;
  const [criterion, setCriterion] = useStateFor<string | null>(node, null);
  const { data, error, fresh } = useQuery("node", { node, criterion });
  const [picked, pick] = useStateFor<number | null>(data?.card.id, null);
  const variable = picked ?? data?.first?.draft.variable;
  const ranked = data?.ranking.find((each) => each.variable === variable);
  return (
    <section class="tw-centre" aria-label="Splitting centre" aria-busy={!fresh && !error}>
      {data && !error ? (
        <>
          <NodeSummary detail={data} />
          <Heading text="Goodness of split">
            <Select
              small
              label="Criterion"
              value={criterion ?? data.criterion}
              options={store.view.value.criteria.map((name) => [name, title(name)])}
              choose={setCriterion}
            />
          </Heading>
          <GoodnessList ranking={data.ranking} variable={variable} pick={pick} />
          {ranked && <SplitEditor detail={data} ranked={ranked} ready={fresh} />}
        </>
      ) : (
        <Waiting error={error} />
      )}
    </section>
  );
}

function NodeSummary({
  detail: { card, rule, class_cases: cases, surrogates },
}: {
  detail: NodeDetail;
}) {
  const view = useStore().view.value;
  const largest = [...cases.keys()].filter((k) => cases[k] > 0 || cases.length <= 4);
  if (largest.length > 4) largest.sort((a, b) => cases[b] - cases[a]);
  const others = largest.slice(4).map((k) => `${view.classes[k]}: ${count(cases[k])}`);
  return (
    <div class="tw-node-summary">
      <p class="tw-clip">
        <b class="tw-node-name">Node {card.id}</b>{" "}
        <span class="tw-faint">
          {count(card.train.cases)} train{card.test && ` · ${count(card.test.cases)} test`}
          {card.by_hand && " · split by hand"}
        </span>
      </p>
      <p class="tw-rule" tabIndex={rule.length > 80 ? 0 : undefined}>
        {rule}
      </p>
      <div class="tw-sides">
        <SideBar on="train" side={card.train} />
        {card.test && <SideBar on="test" side={card.test} />}
      </div>
      {cases.length > 0 && (
        <p class="tw-classes">
          {largest.slice(0, 4).map((k) => (
            <span key={k} title={view.classes[k]}>
              <i style={{ background: classColour(view, k) }} />
              <span class="tw-clip">{view.classes[k]}</span> {count(cases[k])}
            </span>
          ))}
          {others.length > 0 && <span title={others.join("\n")}>and {others.length} more</span>}
          {view.adjusted && <span>“adj.” and pies are adjusted for priors</span>}
        </p>
      )}
      {surrogates.length > 0 && (
        <details>
          <summary>{plural(surrogates.length, "surrogate")}</summary>
          {surrogates.map(({ condition, agreement }) => (
            <p key={condition} class="tw-side-text" title={condition}>
              <span class="tw-clip">{condition}</span> {finePercent(agreement)}
            </p>
          ))}
        </details>
      )}
    </div>
  );
}
