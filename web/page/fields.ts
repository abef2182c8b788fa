// A form's options. A field that is left alone is not passed, so the defaults are the core's.
import { html, nothing } from "lit";

type Value = string | number | boolean;

/** A menu, a number, or else text. `usual` tells the default. */
export type Field<Options> = { name: keyof Options & string; label: string; usual: string } & (
  | { choices: [value: Value, text: string][] }
  | { step: "1" | "any"; min?: number; max?: number }
  | { parse: (text: string) => unknown }
);

export const asTheyAre = (names: string) =>
  names.split(" ").map((name): [string, string] => [name, name]);

/** The options whose fields are filled in. */
export function readFields<Options>(
  fields: Field<Options>[],
  textOf: (name: string) => string,
): Partial<Options> {
  const entries = fields.flatMap((field) => {
    const text = textOf(field.name);
    if (!text) return [];
    if ("step" in field) return [[field.name, Number(text)]];
    if ("parse" in field) return [[field.name, field.parse(text)]];
    return [[field.name, field.choices.find(([value]) => String(value) === text)?.[0]]];
  });
  return Object.fromEntries(entries);
}

export function renderField<Options>(field: Field<Options>): unknown {
  return html`<label>${field.label} ${renderControl(field)}</label>`;
}

function renderControl<Options>(field: Field<Options>): unknown {
  const { name, usual } = field;
  if ("parse" in field) return html`<input name=${name} spellcheck="false" placeholder=${usual} />`;
  if ("step" in field) {
    return html`<input name=${name} type="number" min=${field.min ?? 0} max=${field.max ?? nothing} step=${field.step} placeholder=${usual} />`;
  }
  return html`
    <select name=${name}>
      <option value="">${usual}</option>
      ${field.choices.map(([value, text]) => html`<option value=${String(value)}>${text}</option>`)}
    </select>
  `;
}

/** Folds fields away, until one is wrong: a browser cannot point at a field that is hidden. */
export function renderMoreOptions(fields: unknown): unknown {
  const unfold = {
    capture: true,
    handleEvent: ({ currentTarget }: { currentTarget: HTMLDetailsElement }) => {
      currentTarget.open = true;
    },
  };
  return html`<details @invalid=${unfold}><summary>More options</summary>${fields}</details>`;
}
