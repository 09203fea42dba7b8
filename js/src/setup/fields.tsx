import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Select } from "../parts/controls";
import type { Settings, Setup } from "../protocol";

export interface FormProps {
  setup: Setup;
  change: (fields: Partial<Settings>) => void;
}

export function Group({ name, children }: { name: string; children: ComponentChildren }) {
  return (
    <fieldset>
      <legend>{name}</legend>
      {children}
    </fieldset>
  );
}

function Field({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is among the children.
    <label class="tw-field">
      <span>{label}</span>
      {children}
    </label>
  );
}

export function Choice<Value>(props: Parameters<typeof Select<Value>>[0]) {
  return (
    <Field label={props.label}>
      <Select {...props} />
    </Field>
  );
}

interface NumberProps {
  label: string;
  value: number | null;
  change: (value: number | null) => void;
  min?: number;
  max?: number;
  whole?: boolean;
  /** What leaving it empty means. Without this it must be filled in. */
  empty?: string;
}

/** Holds its own text, so that "0." is not rewritten while it is being typed. */
export function NumberInput({ label, value, change, min, max, whole, empty }: NumberProps) {
  const [text, setText] = useState("");
  const typed = text === "" ? null : Number(text);
  return (
    <input
      type="number"
      aria-label={label}
      {...{ min, max }}
      step={whole ? 1 : "any"}
      required={!empty}
      placeholder={empty}
      value={typed === value ? text : value === null ? "" : Number(value.toPrecision(12))}
      onInput={({ currentTarget: { value: entered } }) => {
        setText(entered);
        change(entered === "" ? null : Number(entered));
      }}
    />
  );
}

export function NumberField(props: NumberProps) {
  return (
    <Field label={props.label}>
      <NumberInput {...props} />
    </Field>
  );
}
