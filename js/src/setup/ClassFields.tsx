import { Choice, type FormProps, Group, NumberField, NumberInput } from "./fields";

const PRIORS = [
  ["data", "As in the training rows"],
  ["equal", "Equal"],
  ["test", "As in the test rows"],
  ["all", "As in all rows"],
  ["mix", "Mean of training and equal"],
  ["given", "Given below"],
] as const;

export function ClassFields({ setup: { settings, classes }, change }: FormProps) {
  const { costs, prior_values: priors } = settings;
  const named = classes.map((name, k) => [k, name] as const);
  // As in Python, giving costs makes a classification tree unless the kind is then set back.
  const hasCosts = costs.some((row, actual) =>
    row.some((cost, k) => cost !== Number(k !== actual)),
  );
  const setCost = (actual: number, predicted: number, cost: number) =>
    change({
      costs: costs.with(actual, costs[actual].with(predicted, cost)),
      kind: hasCosts ? settings.kind : "classification",
    });
  return (
    <Group name="Classes">
      <Choice<number | null>
        label="Class of interest"
        value={settings.positive}
        options={settings.positive === null ? [[null, "The rarest"], ...named] : named}
        choose={(positive) => change({ positive })}
      />
      <Choice<string>
        label="Priors"
        value={settings.priors}
        options={[...PRIORS]}
        choose={(to) => change({ priors: to })}
      />
      {settings.priors === "given" &&
        classes.map((name, k) => (
          <NumberField
            key={k}
            label={`Prior of ${name}`}
            value={priors[k]}
            min={0}
            change={(prior) => change({ prior_values: priors.with(k, prior as number) })}
          />
        ))}
      {costs.length > 0 && (
        <div class="tw-table-scroll">
          <table class="tw-costs" aria-label="Costs">
            <thead>
              <tr>
                <th scope="col" class="tw-text">
                  Cost of calling
                </th>
                {classes.map((name, k) => (
                  <th key={k} scope="col" class="tw-text" title={name}>
                    → {name}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {costs.map((row, actual) => (
                <tr key={actual}>
                  <th scope="row" class="tw-text" title={classes[actual]}>
                    {classes[actual]}
                  </th>
                  {row.map((cost, predicted) => (
                    <td key={predicted} class="tw-text">
                      {actual === predicted ? (
                        <span class="tw-faint">0</span>
                      ) : (
                        <NumberInput
                          label={`Cost of calling ${classes[actual]} ${classes[predicted]}`}
                          value={cost}
                          min={0}
                          change={(to) => setCost(actual, predicted, to as number)}
                        />
                      )}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
    </Group>
  );
}
