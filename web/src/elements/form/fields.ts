// A form's options. A field that is left alone is not passed, so the defaults are the core's.
import { html, nothing } from "lit";
import { live } from "lit/directives/live.js";

type Value = string | number | boolean;

/** A menu, a number, a tick box, or else text. `usual` tells the default. */
export type Field<Options = Record<string, unknown>> = {
  name: keyof Options & string;
  label: string;
  help?: string;
} & (
  | { usual: string; choices: [value: Value, text: string][] }
  | { usual: string; step: "1" | "any"; min?: number; max?: number }
  | { ticked: Value }
  | { usual: string; isList?: true; isRequired?: true }
);

export const asTheyAre = (names: string): [string, string][] =>
  names.split(" ").map((name) => [name, name]);

/** An attribute may be written as its flag is. */
const ANSWERS = new Map(Object.entries({ true: true, yes: true, false: false, no: false }));

export const isTicked = (text: string): boolean => text !== "" && ANSWERS.get(text) !== false;

const choiceOf = (choices: [Value, string][], text: string): Value | undefined =>
  choices.find(([value]) => String(value) === text || value === ANSWERS.get(text))?.[0];

/** What the core would refuse is passed on as it is, so that it is refused. */
export function parseField(field: Field, text: string): unknown {
  if ("step" in field) return Number.isNaN(Number(text)) ? text : Number(text);
  const answer = ANSWERS.get(text);
  if ("ticked" in field) return answer === undefined ? text : answer ? field.ticked : undefined;
  if ("choices" in field) return choiceOf(field.choices, text) ?? answer ?? text;
  return field.isList ? text.split(/\s*,\s*/).filter(Boolean) : text;
}

export function renderField(field: Field, text: string, set: (text: string) => void): unknown {
  const { name, label, help } = field;
  const described = help ? `${name}-help` : nothing;
  const hint = help ? html`<small id=${described} class="muted">${help}</small>` : nothing;
  const onInput = ({ target }: { target: HTMLInputElement }) =>
    set(target.type === "checkbox" ? String(target.checked) : target.value);
  let control: unknown;
  if ("ticked" in field) {
    const box = html`<input type="checkbox" aria-describedby=${described} .checked=${live(isTicked(text))} />`;
    return html`<div class="field tick" @input=${onInput}><label>${box} ${label}</label>${hint}</div>`;
  }
  if ("choices" in field) {
    const chosen = choiceOf(field.choices, text) ?? "";
    const choices = [["", field.usual], ...field.choices].map(
      ([value, title]) =>
        html`<option value=${String(value)} .selected=${live(value === chosen)}>${title}</option>`,
    );
    control = html`<select id=${name} aria-describedby=${described}>${choices}</select>`;
  } else if ("step" in field) {
    control = html`<input id=${name} aria-describedby=${described} type="number" min=${field.min ?? 0} max=${field.max ?? nothing}
      step=${field.step} placeholder=${field.usual} .value=${live(text)} />`;
  } else {
    control = html`<input id=${name} aria-describedby=${described} spellcheck="false" autocomplete="off" placeholder=${field.usual} .value=${live(text)} />`;
  }
  return html`<div class="field" @input=${onInput}><label for=${name}>${label}</label>${control}${hint}</div>`;
}

/** Folds fields away, until one is wrong: a browser cannot point at a field that is hidden. */
export function renderMoreOptions(fields: unknown, changed: number): unknown {
  const unfold = {
    capture: true,
    handleEvent: ({ currentTarget }: { currentTarget: HTMLDetailsElement }) => {
      currentTarget.open = true;
    },
  };
  return html`
    <details @invalid=${unfold}>
      <summary>More options ${changed > 0 ? html`<span class="muted">(${changed} set)</span>` : nothing}</summary>
      <div class="stack">${fields}</div>
    </details>
  `;
}
